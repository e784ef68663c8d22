"""Warm transfers to people at a telephone."""

import asyncio
import re
from pathlib import Path

import numpy as np
import pytest

from knowledge import notices
from knowledge.journal.wrap_up import settle_calls, why_missed
from knowledge.sessions import EndReason
from knowledge.transfers import Way
from telephony.leg import NotAnswered
from tests.rig.models import Calls
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.providers.deepgram import Deepgram
from tests.rig.providers.server import KEY
from tests.rig.scenarios import passes, written
from tests.rig.tools import everything_stored
from tests.rig.transfers import (
    KIM,
    LEE,
    NAME,
    PUT_THROUGH,
    REASON,
    SAID,
    SAM,
    Person,
    ask_for_sam,
    hum,
    line_ringing,
    outcomes,
    seconds_of,
)
from tests.rig.waiting import eventually
from tests.worker.simulated.test_calls_outages import choose
from voice_agent.client import transfer_target
from voice_agent.client.telephone import FarEnd
from voice_agent.language.phrases import ENGLISH, LANGUAGES
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES
from voice_agent.runtime import addresses
from voice_agent.services.lines import Change
from voice_agent.worker.phone.transfer import warm_transfer

VOICE = 440


class Counting(Deepgram):
    open = 0

    async def _stream(self, request):
        self.open += 1
        try:
            return await super()._stream(request)
        finally:
            self.open -= 1


async def told(phone, line):
    await eventually(lambda: line in phone.heard, 300)
    await phone.answered()


async def test_the_caller_is_asked_holds_with_music_hears_no_briefing_and_then_talks_unheard_by_any_model(
    simulation, tmp_path
):
    async with line_ringing(simulation.home, SAM) as phone:
        models = phone.models
        await phone.call()
        await phone.say("Is Sam there?", Calls("transfer_call", {"to": "Sam"}))
        await phone.say(f"My name is {NAME}.")
        await phone.speak(f"It is about {REASON}.")
        sam = await Person(phone).is_rung(number=SAM)
        await asyncio.sleep(0.5)
        held_from, recognised = len(phone.room_client.heard), models.asked.count("stt")
        await phone.telephone.microphone.play(SPEECH)
        await sam.is_briefed()
        on_hold = phone.room_client.heard[held_from:]

        assert phone.heard[-3:] == [SAID.who_is_calling, SAID.what_about, SAID.please_hold]
        assert (
            f"They give their name as: {NAME}. Their reason, in their words: It is about {REASON}."
            in models.spoken
        )
        assert seconds_of(VOICE, sam.room_client.heard) > 5
        assert seconds_of(VOICE, on_hold) == 0
        assert on_hold.std() > 500
        assert models.asked.count("stt") == recognised

        await sam.say("Yes, put her through.")
        await sam.hears(SAID.go_ahead)
        requests, captions = len(models.asked), list(phone.heard)
        for microphone, pitch in ((phone.telephone.microphone, 2000), (sam.telephone.microphone, 3000)):
            await microphone.play(np.concatenate([SPEECH, hum(pitch)]))
        await phone.telephone.press("1234#")
        # Longer than the silence timer and a script's deadline.
        await asyncio.sleep(260)
        await sam.telephone.microphone.play(hum(3000))

        assert seconds_of(2000, sam.room_client.heard) == pytest.approx(1, abs=0.15)
        assert seconds_of(3000, phone.room_client.heard) == pytest.approx(2, abs=0.3)
        assert seconds_of(2000, phone.room_client.heard) == seconds_of(3000, sam.room_client.heard) == 0
        await sam.hang_up()
        stored = await phone.dropped()
        assert set(models.asked[requests:]) <= {None}
        assert phone.heard == captions
        assert (stored.end_reason, stored.call.status, outcomes(stored)) == (
            "transferred",
            "completed",
            [(SAM, "accepted")],
        )
        [transfer] = stored.call.transfers
        assert (transfer.ended_at - transfer.connected_at).total_seconds() > 260
        kept = await everything_stored(phone.database) + (tmp_path / "worker.out").read_text()
        assert "Okapi" not in kept
        assert "zebra" not in kept


