"""A real softphone, through the real bridge, as `dev --sip` starts it."""

import asyncio
import shutil
import signal

import pytest

from tests.rig.fixtures import run
from tests.rig.home import UsedHome
from tests.rig.models import Calls, sounding_seconds
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.softphone import Softphone
from tests.rig.waiting import eventually
from voice_agent.devstack.phone_lines import Change
from voice_agent.runtime import audio, loopback, processes

LOOPBACK = {"allowed_addresses": ["127.0.0.1/32"]}


@pytest.fixture(scope="module")
def home(tmp_path_factory, cluster):
    assert shutil.which("livekit-sip"), "put livekit-sip on PATH"
    home = UsedHome(
        tmp_path_factory.mktemp("sip"),
        DATABASE_URL=run(cluster.create()),
        # The default agent is not used, and this keeps its local models from being loaded.
        OPENAI_BASE_URL=f"http://127.0.0.1:{loopback.free_port()}/v1",
        VOICE_AGENT_QUIET_HOURS="off",
        VOICE_AGENT_RING_SECONDS="6",
        VOICE_AGENT_TRANSFER_SECONDS="6",
    )
    dev = home.start("dev", "--sip")
    run(eventually(lambda: "Ready." in home.output("dev") or dev.poll() is not None, 200))
    assert dev.poll() is None, home.output("dev")
    home.bridge = f"127.0.0.1:{processes.find(home.settings.home, 'sip').port}"
    audio.write_wav(home.folder / "speech.wav", SPEECH, 24000)
    yield home
    dev.send_signal(signal.SIGINT)
    dev.wait(60)


async def said(phone, words):
    await eventually(lambda: any(words in line for line in phone.models.spoken))


async def stored_turn(phone, words):
    async def is_stored():
        return any(words in turn.text for turn in (await phone.latest()).turns)

    await eventually(is_stored, 25)


async def speak(home, phone, softphone, words, *replies):
    phone.models.transcripts.append(words)
    phone.models.replies.extend(replies)
    await softphone.play(home.folder / "speech.wav")


async def ring_in(home, phone, softphone):
    await softphone.dial(phone.line.number, home.bridge)
    await softphone.event("CALL_ESTABLISHED")
    await said(phone, "star key")
    # A key that comes before the first word of the question is no answer to it.
    await asyncio.sleep(1)
    await softphone.press("1#")
    await stored_turn(phone, "How can I help?")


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
