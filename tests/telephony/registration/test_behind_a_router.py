"""A line at home, a router with Linux's NAT and no port forwarded, and a provider.

Each is a network namespace with no way out, so the public addresses here are the test's own.
"""

import asyncio
import contextlib
import socket
import struct
from types import SimpleNamespace

import pytest

from telephony.connection import Answered, Closed
from telephony.registration.probe import prove
from telephony.registration.process import Timing
from telephony.registration.troubles import RegistrationError
from tests.rig.network import Network
from tests.rig.registered import WatchedLine, tone_file
from tests.rig.registrar import DOMAIN, Registrar
from tests.rig.sip_script import Port, ScriptedPhone
from tests.rig.softphone import Softphone
from tests.rig.waiting import eventually

pytestmark = pytest.mark.slow
PROVIDER, ROUTER, HOME = "11.0.0.1", "11.0.0.2", "192.168.1.2"
QUICK = Timing(ping=0.4, reply=1)
RULES = """
table ip router {
    chain out { type nat hook postrouting priority 100; oifname wan masquerade %s; }
    chain through { type filter hook forward priority 0; iifname wan ct state new drop; }
    chain own { type filter hook input priority 0; iifname wan drop; }
}
"""


@pytest.fixture
async def site(built, network, tmp_path):
    with Network(network) as router, Network(network) as home:
        router.cable("wan", f"{ROUTER}/24", network, f"{PROVIDER}/24")
        router.cable("lan", "192.168.1.1/24", home, f"{HOME}/24")
        router.run("sysctl -qw net.ipv4.ip_forward=1")
        home.run("ip route add default via 192.168.1.1")
        async with Registrar(tmp_path, network, PROVIDER) as registrar:
            program = home.program(built, tmp_path)
            yield SimpleNamespace(
                router=router,
                home=home,
                registrar=registrar,
                program=program,
                translate=lambda how="": router.run(f"nft -f - <<END\n{RULES % how}\nEND"),
                line=lambda transport="udp", **changes: WatchedLine(
                    program, registrar.registration("agent", transport, **changes), registrar.password, QUICK
                ),
            )


async def answered(line, phone, offer):
    phone.begin("agent")
    phone.send("INVITE", offer)
    await (call := await line.incoming()).call.answer()
    await phone.response()
    phone.send("ACK")
    await call.until(Answered)
    return call


@pytest.mark.parametrize("transport", ["udp", "tls"])
async def test_a_softphone_that_trusts_our_description_talks_with_us_both_ways(site, tmp_path, transport):
    site.translate()
    says, srtp = tone_file(tmp_path, 500), transport == "tls"
    async with (
        site.line(transport, public_only=True) as line,
        Softphone(tmp_path, says=says, registrar=site.registrar, srtp=srtp) as phone,
    ):
        await phone.dial("agent")
        await (call := await line.incoming()).answer()
        await asyncio.gather(call.hears(500), call.is_heard(1000, phone.heard, 8000))
        await phone.hang_up()
        await call.until(Closed)


@pytest.mark.parametrize("transport", ["udp", "tcp"])
async def test_a_router_that_changes_every_port_lets_calls_and_their_audio_in(site, transport):
    site.translate("fully-random")
    async with site.line(transport) as line, ScriptedPhone(site.registrar) as phone:
        call = await answered(line, phone, phone.media.description())
        # As a provider does: it waits for our audio, which comes though nothing is played, and answers there.
        await eventually(lambda: phone.media.received, 10)
        phone.media.send_rtp(phone.media.sender, 1, b"\x80" * 160)
        await eventually(lambda: call.heard().any(), 10)


async def test_pings_keep_the_way_in_open(site):
    site.translate("fully-random")
    site.router.run(
        "sysctl -qw net.netfilter.nf_conntrack_udp_timeout=2 net.netfilter.nf_conntrack_udp_timeout_stream=2"
    )
    async with site.line() as line, ScriptedPhone(site.registrar) as phone:
        before = await site.registrar.bindings("agent")
        await asyncio.sleep(3)
        assert await site.registrar.bindings("agent") == before
        await answered(line, phone, phone.media.description())


