"""The real LiveKit, started as compose.yaml starts it, but on free ports of loopback and without Redis."""

import asyncio
import contextlib
import ipaddress
import socket
import subprocess
import uuid

import aiohttp
import numpy as np
import pytest
import yaml
from livekit import api, rtc
from livekit.protocol.rtc import SignalResponse

from tests.rig.compose import ComposeService, example, listens
from tests.rig.fixtures import run
from tests.rig.turn import TurnClient
from tests.rig.waiting import eventually
from voice_agent.devstack import livekit_server
from voice_agent.runtime.loopback import HOST, free_port
from voice_agent.runtime.settings import from_environment

pytestmark = pytest.mark.slow

TONE = (8000 * np.sin(np.arange(4800) * 2 * np.pi / 100)).astype("<i2")


@pytest.fixture(scope="module")
def config():
    service = ComposeService("livekit")
    config = yaml.safe_load(service.environment["LIVEKIT_CONFIG"])
    media, turn = config["rtc"], config["turn"]
    del config["redis"]
    stun_port = free_port(turn["udp_port"], socket.SOCK_DGRAM)
    media["stun_servers"] = [
        one.replace(f":{turn['udp_port']}", f":{stun_port}") for one in media["stun_servers"]
    ]
    turn |= {"udp_port": stun_port, "tls_port": free_port(turn["tls_port"]), "bind_addresses": [HOST]}
    media |= {"udp_port": free_port(0, socket.SOCK_DGRAM), "tcp_port": 0, "enable_loopback_candidate": True}
    media["ips"] = {"includes": [f"{HOST}/32"]}
    config["port"] = free_port()
    program = run(livekit_server.install(from_environment()))
    environment = service.environment | {"LIVEKIT_CONFIG": yaml.safe_dump(config)}
    with subprocess.Popen(service.command(program), env=environment) as server:
        try:
            run(eventually(lambda: listens(config["port"]) or server.poll() is not None))
            assert server.poll() is None
            yield config
        finally:
            server.kill()


def token(room, kind="standard"):
    made = api.AccessToken(example()["LIVEKIT_API_KEY"], example()["LIVEKIT_API_SECRET"])
    return (
        made.with_identity(kind)
        .with_kind(kind)
        .with_grants(api.VideoGrants(room_join=True, room=room))
        .to_jwt()
    )


@pytest.fixture
async def ice_servers(config):
    """What LiveKit tells a client that joins."""
    query = {"access_token": token(uuid.uuid4().hex), "protocol": "15"}
    async with (
        aiohttp.ClientSession() as http,
        http.ws_connect(f"ws://{HOST}:{config['port']}/rtc", params=query) as signalling,
    ):
        return SignalResponse.FromString(await signalling.receive_bytes()).join.ice_servers


@pytest.fixture
def connection(config):
    """As the router hands it on, once it has ended TLS."""
    with socket.create_connection((HOST, config["turn"]["tls_port"]), 30) as connection:
        yield connection


def test_a_client_is_offered_turn_over_udp_and_on_443_and_no_server_but_ours(config, ice_servers):
    own = f"{HOST}:{config['turn']['udp_port']}"

    assert [url for server in ice_servers for url in server.urls] == [
        f"turn:{own}?transport=udp",
        f"turns:{example()['TURN_HOST']}:443?transport=tcp",
        f"stun:{own}",
    ]


async def test_a_client_that_can_only_use_the_relay_is_heard(config, ice_servers):
    url, name = f"ws://{HOST}:{config['port']}", uuid.uuid4().hex
    # Over UDP alone, since the name for TLS does not lead to this machine.
    relay = rtc.IceServer(
        urls=ice_servers[0].urls[:1], username=ice_servers[0].username, password=ice_servers[0].credential
    )
    only_relay = rtc.RtcConfiguration(rtc.IceTransportType.TRANSPORT_RELAY, ice_servers=[relay])
    agent, owner, tracks, microphone = rtc.Room(), rtc.Room(), asyncio.Queue(), rtc.AudioSource(48000, 1)
    agent.on("track_subscribed", lambda track, *_: tracks.put_nowait(track))

    async def speak():
        while True:
            await microphone.capture_frame(rtc.AudioFrame(TONE.tobytes(), 48000, 1, len(TONE)))

    async with contextlib.AsyncExitStack() as stack:
        for room, kind, options in (
            (owner, "standard", only_relay),
            (agent, "agent", rtc.RtcConfiguration(ice_servers=[relay])),
        ):
            await room.connect(url, token(name, kind), rtc.RoomOptions(rtc_config=options))
            stack.push_async_callback(room.disconnect)
        await owner.local_participant.publish_track(
            rtc.LocalAudioTrack.create_audio_track("voice", microphone)
        )
        stack.callback(asyncio.create_task(speak()).cancel)
        heard = rtc.AudioStream(await tracks.get())
        stack.push_async_callback(heard.aclose)
        async for event in heard:
            if max(event.frame.data) > TONE.max() / 2:
                break
        stats = (await owner.get_rtc_stats()).publisher_stats

    used = {one.local_candidate.candidate.candidate_type for one in stats if one.HasField("local_candidate")}
    assert used == {rtc.stats.IceCandidateType.RELAY}


def test_the_relay_leads_to_livekit_and_not_to_another_address_of_the_machine(
    config, ice_servers, connection
):
    client = TurnClient(connection, ice_servers[0].username, ice_servers[0].credential)

    with socket.socket(type=socket.SOCK_DGRAM) as private:
        private.bind(("127.0.0.2", 0))
        assert client.allocate() is None
        assert client.permit(HOST, config["rtc"]["udp_port"]) is None
        assert client.permit(*private.getsockname()) == 403


def test_the_relay_is_refused_to_a_client_that_has_not_joined_a_room(ice_servers, connection):
    assert TurnClient(connection, ice_servers[0].username, "guessed").allocate() in (400, 401)


def started_with(public_ip):
    """It prints the configuration in place of starting LiveKit."""
    service = ComposeService("livekit", PUBLIC_IP=public_ip)
    command = service.command("printenv", "LIVEKIT_CONFIG")
    return subprocess.run(command, env=service.environment, capture_output=True, text=True)


@pytest.mark.parametrize("own", ["203.0.113.7", "10.0.0.255", "100.64.0.0"])
def test_every_address_but_the_machines_own_is_denied(own):
    turn = yaml.safe_load(started_with(own).stdout)["turn"]
    others = ipaddress.ip_network("0.0.0.0/0").address_exclude(ipaddress.ip_network(own))

    assert set(turn["deny_peer_cidrs"]) == {"::/0", *map(str, others)}
    assert turn["allow_restricted_peer_cidrs"] == [f"{own}/32"]


@pytest.mark.parametrize(
    "wrong", ["example.com", "2001:db8::1", "203.0.113", "203.0.113.256", "203.0.113.07"]
)
def test_livekit_does_not_start_with_a_public_ip_that_is_no_ipv4_address(wrong):
    started = started_with(wrong)

    assert (started.returncode, started.stdout) == (1, "")
    assert f"PUBLIC_IP is '{wrong}', which is not an IPv4 address" in started.stderr
