"""Calls out on a local line, with a telephone at the far end."""

import asyncio
import json

import numpy as np
import pytest

from knowledge import calls, memories
from knowledge.journal.call_entries import ConfirmedMessage
from telephony import outbound
from tests.rig.models import Calls, sounding_seconds
from tests.rig.owner import SAMPLE_RATE, SPEECH, Owner
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.cli.call import call_rows
from voice_agent.client.telephone import FarEnd
from voice_agent.conversation.sip_api import sip_api
from voice_agent.language.phrases import ENGLISH

INTRODUCTION = "Hello, this is an AI assistant."


@pytest.mark.slow
async def test_c1_c2_each_ending_has_one_status_and_nothing_starts_before_the_answer(simulation):
    async def ending(does):
        async with phone_of(simulation.home) as phone:
            await phone.place()
            await phone.answer(does)
            stored = await phone.dropped()
            return stored.call.status, stored.end_reason, phone.models.spoken

    async def long_ring():
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.place()
            await phone.answer(ring=15)
            assert (phone.models.spoken, sounding_seconds(phone.room_client.heard)) == ([], 0)
            await phone.say("Yes?")
            assert phone.heard == [INTRODUCTION, ENGLISH.consent_question]
            await phone.say("Sure.", "I would like a table.")
            stored = await phone.hang_up()
            assert (stored.consent.status, stored.turns[-1].text) == ("granted", "I would like a table.")

    ringing = asyncio.gather(long_ring(), ending(FarEnd.UNANSWERED))
    await asyncio.sleep(4)
    endings = [
        await ending(FarEnd.BUSY),
        await ending(FarEnd.DECLINED),
        (await ringing)[1],
    ]

    assert endings == [
        ("busy", "busy", []),
        ("declined", "declined", []),
        ("no_answer", "no_answer", []),
    ]


@pytest.mark.slow
async def test_someone_whose_line_was_busy_is_not_shown_as_having_declined_consent(simulation):
    async with phone_of(simulation.home, consent="ask") as phone:
        await phone.place()
        await phone.answer(FarEnd.BUSY)

        assert dict(call_rows((await phone.dropped()).call))["Consent"] == "not given"


@pytest.mark.slow
async def test_c3_a_machine_gets_at_most_one_message_with_nothing_private_and_gives_no_consent(simulation):
    async def machine(*stretches):
        async with phone_of(simulation.home, consent="notice") as phone:
            await phone.place(objective="Ask about the biopsy.")
            await phone.answer()
            for stretch in stretches:
                await phone.speak(stretch)
                await asyncio.sleep(1.5)
            stored = await phone.dropped()
            assert (stored.consent.status, stored.turns, phone.models.chats) == ("declined", [], [])
            return stored.end_reason, sum("Please call back" in line for line in phone.heard)

    async def screener():
        async with phone_of(simulation.home) as phone:
            await phone.place(objective="Ask about the biopsy.")
            await phone.answer()
            await phone.speak("Please say your name and why you are calling.")
            await eventually(lambda: phone.heard)
            await phone.answered()
            assert (phone.heard, phone.models.chats) == ([INTRODUCTION], [])
            await phone.say("Hello, Ann speaking.")
            await phone.say("I do.", "It is about the biopsy.")
            assert phone.heard[-2:] == [ENGLISH.have_a_moment, "It is about the biopsy."]

    *endings, _ = await asyncio.gather(
        machine("Hi, this is Ann.", "I can't take your call. Leave a message after the tone."),
        machine("The mailbox is full."),
        screener(),
    )

    assert endings == [("voicemail", 1), ("mailbox_full", 0)]


