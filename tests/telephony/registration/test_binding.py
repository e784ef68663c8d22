"""Registering with Kamailio, and staying registered."""

import asyncio
import re

import psutil
import pytest

from telephony.connection import Closed
from telephony.registration.probe import prove
from telephony.registration.process import Timing
from telephony.registration.troubles import RegistrationError
from tests.rig.registered import WatchedLine
from tests.rig.registrar import DOMAIN, Registrar
from tests.rig.sip_script import ScriptedPhone
from tests.rig.waiting import eventually

pytestmark = pytest.mark.slow


def client_process():
    (child,) = (child for child in psutil.Process().children() if child.name().startswith("voice-agent-sip"))
    return child


async def takes_a_call(line, registrar):
    async with ScriptedPhone(registrar) as phone:
        phone.begin("agent")
        phone.send("INVITE", phone.media.description())
        return await line.incoming()


@pytest.mark.parametrize("transport", ["udp", "tcp", "tls"])
async def test_a_line_registers_again_after_the_registrar_restarts(line_at, registrar, transport):
    # Only UDP needs the refresh to notice.
    async with line_at(transport, Timing(refresh=0.5) if transport == "udp" else None) as line:
        await registrar.stop()
        assert "does not answer" in (await eventually(lambda: line.states[-1], 10)).cause
        await registrar.start()
        await eventually(lambda: line.states[-1] is None, 20)
        assert len(await registrar.bindings("agent")) == 1


async def test_a_restart_that_nothing_shows_is_made_good_long_before_the_expiry(line_at, registrar):
    async with line_at(timing=Timing(refresh=1.5)) as line:
        await registrar.restart()
        await eventually(lambda: registrar.bindings("agent"), 20)
        await takes_a_call(line, registrar)


async def test_a_client_that_dies_is_started_again_and_removes_only_its_own_old_binding(line, registrar):
    async with ScriptedPhone(registrar, "agent") as other_telephone:
        call, (old,) = await takes_a_call(line, registrar), await registrar.bindings("agent")
        await other_telephone.register()
        client_process().kill()
        assert await call.until(Closed) == Closed(problem="The SIP client stopped.")
        await eventually(lambda: len(line.states) == 3, 20)
        assert [state and state.kind for state in line.states] == [None, "client", None]
        bindings = await registrar.bindings("agent")
        assert len(bindings) == 2
        assert old not in bindings


async def test_a_wrong_password_is_tried_once_and_the_line_dials_nothing(line_at, registrar):
    async with line_at(password="wrong", timing=Timing(ping=0.1, refresh=0.1, reply=2)) as line:
        assert await (await line.dial("201")).until(Closed) == Closed(503, "The line is not registered.")
        assert [state.kind for state in line.states] == ["password"]
    assert registrar.log.count("wrong password") == 1
    assert "INVITE" not in registrar.log


async def test_a_line_may_have_a_proxy_and_another_name_for_its_password(line_at, registrar):
    account = {"user": "desk", "host": DOMAIN, "port": None, "proxy": registrar.address}
    async with line_at(**account) as line:
        assert line.states[0].kind == "password"
    async with line_at(**account, auth_username="login") as line:
        assert await (await line.dial("201")).until(Closed) == Closed(404)
    assert f"INVITE sip:201@{DOMAIN} from desk" in registrar.log


async def test_a_registrar_that_wants_a_longer_expiry_gets_it(program, network, tmp_path):
    async with (
        Registrar(tmp_path, network, least_expiry=900) as registrar,
        WatchedLine(program, registrar.registration("agent"), registrar.password) as line,
    ):
        assert line.states == [None]


async def test_proving_a_password_leaves_a_live_binding_as_it_is(line, program, registrar):
    before = await registrar.bindings("agent")
    await prove(program, registrar.registration("agent"), registrar.password)
    with pytest.raises(RegistrationError, match="did not accept the user name and password"):
        await prove(program, registrar.registration("agent"), "wrong")
    assert await registrar.bindings("agent") == before != []


async def test_what_stands_in_the_way_is_named_and_no_password_is_sent_past_it(program, registrar, tmp_path):
    tls, udp = f"localhost:{registrar.port + 1}", registrar.registration("agent")
    for registration, words in [
        (registrar.registration("agent", "tls", authority=None), "not signed by an authority"),
        (registrar.registration("agent", "tls", proxy=tls), "is for another name"),
        (registrar.registration("agent", "tls", port=registrar.port), "does not answer with TLS"),
        (registrar.registration("agent", port=registrar.port + 1), "does not answer over UDP"),
        (registrar.registration("agent", public_only=True), "not at an address that this line may reach"),
        (registrar.registration("agent", public_only=True, home_network=True), "not at an address"),
    ]:
        with pytest.raises(RegistrationError, match=words):
            await prove(program, registration, registrar.password, Timing(reply=2))
    assert "from agent" not in registrar.log
    with pytest.raises(RegistrationError, match="could not be started"):
        await prove(tmp_path / "missing", udp, registrar.password)


async def test_a_call_that_does_not_come_from_the_registrar_is_not_taken(line, registrar):
    (contact,) = await registrar.bindings("agent")
    async with ScriptedPhone(registrar, "+12025550166") as stranger:
        stranger.server = (registrar.host, int(re.search(r":(\d+)", contact)[1]))
        stranger.begin("agent")
        stranger.send("INVITE", stranger.media.description())
        assert (await takes_a_call(line, registrar)).caller == "+12025550100"
        await asyncio.sleep(0.3)
        assert line.calls.empty()
        assert not stranger.sip.received


@pytest.mark.parametrize("transport", ["udp", "tcp"])
async def test_the_client_shows_no_password_and_has_no_socket_on_all_interfaces(
    line_at, registrar, network, transport
):
    async with line_at(transport) as line:
        await takes_a_call(line, registrar)
        client = client_process()
        sockets = [
            row.split() for row in network.run("ss -Htuanp").splitlines() if f"pid={client.pid}," in row
        ]
        assert [row[4].split(":")[0] for row in sockets] == ["127.0.0.1"] * 3
        assert "LISTEN" not in [row[1] for row in sockets]
        assert registrar.password not in f"{client.cmdline()} {client.environ()}"
