"""Calls between a registered line and baresip, through Kamailio."""

import asyncio
import contextlib

import pytest

from telephony.connection import Answered, Closed, Held, Ringing
from tests.rig.registered import seconds_of, tone_file
from tests.rig.softphone import Softphone
from tests.rig.waiting import eventually

pytestmark = pytest.mark.slow
ANN, DESK = "+12025550100", "+12025550199"


@pytest.fixture
def phone_at(registrar, tmp_path):
    def phone(number=ANN, hertz=500, **options):
        return Softphone(
            tmp_path / number, number, tone_file(tmp_path, hertz), registrar=registrar, **options
        )

    return phone


async def answered(line, phone):
    await phone.dial("agent")
    await (call := await line.incoming()).answer()
    await phone.event("CALL_ESTABLISHED")
    return call


@pytest.mark.parametrize(("transport", "codec"), [("udp", "PCMU"), ("tcp", "PCMA"), ("tls", "G722")])
async def test_calls_in_and_out_carry_audio_and_keys_both_ways(line_at, phone_at, transport, codec):
    # Only G.722 carries a tone this high.
    ours = 5000 if codec == "G722" else 1000
    async with line_at(transport) as line, phone_at(codec=codec, srtp=transport == "tls") as phone:
        call = await answered(line, phone)
        assert call.caller == ANN
        await asyncio.gather(call.hears(500), call.is_heard(ours, phone.heard, phone.rate))
        await phone.press("11#")
        await eventually(lambda: call.keys == "11#", 10)
        await phone.hang_up()
        assert await call.until(Closed) == Closed()

        call = await line.dial(ANN)
        await call.until(Ringing)
        await phone.answer()
        await call.until(Answered)
        await asyncio.gather(call.hears(500), call.is_heard(ours, phone.heard, phone.rate))
        for key in "00*":
            await call.call.press(key)
        assert [(await phone.event("CALL_DTMF_START", 10))["param"] for _ in range(3)] == list("00*")
        await call.call.hang_up()
        assert await call.until(Closed) == Closed()
        for _ in range(2):
            await phone.event("CALL_CLOSED", 10)


async def test_calls_at_once_each_have_their_own_audio(line, phone_at):
    async with contextlib.AsyncExitStack() as stack:
        phones = [await stack.enter_async_context(phone_at(f"20{i}", 400 + 200 * i)) for i in range(3)]
        calls = [await answered(line, phone) for phone in phones]
        for i, (call, phone) in enumerate(zip(calls, phones, strict=True)):
            await asyncio.gather(call.hears(400 + 200 * i), call.is_heard(1500 + 500 * i, phone.heard, 8000))
        assert [seconds_of(400, call.heard()) > 0 for call in calls] == [True, False, False]
        assert [seconds_of(2500, phone.heard(), 8000) > 0 for phone in phones] == [False, False, True]


@pytest.mark.parametrize("transport", ["udp", "tls"])
async def test_audio_goes_on_after_a_hold(line_at, phone_at, transport):
    async with line_at(transport) as line, phone_at(srtp=transport == "tls") as phone:
        call = await answered(line, phone)
        await phone.hold()
        assert await call.until(Held) == Held(True)
        # baresip drops a re-INVITE while its last is under way, and says nothing when that has ended.
        async with asyncio.timeout(30):
            while call.all(Held) != [Held(True), Held(False)]:
                await asyncio.sleep(0.2)
                await phone.resume()
        await call.hears(500)
        # It records no more after a hold, so a key shows that it reads our packets.
        await call.call.press("5")
        assert (await phone.event("CALL_DTMF_START", 10))["param"] == "5"


async def test_a_call_out_that_is_not_answered_says_why(line, phone_at):
    async with phone_at() as phone:
        busy = await line.dial(ANN)
        await phone.event("CALL_INCOMING")
        await phone.reject_busy()
        assert await busy.until(Closed) == Closed(486)
        await phone.event("CALL_CLOSED")

        assert await (await line.dial(ANN, ring_seconds=2)).until(Closed) == Closed(408)
        await phone.event("CALL_CLOSED", 10)
        assert await (await line.dial(DESK)).until(Closed) == Closed(404)
        assert (await (await line.dial("sip:a@b\r\nX: y")).until(Closed)).code == 484


async def test_a_call_in_that_is_not_answered_ends_on_both_sides(line, phone_at):
    async with phone_at() as phone:
        await phone.dial("agent")
        await (await line.incoming()).call.hang_up()
        assert "486" in (await phone.event("CALL_CLOSED"))["param"]

        await phone.dial("agent")
        call = await line.incoming()
        await phone.event("CALL_RINGING")
        await phone.hang_up()
        assert await call.until(Closed) == Closed()


async def test_a_call_out_outlasts_its_limit_so_that_the_agent_can_say_goodbye(line, phone_at):
    async with phone_at() as phone:
        call = await line.dial(ANN, call_seconds=0.3)
        await phone.event("CALL_INCOMING")
        await phone.answer()
        await call.until(Answered)
        await asyncio.sleep(1)
        assert not call.all(Closed)


async def test_a_transfer_that_fails_leaves_the_call_with_us_and_one_that_works_ends_it(line, phone_at):
    async with phone_at() as phone, phone_at(DESK, 700) as desk:
        call = await answered(line, phone)
        assert not await call.call.transfer("+12025550177", 20)
        await call.is_heard(1000, phone.heard, 8000)

        transferring = asyncio.create_task(call.call.transfer(DESK, 20))
        await desk.event("CALL_INCOMING", 20)
        await desk.answer()
        assert await transferring
        await call.until(Closed)
        await eventually(lambda: seconds_of(500, desk.heard(), 8000) > 0.2, 10)


@pytest.mark.parametrize(("transport", "srtp"), [("tls", False), ("udp", True)])
async def test_a_call_whose_encryption_does_not_fit_the_line_is_refused(line_at, phone_at, transport, srtp):
    async with line_at(transport) as line, phone_at(srtp=srtp) as phone:
        await phone.dial("agent")
        assert "488" in (await phone.event("CALL_CLOSED"))["param"]
        assert (await eventually(lambda: line.audio, 10))[0].kind == "encryption"
        assert line.calls.empty()


async def test_a_tls_line_never_talks_in_the_clear_to_someone_it_rang(line_at, phone_at):
    async with line_at("tls") as line, phone_at() as phone:
        call = await line.dial(ANN)
        with contextlib.suppress(TimeoutError, RuntimeError):
            await phone.event("CALL_INCOMING", 1)
            await phone.answer()
        assert (await call.until(Closed)).code == 488
        assert not call.all(Answered)


async def test_a_line_that_is_stopped_hangs_up_and_signs_off(line_at, phone_at, registrar):
    async with phone_at() as phone:
        async with line_at() as line:
            call = await answered(line, phone)
        await call.until(Closed)
        await phone.event("CALL_CLOSED", 10)
        assert await registrar.bindings("agent") == []
