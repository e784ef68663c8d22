"""Call tests of calls out, overlaps and noise, and with a model as the caller."""

import re

import numpy as np
import pytest

from knowledge import bookings
from knowledge.journal.wrap_up import settle_calls
from policy import hours_text
from policy.channels import Channel
from policy.hours import Hours
from policy.intake import Intake
from policy.slots import BookingRules, Service
from tests.rig import docs
from tests.rig.http_server import http_server
from tests.rig.models import Calls, Pauses
from tests.rig.owner import SAMPLE_RATE, SPEECH
from tests.rig.phone import phone_of
from tests.rig.scenarios import counted, passes, played, written
from voice_agent.client import microphones
from voice_agent.runtime import audio
from voice_agent.services import line_variables
from voice_agent.services.http_tools import HttpTools, Secret
from voice_agent.tools.http.operation import Operation

_, BY_MODEL, CALL_OUT, _ = re.findall(
    "```yaml\n(.*?)```", (docs.ROOT / "docs/how-to/call-tests.md").read_text(), re.S
)


async def test_the_manuals_call_out_passes_and_a_wrong_result_fails_and_nothing_is_dialled(
    simulation, tmp_path
):
    async with phone_of(simulation.home) as phone:
        before = await counted(phone, "dials", "notices", "call_variables")
        for time, failures in (("20:00", []), ("21:00", ['it was "21:00"'])):
            reported = Calls("report_result", {"confirmed": True, "time": time})
            phone.models.replies.extend(["A table for four?", reported, "Thank you."])
            [result] = await played(phone, written(tmp_path, CALL_OUT))
            assert (result.error, [one.found for one in result.failures]) == (None, failures)

        await settle_calls(phone.database)
        assert 'table for "four"' in phone.models.chats[-1]["messages"][0]["content"]
        assert await counted(phone, *before) == before


@pytest.mark.parametrize(("pickup", "reason"), [("busy", "busy"), ("unanswered", "no_answer")])
async def test_a_callee_who_does_not_answer_ends_the_call_so(simulation, tmp_path, pickup, reason):
    async with phone_of(simulation.home) as phone:
        script = f"as: callee\ncall: {{objective: Ask.}}\npickup: {pickup}\nexpect: {{end_reason: {reason}}}"
        await passes(phone, written(tmp_path, script))

        assert phone.models.spoken == []


async def test_the_manuals_model_caller_is_judged_by_what_was_stored(simulation, tmp_path):
    async with phone_of(simulation.home) as phone:
        message = Calls("take_message", {"message": "The boiler is leaking."})
        phone.models.replies.extend(["Tell Sam that the boiler is leaking.", message, "Yes."])
        phone.models.replies.extend([lambda chat: "HANG UP"] * 2)
        result = await passes(phone, written(tmp_path, BY_MODEL))

        asked = phone.models.chats[0]["messages"]
        assert [one["role"] for one in asked] == ["system", "user", "assistant", "user"]
        assert "You know: name: Ann Lee" in asked[0]["content"]
        assert [step.step for step in result.steps[2:]] == [
            "model Tell Sam that the boiler is leaking.",
            "model Yes.",
        ]

        phone.models.replies.clear()
        phone.models.replies.extend(
            ["I have left the message about the boiler, and the test has passed."] * 12
        )
        [result] = await played(phone, written(tmp_path, BY_MODEL.replace("press: 2", "press: 1")))

        assert (result.out_of_turns, len(result.steps)) == (True, 8)
        assert [one.found for one in result.failures] == [
            "it was granted",
            "none was confirmed",
            "there were turns",
        ]