@pytest.mark.parametrize("transport", ["udp", "tcp"])
async def test_a_line_comes_back_after_a_lost_network_and_new_addresses(site, transport):
    site.translate("fully-random")

    async def is_only_at(address):
        return [f"@{address}:" in binding for binding in await site.registrar.bindings("agent")] == [True]

    async with site.line(transport) as line, ScriptedPhone(site.registrar) as phone:
        site.router.run("ip address flush dev wan; ip address add 11.0.0.3/24 dev wan")
        await eventually(lambda: is_only_at("11.0.0.3"), 20)

        site.home.run("ip address flush dev lan")
        assert (await eventually(lambda: line.states[-1], 20)).kind == "unreachable"
        site.home.run("ip address add 192.168.1.77/24 dev lan; ip route add default via 192.168.1.1")
        await eventually(lambda: line.states[-1] is None, 20)
        assert await is_only_at("11.0.0.3")
        await answered(line, phone, phone.media.description())
        await eventually(lambda: phone.media.received, 10)


@pytest.mark.parametrize(
    ("limits", "reached"),
    [({}, True), ({"public_only": True}, False), ({"public_only": True, "home_network": True}, True)],
)
async def test_a_line_for_public_addresses_sends_no_audio_into_the_home(site, limits, reached):
    site.translate()
    inside = await Port.open(site.router, "192.168.1.1")
    with contextlib.closing(inside.transport):
        async with site.line(**limits) as line, ScriptedPhone(site.registrar) as phone:
            call = await answered(line, phone, inside.description())
            await call.call.press("1")
            assert bool(inside.received) == reached


class NameServer(asyncio.DatagramProtocol):
    def __init__(self, records):
        self._records = records

    def connection_made(self, transport):
        self._transport = transport

    def datagram_received(self, query, sender):
        end = query.index(0, 12) + 1
        name, kind = query[12:end], int.from_bytes(query[end : end + 2])
        known = [(of, data) for owner, of, data in self._records if wire(owner) == name]
        answers = [
            struct.pack("!HHHIH", 0xC00C, of, 1, 0, len(data)) + data for of, data in known if of == kind
        ]
        header = query[:2] + struct.pack("!5H", 0x8580 if known else 0x8583, 1, len(answers), 0, 0)
        self._transport.sendto(header + query[12 : end + 4] + b"".join(answers), sender)


def wire(name):
    return b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + b"\0"


async def test_the_registrar_is_found_through_srv_records_past_one_that_is_down(site, network, tmp_path):
    site.translate()
    port, password = site.registrar.port, site.registrar.password
    records = [
        ("edge.test", 1, socket.inet_aton(PROVIDER)),
        ("inside.test", 1, socket.inet_aton("192.168.1.1")),
    ]
    for service, up in (("_sip._udp", port), ("_sips._tcp", port + 1)):
        for priority, at in enumerate((9, up)):
            records.append(
                (f"{service}.{DOMAIN}", 33, struct.pack("!3H", priority, 0, at) + wire("edge.test"))
            )
    (listening := network.socket()).bind((PROVIDER, 53))
    server, _ = await asyncio.get_running_loop().create_datagram_endpoint(
        lambda: NameServer(records), sock=listening
    )
    (settings := tmp_path / "resolv.conf").write_text(f"nameserver {PROVIDER}\n")
    site.home.run(f"mount --bind {settings} /etc/resolv.conf")

    def named(host, transport="udp"):
        return site.registrar.registration("agent", transport, host=host, port=None, public_only=True)

    with contextlib.closing(server):
        for transport in ("udp", "tls"):
            await prove(site.program, named(DOMAIN, transport), password)
        for host, words in (("typo.test", "No server is named typo.test"), ("inside.test", "may reach")):
            with pytest.raises(RegistrationError, match=words):
                await prove(site.program, named(host), password)
