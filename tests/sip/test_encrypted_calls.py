"""Calls on a `tls` line, between a real softphone and the real bridge as compose.yaml starts it."""

import asyncio
import contextlib
import os
import re
import signal
import ssl
import subprocess

import pytest
import yaml

from tests.rig.compose import ComposeService, listens
from tests.rig.fixtures import run
from tests.rig.models import Calls, sounding_seconds
from tests.rig.phone import ANN, phone_of
from tests.rig.real_calls import LOOPBACK, ring_in, running_dev, said, speak, stored_turn
from tests.rig.softphone import Softphone
from tests.rig.waiting import eventually
from voice_agent.runtime import addresses
from voice_agent.runtime.loopback import HOST
from voice_agent.services.lines import Change

TLS = LOOPBACK | {"transport": "tls"}
PLAIN_AUDIO = f"v=0\r\no=- 1 1 IN IP4 {HOST}\r\ns=-\r\nc=IN IP4 {HOST}\r\nt=0 0\r\nm=audio 9 RTP/AVP 0\r\n"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """Laid out as Caddy does it. Both sides use it, and the file also holds the key."""
    (folder := tmp_path_factory.mktemp("certificates") / "authority" / HOST).mkdir(parents=True)
    path, key = folder / f"{HOST}.crt", folder / f"{HOST}.key"
    request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={HOST}"
    subprocess.run(
        ["openssl", *request.split(), "-out", path, "-keyout", key], check=True, capture_output=True
    )
    path.write_text(path.read_text() + key.read_text())
    return path


@pytest.fixture(scope="module")
def home(tmp_path_factory, cluster, certificate):
    with running_dev(tmp_path_factory.mktemp("srtp"), cluster) as home:
        service, livekit = ComposeService("sip", LIVEKIT_HOST=HOST), addresses.running_livekit(home.settings)
        config = yaml.safe_load(service.environment["SIP_CONFIG_BODY"])
        config |= {
            "redis": addresses.local_redis(home.settings.home),
            "listen_ip": HOST,
            "max_cpu_utilization": 1,
        }
        environment = service.environment | {
            "SIP_CONFIG_BODY": yaml.safe_dump(config),
            "CERTIFICATES": str(certificate.parents[2]),
            "SSL_CERT_FILE": str(certificate),
            "LIVEKIT_WS_URL": livekit.url,
            "LIVEKIT_API_KEY": livekit.key,
            "LIVEKIT_API_SECRET": livekit.secret,
        }
        with subprocess.Popen(
            service.command("livekit-sip"), env=environment, start_new_session=True
        ) as bridge:
            try:
                run(eventually(lambda: listens(5061)))
                home.bridge = f"{HOST}:5061;transport=tls"
                yield home
            finally:
                os.killpg(bridge.pid, signal.SIGKILL)


async def test_a_call_in_is_encrypted_and_has_keys_and_speech_both_ways(home, tmp_path, certificate):
    async with (
        phone_of(home, trunk=TLS, consent="ask") as phone,
        Softphone(tmp_path, ANN, certificate=certificate, srtp=True) as softphone,
    ):
        await ring_in(home, phone, softphone)
        await speak(home, phone, softphone, "What are your hours?", "Nine to five.")
        await stored_turn(phone, "Nine to five.")
        await softphone.hang_up()

        assert (await phone.ended()).end_reason == "hung_up"
        assert sounding_seconds(softphone.heard()) > 0.5
        assert "SRTP is Enabled" in (tmp_path / "baresip.log").read_text()


async def test_an_encrypted_call_can_be_transferred(home, tmp_path, certificate):
    async with (
        phone_of(home, trunk=TLS, consent="ask") as phone,
        Softphone(tmp_path / "caller", ANN, certificate=certificate, srtp=True) as caller,
        Softphone(tmp_path / "desk", "+12025550199", certificate=certificate, srtp=True) as desk,
    ):
        target = f"desk=sip:{desk.number}@{desk.address};transport=tls"
        await phone.lines.save(phone.line.number, Change({"transfers": [target]}))
        await ring_in(home, phone, caller)
        await speak(home, phone, caller, "The desk, please.", Calls("transfer_call", {"to": "desk"}))
        await desk.event("CALL_INCOMING")
        await desk.answer()

        assert (await phone.ended()).end_reason == "transferred"


async def test_a_call_in_with_plain_audio_is_refused(home, tmp_path, certificate):
    async with (
        phone_of(home, trunk=TLS) as phone,
        Softphone(tmp_path, ANN, certificate=certificate) as softphone,
    ):
        await softphone.dial(phone.line.number, home.bridge)

        assert (await softphone.event("CALL_CLOSED"))["param"].startswith("400")
        assert phone.models.spoken == []


async def test_a_call_out_is_encrypted_and_has_speech_both_ways(home, tmp_path, certificate):
    async with (
        Softphone(tmp_path, ANN, certificate=certificate, srtp=True) as softphone,
        phone_of(home, trunk=TLS | {"address": softphone.address}) as phone,
    ):
        await phone.place()
        await softphone.event("CALL_INCOMING")
        await softphone.answer()
        await said(phone, "Do you have a moment?")
        await speak(home, phone, softphone, "Yes.", "A table for two, please.")
        await said(phone, "A table for two")
        await eventually(lambda: sounding_seconds(softphone.heard()) > 0.5)
        await softphone.hang_up()

        assert (await phone.ended()).end_reason == "hung_up"
        assert "SRTP is Enabled" in (tmp_path / "baresip.log").read_text()


async def test_a_call_out_to_a_carrier_that_refuses_srtp_fails_and_says_why(home, tmp_path, certificate):
    async with (
        Softphone(tmp_path, ANN, certificate=certificate) as softphone,
        phone_of(home, trunk=TLS | {"address": softphone.address}) as phone,
    ):
        await phone.place()
        stored = await phone.ended()

    assert (stored.end_reason, phone.models.spoken) == ("trunk_failure", [])
    assert "SRTP" in stored.call.problem


async def answer_with_plain_audio(reader, writer):
    """A carrier that takes every call, and ignores the offer of encryption."""
    contact = f"Contact: <sip:{HOST}:{writer.get_extra_info('sockname')[1]};transport=tls>"
    with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError, asyncio.CancelledError):
        while True:
            request = (await reader.readuntil(b"\r\n\r\n")).decode()
            await reader.readexactly(int(re.search(r"Content-Length: (\d+)", request)[1]))
            if request.startswith("ACK"):
                continue
            audio = PLAIN_AUDIO if request.startswith("INVITE") else ""
            answer = [
                "SIP/2.0 200 OK",
                *re.findall(r"\n((?:Via|From|Call-ID|CSeq):.*)\r", request),
                re.search(r"\n(To:.*>)", request)[1] + ";tag=1",
                contact,
                "Content-Type: application/sdp",
                f"Content-Length: {len(audio)}",
            ]
            writer.write("\r\n".join([*answer, "", audio]).encode())


async def test_a_call_out_that_is_answered_with_plain_audio_fails_and_says_why(home, certificate):
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate)
    async with (
        await asyncio.start_server(answer_with_plain_audio, HOST, 0, ssl=tls) as carrier,
        phone_of(home, trunk=TLS | {"address": f"{HOST}:{carrier.sockets[0].getsockname()[1]}"}) as phone,
    ):
        await phone.place()
        stored = await phone.ended()

    assert (stored.end_reason, phone.models.spoken) == ("trunk_failure", [])
    assert "SRTP" in stored.call.problem