@pytest.mark.slow
async def test_p3_the_owner_approves_a_call_that_knows_only_its_brief_and_hears_the_result(simulation):
    async with phone_of(simulation.home) as phone:
        await phone.add_contact()
        await phone.tools.allow("place_call")
        async with phone.scope() as scope:
            await memories.add(scope, phone.agent, "My table money is hidden in the piano.")
            earlier, _ = await calls.begin(scope, phone.line, calls.Direction.INBOUND, ANN)
            await ConfirmedMessage(text="The narwhal is ready.").write(scope, earlier.id)
        owner = Owner(phone.database, phone.settings, phone.agent, phone.models)
        asked = {
            "to": "ann",
            "objective": "Book a table.",
            "facts": ["Two people.", "At 7 pm."],
            "result_fields": ["Is it booked?:yes_no", "day:date", "time:time"],
        }

        await owner.arrive()
        await owner.type("Any messages?", Calls("read_messages"), "One.")
        assert "narwhal" in phone.models.tool_results()[0]
        await owner.type("Ring Ann.", Calls("place_call", asked))
        await owner.type("Yes.", "Dialling.")
        owners_chats = len(phone.models.chats)
        await phone.answer()
        await phone.answered()
        await phone.say("Yes, go on.", Calls("press_keys", {"keys": "2#"}))
        await phone.say("Please hold.")
        report = Calls("report_result", {"Is_it_booked": True, "time": "8:15 pm, Axolotl corner."})
        await phone.say("Not at seven, but I can do 8:15.", Calls("place_call", asked), report, "Thank you.")
        keys = phone.telephone.keys
        call = (await phone.hang_up()).call
        await eventually(lambda: "is over" in owner.room_client.said[-1].text)
        await owner.answered()
        stored = await owner.hang_up()
        await owner.aclose()
        everything = await everything_stored(phone.database)

    assert stored.turns[0].text.endswith("You have a new message.")
    assert stored.tool_events[0].result is None
    assert all(
        part in stored.turns[4].text
        for part in ("+1, 2 0 2, 5 5 5, 0 1 4 3", "Book a table.", "Two people.", "day:date")
    )
    told = json.dumps(phone.models.chats[owners_chats:])
    assert [word in told for word in ("Two people.", "piano", "narwhal", "Please hold")] == [
        True,
        False,
        False,
        False,
    ]
    assert (keys, call.tools) == ("2#", ["press_keys", "report_result"])
    assert (call.result, "Axolotl" in everything) == (
        {"Is it booked?": True, "day": "unknown", "time": "20:15"},
        False,
    )
    assert (
        stored.turns[-1].text
        == "The call to Ann is over: completed. Is it booked?: yes; day: unknown; time: 20:15."
    )


@pytest.mark.slow
async def test_a_beep_or_a_monologue_gives_a_machine_away_and_a_person_taken_for_one_is_talked_to(simulation):
    beep = (8000 * np.sin(2 * np.pi * 1000 * np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE)).astype(np.int16)

    async def machine(words, sound, then=None):
        async with phone_of(simulation.home, consent="notice") as phone:
            await phone.place()
            await phone.answer()
            await phone.speak(words, sound)
            if then is not None:
                await phone.telephone.microphone.play(then)
            stored = await phone.dropped()
            return stored.end_reason, stored.consent.status, "Please call back" in phone.heard[-1]

    async def person(hello):
        async with phone_of(simulation.home, consent="ask") as phone:
            await phone.place()
            await phone.answer()
            await phone.speak("Please leave a message after the tone.")
            await eventually(lambda: any("call back" in line for line in phone.models.spoken))
            await asyncio.sleep(1)
            await phone.say(hello)
            await phone.say("Yes.", "I would like a table.")
            stored = await phone.hang_up()
            return stored.end_reason, stored.consent.status, phone.heard[-1]

    assert await asyncio.gather(
        machine("Yo, it's Sam.", SPEECH, beep),
        machine("Hello, this is Sam.", np.tile(SPEECH, 12)),
        person("Hello? I'm here, I just picked up."),
        person("Okay, thanks."),
    ) == [*[("voicemail", "declined", True)] * 2, *[("hung_up", "granted", "I would like a table.")] * 2]


@pytest.mark.parametrize(("answered", "status"), [(False, "cancelled"), (True, "completed")])
async def test_a_call_that_the_owner_ends_is_cancelled_only_if_it_still_rang(simulation, answered, status):
    async with phone_of(simulation.home) as phone:
        call = await phone.place()
        if answered:
            await phone.answer()

        async def has_got_that_far():
            now = (await phone.latest()).call
            return now.answered_at if answered else now.dialled_at

        async def ended():
            return (now := (await phone.latest()).call).end_reason and now

        await eventually(has_got_that_far)
        async with sip_api(phone.database, phone.settings) as sip_client:
            await outbound.end(sip_client, phone.database, phone.agent.account_id, call)

        over = await eventually(ended)
        assert (over.status, over.problem) == (status, None)