async def test_a_streaming_recogniser_is_closed_on_hold_and_hears_the_person_and_then_the_caller_again(
    simulation,
):
    async with line_ringing(simulation.home, SAM) as phone, Counting() as deepgram:

        async def say(telephone, words):
            deepgram.transcripts.append(words)
            await telephone.microphone.play(SPEECH)
            await eventually(lambda: not deepgram.transcripts)

        await choose(phone, "deepgram", KEY, stt=deepgram.choice())
        phone.models.replies.extend([PUT_THROUGH, PUT_THROUGH])
        await phone.call()
        for answer, line in (("No.", SAID.will_not_connect), ("Yes.", SAID.go_ahead)):
            assert deepgram.open == 1
            await say(phone.telephone, "Sam, please.")
            await eventually(lambda: deepgram.open == 0)
            sam = await (await Person(phone).is_rung()).is_briefed()
            await say(sam.telephone, answer)
            await sam.hears(line)
            await phone.answered()
        await phone.telephone.microphone.play(SPEECH)

        assert (deepgram.open, len(deepgram.requests)) == (0, 4)
        assert outcomes(await phone.hang_up()) == [(SAM, "declined"), (SAM, "accepted")]
        assert len(deepgram.requests) == 4


async def test_each_person_is_tried_in_turn_a_machine_is_told_nothing_and_then_a_message_is_taken(simulation):
    screener, tape = "+12025550144", "+12025550155"
    people = (SAM, KIM, LEE, screener, tape, "sip:max@pbx.example.com")
    async with line_ringing(simulation.home, *people) as phone:
        await phone.call()
        await ask_for_sam(phone)
        await Person(phone).is_rung(FarEnd.BUSY, SAM)
        await Person(phone).is_rung(FarEnd.UNANSWERED, KIM)

        # A greeting with a pause in it, and a yes after the pause.
        lee = await Person(phone).is_rung(number=LEE)
        await lee.say("Hello?")
        await lee.hears(SAID.caller_waiting)
        await lee.say("Yes, this is Lee. Please leave a message after the tone.")
        await lee.dropped()

        robot = await Person(phone).is_rung(number=screener)
        await robot.say(
            "The person you are calling is using a screening service. Say your name and why you call."
        )
        await robot.hears(SAID.caller_waiting)
        await robot.say("Yes.")
        await robot.dropped()

        machine = await Person(phone).is_rung(number=tape)
        await machine.say("Hi.")
        await machine.telephone.microphone.play(hum(1000, 0.5))
        await machine.dropped()
        assert not any(NAME in line or REASON in line for line in phone.models.spoken)

        last = await (await Person(phone).is_rung()).is_briefed()
        await last.say("No, I am in a meeting.")
        await last.hears(SAID.will_not_connect)
        await last.dropped()
        await told(phone, ENGLISH.transfer_failed)
        await phone.say("Ask him to ring me.", Calls("take_message", {"message": "Ring Ann."}))
        await phone.say("Yes.")
        stored = await phone.hang_up()

    results = ("busy", "no_answer", "voicemail", "voicemail", "voicemail", "declined")
    assert outcomes(stored) == list(zip(people, results, strict=True))
    assert stored.call.messages == ["Ring Ann."]
    assert SAID.still_trying in phone.heard


@pytest.mark.parametrize(("consent", "kept"), [("ask", True), ("off", False)])
async def test_an_answer_is_read_back_passed_on_and_stored_only_with_consent(simulation, consent, kept):
    async with line_ringing(simulation.home, SAM, KIM, consent=consent) as phone:
        await phone.call()
        if kept:
            await phone.press("1")
        await ask_for_sam(phone)
        sam = await (await Person(phone).is_rung()).is_briefed()
        await sam.say("Tell her that I never want to see that gnu.")
        await sam.hears("I will tell them: I never want to see that gnu.")
        await sam.say("No.")
        await sam.hears(SAID.choices_by_key)
        await sam.telephone.press("3")
        await sam.hears(SAID.which_answer)
        await sam.say("I will ring back about the quokka.")
        await sam.hears("Is that right?")
        await sam.say("Yes.")
        await told(phone, SAID.anything_else)
        stored = await phone.hang_up()
        everything = await everything_stored(phone.database)

    assert phone.heard[-2] == ENGLISH.passing_on.format(wording="I will ring back about the quokka.")
    assert (outcomes(stored), stored.call.status) == ([(SAM, "replied")], "completed")
    assert ("quokka" in everything, "Okapi" in everything, "gnu" in everything) == (kept, kept, False)


