"""A real softphone, through the real bridge, as `dev --sip` starts it."""

import pytest

from tests.rig.models import Calls, sounding_seconds
from tests.rig.phone import ANN, phone_of
from tests.rig.real_calls import LOOPBACK, ring_in, running_dev, said, speak, stored_turn
from tests.rig.softphone import Softphone
from voice_agent.runtime import processes
from voice_agent.services.lines import Change


@pytest.fixture(scope="module")
def home(tmp_path_factory, cluster):
    with running_dev(tmp_path_factory.mktemp("sip"), cluster, "--sip") as home:
        home.bridge = f"127.0.0.1:{processes.find(home.settings.home, 'sip').port}"
        yield home


@pytest.mark.parametrize("ends", ["hung_up", "agent_ended"])
async def test_a_call_in_has_speech_keypad_consent_and_a_hang_up_from_either_side(home, tmp_path, ends):
    async with phone_of(home, trunk=LOOPBACK, consent="ask") as phone, Softphone(tmp_path, ANN) as softphone:
        await ring_in(home, phone, softphone)
        await speak(home, phone, softphone, "What are your hours?", "Nine to five.")
        await stored_turn(phone, "Nine to five.")
        if ends == "hung_up":
            await softphone.hang_up()
        else:
            await speak(home, phone, softphone, "Goodbye.", Calls("end_conversation"), "Bye.")
        await softphone.event("CALL_CLOSED")
        stored = await phone.ended()

        assert sounding_seconds(softphone.heard()) > 0.5
    assert (stored.end_reason, stored.call.number, stored.consent.method) == (ends, ANN, "keypad")
    assert "What are your hours?" in [turn.text for turn in stored.turns]
    assert not [log.name for log in (home.root / "logs").iterdir() if ANN[2:] in log.read_text()]


async def test_a_call_out_is_answered_and_keys_are_pressed(home, tmp_path):
    async with (
        Softphone(tmp_path, ANN) as softphone,
        phone_of(home, trunk=LOOPBACK | {"address": softphone.address}) as phone,
    ):
        await phone.place(fields=["open:yes_no"])
        await softphone.event("CALL_INCOMING")
        assert phone.models.spoken == []
        await softphone.answer()
        await said(phone, "Do you have a moment?")
        await speak(
            home,
            phone,
            softphone,
            "Yes.",
            Calls("report_result", {"open": True}),
            Calls("press_keys", {"keys": "7"}),
        )
        assert (await softphone.event("CALL_DTMF_START"))["param"] == "7"
        await softphone.hang_up()
        call = (await phone.ended()).call

    assert (call.status, call.result) == ("completed", {"open": True})


@pytest.mark.parametrize(
    ("reason", "number"), [("busy", ANN), ("no_answer", ANN), ("unknown_number", "+12025550144")]
)
async def test_a_call_out_that_is_not_answered_says_why(home, tmp_path, reason, number):
    async with (
        Softphone(tmp_path, ANN) as softphone,
        phone_of(home, trunk=LOOPBACK | {"address": softphone.address}) as phone,
    ):
        await phone.place(number)
        if reason == "busy":
            await softphone.event("CALL_INCOMING")
            await softphone.reject_busy()
        stored = await phone.ended()
        if reason == "no_answer":
            await softphone.event("CALL_CLOSED")
        checks = {check.part: check.state for check in await phone.lines.check(phone.line.number)}

    assert (stored.end_reason, phone.models.spoken, checks["carrier"]) == (reason, [], "ok")


@pytest.mark.parametrize("answers", [True, False])
async def test_a_transfer_puts_the_caller_through_or_comes_back(home, tmp_path, answers):
    async with (
        phone_of(home, trunk=LOOPBACK, consent="ask") as phone,
        Softphone(tmp_path / "caller", ANN) as caller,
        Softphone(tmp_path / "desk", "+12025550199") as desk,
    ):
        await phone.lines.save(
            phone.line.number, Change({"transfers": [f"desk=sip:+12025550199@{desk.address}"]})
        )
        await ring_in(home, phone, caller)
        await speak(home, phone, caller, "The desk, please.", Calls("transfer_call", {"to": "desk"}))
        await desk.event("CALL_INCOMING")
        if answers:
            await desk.answer()
            await desk.event("CALL_ESTABLISHED")
            assert (await phone.ended()).end_reason == "transferred"
        else:
            await desk.reject_busy()
            await stored_turn(phone, "leave a message")