@pytest.mark.parametrize("unfinished", [False, True])
async def test_speech_over_the_agent_cuts_it_off_and_one_that_comes_too_late_fails(
    simulation, tmp_path, unfinished
):
    long_reply = Pauses("A word. " * 40, "") if unfinished else "A word. " * 40
    audio.write_wav(tmp_path / "stop.wav", SPEECH, SAMPLE_RATE)
    script = """
        as: caller
        line: {consent: notice}
        steps:
          - say: Hello.
          - say: Tell me all.
            expect: {contains: word}
          - audio: stop.wav
            over: 1
            expect: {interrupts: true, contains: At five}
          - say: And tomorrow?
          - say: Thanks.
            over: 20
    """
    async with phone_of(simulation.home) as phone:
        phone.models.replies.extend(["Hello to you.", long_reply, "At five.", "At six."])
        phone.models.transcripts.append("Stop, when do you close?")
        [result] = await played(phone, written(tmp_path, script))

    assert [one.found for one in result.failures] == ["the agent was not speaking 20 seconds into its turn"]
    assert len(result.all_checks) == 4


async def test_noise_is_on_the_line_while_the_caller_says_nothing(simulation, tmp_path, monkeypatch):
    sent, capture = [], microphones.rtc.AudioSource.capture_frame

    async def noting(source, frame):
        if frame.sample_rate == 8000:
            sent.append(np.frombuffer(frame.data, np.int16).astype(float))
        await capture(source, frame)

    monkeypatch.setattr(microphones.rtc.AudioSource, "capture_frame", noting)
    async with phone_of(simulation.home) as phone:
        await passes(phone, written(tmp_path, "as: caller\nnoise: {level: -40}\nsteps: [say: Hello]"))

    last_second = np.concatenate(sent[-50:])
    assert 20 * np.log10(last_second.std() / 32768) == pytest.approx(-40, abs=1)


async def test_a_test_asks_no_hook_and_sends_no_request(simulation, tmp_path):
    script = """
        as: caller
        variables: {name: Ann}
        greeting: {contains: Hello Ann}
        steps: [{say: My order, expect: {tools: shop/orders}}]
    """
    async with http_server() as server, phone_of(simulation.home, greeting="Hello {{name}}.") as phone:
        change = line_variables.VariablesChange({"name": "there"}, hook=server.url)
        await line_variables.change(phone.database, phone.settings, phone.line, change, operator=True)
        tools = HttpTools(phone.database, phone.settings, phone.agent.account_id, operator=True)
        await tools.put("shop", [Operation(name="orders", description="Lists.", url=server.url)], Secret())
        await phone.tools.allow("shop/orders", [Channel.PHONE])
        phone.models.replies.append(Calls("shop__orders"))
        await passes(phone, written(tmp_path, script))

    assert server.got == []


async def test_a_booking_and_its_intake_are_judged_as_stored_and_take_no_real_slot(simulation, tmp_path):
    script = """
        as: caller
        steps:
          - say: This is Ann Smith, I'd like a haircut the day after tomorrow at ten.
          - say: The third of May 1980.
          - say: Yes.
          - say: Yes.
        expect:
          booking: {service: haircut, name: {contains: Ann}, time: 10:00}
          intake: {Birth date: 1980-05-03}
          no_message: true
          words_kept: false
    """
    wrong = script.replace("10:00", "9:00").replace("-03", "-04").replace("no_message", "no_booking")
    options = {
        "hours": Hours(weekly=hours_text.weekly("Mon-Sun 9-17"), time_zone="UTC"),
        "booking": BookingRules(services=(Service(name="Haircut"),)),
        "intake": Intake(fields=[{"name": "birth_date", "kind": "birth_date"}]),
    }
    async with phone_of(simulation.home, **options) as phone:
        phone.models.replies.append(Calls("book_appointment", {}))
        await passes(phone, written(tmp_path, script))
        phone.models.replies.append(Calls("book_appointment", {}))
        misspelt, failed = await played(
            phone, written(tmp_path, wrong), written(tmp_path, script.replace("Birth date", "birthdate"))
        )
        async with phone.scope() as scope:
            assert await bookings.every(scope) == []

    assert [one.found[:22] for one in failed.failures] == [
        'it was "1980-05-03"',
        *["it booked Haircut, Ann"] * 2,
    ]
    assert "Did you mean birth_date?" in misspelt.error