async def test_a_caller_who_hangs_up_or_presses_a_key_stops_the_ringing_and_whoever_picked_up_is_told(
    simulation,
):
    async def while_it_rings():
        async with line_ringing(simulation.home, SAM, KIM) as phone:
            await phone.call()
            await ask_for_sam(phone)
            sam = Person(phone)
            ringing = asyncio.create_task(sam.is_rung(FarEnd.UNANSWERED))
            await eventually(sam.room_client.room.isconnected)
            stored = await phone.hang_up()
            await asyncio.wait_for(ringing, 1)
            assert (stored.end_reason, outcomes(stored)) == ("hung_up", [(SAM, "caller_left")])
            await settle_calls(phone.database)
            async with phone.scope() as scope:
                assert "nobody answered" in (await notices.recent(scope))[0].text

    async def during_the_briefing():
        async with line_ringing(simulation.home, SAM, KIM) as phone:
            await phone.call()
            await ask_for_sam(phone)
            sam = await (await Person(phone).is_rung()).is_briefed()
            stored = await phone.hang_up()
            await sam.dropped()
            assert phone.models.spoken[-1] == SAID.caller_left
            assert outcomes(stored) == [(SAM, "caller_left")]

    async def by_key():
        async with line_ringing(simulation.home, SAM, KIM) as phone:
            await phone.call()
            await ask_for_sam(phone)
            sam = await (await Person(phone).is_rung()).is_briefed()
            await phone.telephone.press("5")
            await told(phone, ENGLISH.transfer_failed)
            await sam.dropped()
            await phone.say("No, thanks.", "Goodbye.")
            assert phone.heard[-1] == "Goodbye."
            assert outcomes(stored := await phone.hang_up()) == [(SAM, "caller_stopped")]
            assert (stored.call.status, why_missed(stored.call)) == ("completed", None)

    await asyncio.gather(while_it_rings(), during_the_briefing(), by_key())


async def test_two_people_talk_through_a_hold_and_a_withdrawal_until_the_caller_hangs_up_or_time_is_up(
    simulation,
):
    simulation.configure(call_seconds=100, hold_seconds=10)

    async def connected(phone):
        await phone.call()
        await phone.press("1")
        await ask_for_sam(phone)
        return await (await Person(phone).is_rung()).accepts()

    async def caller_hangs_up():
        async with line_ringing(simulation.home, SAM, consent="ask") as phone:
            sam = await connected(phone)
            assert (await phone.latest()).turns
            await phone.telephone.press("*")
            await phone.telephone.hold(True)
            await asyncio.sleep(20)
            await phone.telephone.hold(False)
            await sam.telephone.microphone.play(hum(3000))
            stored = await phone.hang_up()
            await sam.dropped()
            assert seconds_of(3000, phone.room_client.heard) > 0.8
            assert (stored.end_reason, stored.consent.status, stored.turns) == (
                "transferred",
                "withdrawn",
                [],
            )

    async def time_is_up():
        async with line_ringing(simulation.home, SAM, consent="ask") as phone:
            sam = await connected(phone)
            stored = await phone.dropped()
            await sam.dropped()
            assert (stored.end_reason, outcomes(stored)) == ("time_limit", [(SAM, "accepted")])
            assert " ".join(phone.models.spoken).count(ENGLISH.goodbye) == 2
            assert stored.call.seconds == pytest.approx(100, abs=6)

    await asyncio.gather(caller_hangs_up(), time_is_up())


async def test_a_hold_that_the_network_signals_outlasts_silence_and_music_but_not_the_hold_limit(simulation):
    simulation.configure(hold_seconds=70)
    async with phone_of(simulation.home) as phone:
        await phone.call()
        await phone.telephone.hold(True)
        await asyncio.sleep(50)
        await phone.telephone.hold(False)
        await phone.say("I am back.", "Good.")
        await phone.telephone.hold(True)
        await asyncio.sleep(40)
        await phone.speak("La la la.")
        stored = await phone.dropped()

    assert (stored.end_reason, phone.heard[-1]) == ("hold_limit", "Good.")
    assert stored.call.seconds < 140


async def test_strangers_ring_no_blocked_foreign_or_unlimited_numbers_and_quiet_hours_do_not_apply(
    simulation, monkeypatch
):
    simulation.configure(daily_transfer_dials_per_caller=2, daily_transfer_dials=3, quiet_hours="00:00-23:59")
    london, rung = "+442079460123", []

    async def busy(_client, _database, _leg, target, _seconds):
        rung.append(target)
        return NotAnswered(EndReason.BUSY)

    # As on a line with a carrier.
    monkeypatch.setattr(warm_transfer, "dial", busy)
    monkeypatch.setattr(warm_transfer.WarmTransfers, "_way", lambda *_: Way.PHONE)
    async with phone_of(simulation.home, countries=[44]) as phone:
        await phone.lines.save(
            phone.line.number, Change({"transfer_lists": {"Sam": [london, KIM, ANN, SAM]}})
        )
        await phone.lines.save(phone.line.number, Change({"countries": []}))
        await phone.add_contact("Kim", KIM, blocked=True)
        await phone.call()
        for _ in range(4):
            await phone.say("Sam, please.", PUT_THROUGH)
        first = await phone.hang_up()
        await phone.call("anonymous")
        await phone.say("Sam, please.", PUT_THROUGH)
        second = await phone.hang_up()
        async with phone.scope() as scope:
            posted = [one.text for one in await notices.recent(scope) if one.kind == "call_limit"]

    assert rung == [SAM, SAM, ANN]
    assert [one.outcome for one in first.call.transfers] == [
        *(["refused"] * 3 + ["busy"]) * 2,
        *["refused"] * 4,
    ]
    problems = [one.problem for one in first.call.transfers]
    for problem, cause in zip(problems[-4:], ("+44", "blocked", "on this call", "PER_CALLER"), strict=True):
        assert cause in problem
    assert "Today's 3 dials" in second.call.transfers[-1].problem
    assert len(posted) == 2


async def test_a_german_line_briefs_in_german_names_the_contact_and_reads_a_german_yes(simulation):
    said = TRANSFER_PHRASES["de"]
    async with line_ringing(simulation.home, SAM, language="de", owner_name="Sam") as phone:
        await phone.add_contact("Anna Weber")
        await phone.call()
        await ask_for_sam(phone)
        sam = await Person(phone).is_rung()
        await sam.hears(said.caller_waiting)
        await sam.say("Wer ist es denn?")
        await sam.hears("Der Anruf zeigt die Nummer von Anna Weber.")
        await sam.hears(said.choices)
        await sam.say("Ja, gerne.")
        await sam.hears(said.go_ahead)
        assert phone.heard[-2:] == [said.please_hold, said.connected]
        assert LANGUAGES["de"].calling_for.format(agent="", owner="Sam")[-30:] in " ".join(
            phone.models.spoken
        )
        assert outcomes(await phone.hang_up()) == [(SAM, "accepted")]


async def test_a_simulated_call_plays_each_person_on_the_list(simulation):
    people = (SAM, KIM, LEE, "+12025550144", "+12025550155")
    targets, shown = (
        transfer_target.read(["busy", "unanswered", "voicemail", "declined", "reply: At five"]),
        [],
    )
    async with line_ringing(simulation.home, *people) as phone:
        await phone.call()
        livekit, room = addresses.running_livekit(phone.settings), phone.telephone.room_name
        async with transfer_target.playing(
            livekit, phone.database, phone.agent.account_id, room, targets, shown.append
        ):
            await phone.say("Sam, please.", PUT_THROUGH)
        stored = await phone.hang_up()

    assert [outcome for _, outcome in outcomes(stored)] == [
        "busy",
        "no_answer",
        "voicemail",
        "declined",
        "replied",
    ]
    assert ENGLISH.passing_on.format(wording="At five.") in phone.heard
    assert [line.split(":")[0] for line in shown if NAME in line] == [
        f"Agent, to {one}" for one in people[3:]
    ]


async def test_a_call_test_plays_the_people_and_the_console_and_reaches_neither(simulation, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "how-to" / "transfers.md").read_text()
    async with phone_of(simulation.home) as phone:
        phone.models.replies.append(Calls("transfer_call", {"to": "Sam"}))
        await passes(phone, written(tmp_path, re.search("```yaml\n(.*?)```", manual, re.S)[1]))
        async with phone.scope() as scope:
            rows = await scope.connection.fetch("SELECT way, outcome FROM call_transfers ORDER BY started_at")

    assert [tuple(row) for row in rows] == [("simulated", "no_answer"), ("simulated", "replied")]


async def test_neither_the_echo_of_the_briefing_nor_that_of_the_question_decides(simulation):
    async with line_ringing(simulation.home, SAM) as phone:
        await phone.call()
        await ask_for_sam(phone, Calls("transfer_call", {"to": "Sam", "name": "Yes", "reason": "Yes. " * 30}))
        sam = await Person(phone).is_rung()
        await sam.hears(SAID.caller_waiting)
        await sam.say("Yes.")
        await eventually(lambda: any("Their reason" in line for line in phone.models.spoken))
        await sam.say("Yes.")
        await sam.hears(SAID.choices)
        await sam.say("Say no or press 2.")
        await sam.dropped()
        assert outcomes(await phone.hang_up()) == [(SAM, "no_answer")]
