"""What a line does with a call by its number, and with one on which nobody is there."""

import asyncio
import contextlib
import json
import time

import pytest

from knowledge import notices
from knowledge.journal import wrap_up
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.transfers import SAID, SAM, Person, Tab, line_ringing, outcomes
from tests.rig.waiting import eventually
from voice_agent.client.telephone import FarEnd
from voice_agent.conversation.transfer_room import TAKE_OVER
from voice_agent.language.phrases import ENGLISH, GERMAN, LANGUAGES
from voice_agent.services import console_calls, screening

PITCH = "We have been trying to reach you about your extended warranty. Press 1 to speak to a specialist."
PITCHES = {
    "en": PITCH,
    "de": "Herzlichen Glückwunsch, Sie haben im Gewinnspiel gewonnen. Drücken Sie die Eins.",
}


async def noticed(phone):
    await wrap_up.settle_calls(phone.database)
    async with phone.scope() as scope:
        return [notice.kind for notice in await notices.recent(scope)]


async def until_said(phone, line):
    await eventually(lambda: line in phone.heard)
    await phone.answered()


async def test_a_refused_number_or_prefix_is_left_unanswered_and_makes_no_notice(simulation):
    async with phone_of(simulation.home, screening={"refused": [ANN, "+44*"]}) as phone:
        for caller in ("2025550143", "+442079460123"):
            await phone.ring(caller)
            call = (await phone.dropped()).call
            assert (call.end_reason, call.answered_at, phone.heard) == ("blocked", None, [])
        await phone.call("+12025550144")
        assert ENGLISH.how_can_i_help in phone.heard
        assert await noticed(phone) == []


@pytest.mark.parametrize("taken", [True, False])
async def test_a_contact_rings_the_owner_unasked_and_gets_the_agent_if_nobody_takes_the_call(
    simulation, taken
):
    async with line_ringing(simulation.home, SAM, consent="ask") as phone:
        await phone.add_contact()
        change = screening.RulesChange(add_straight_through=["Ann"])
        await screening.change(phone.database, phone.settings, phone.line, change, operator=True)
        await phone.ring()
        sam = await Person(phone).is_rung(FarEnd.ANSWERED if taken else FarEnd.BUSY)
        if taken:
            await sam.accepts()
            assert phone.heard[0] == SAID.please_hold
            assert not {SAID.who_is_calling, ENGLISH.consent_question} & set(phone.heard)
        else:
            await until_said(phone, ENGLISH.consent_question)
            await phone.press("1")
            await phone.say("Are you open?", "We are.")
            assert phone.heard[-1] == "We are."
        stored = await phone.hang_up()

        assert (stored.channel, outcomes(stored)) == ("phone", [(SAM, "accepted" if taken else "busy")])


async def test_a_withheld_number_is_refused_with_one_sentence(simulation):
    async with phone_of(
        simulation.home, language="de", consent="ask", screening={"withheld": "refuse"}
    ) as phone:
        await phone.ring("anonymous")
        call = (await phone.dropped()).call

        assert (call.end_reason, call.status, phone.heard) == (
            "withheld_number",
            "refused",
            [GERMAN.withheld_refused],
        )
        assert await noticed(phone) == []


async def test_a_withheld_number_can_leave_and_amend_a_message_and_never_reaches_the_model(simulation):
    async with phone_of(simulation.home, screening={"withheld": "message"}) as phone:
        await phone.call("anonymous")
        await phone.say("This is Bo. The parcel is next door.")
        assert phone.heard[-1] == ENGLISH.which_number
        await phone.press("2025550188#")
        await phone.say("Yes, and I am home after six.")
        await phone.speak("Yes.")
        call = (await phone.dropped()).call

        [message] = call.messages
        assert [part in message for part in ("parcel", "0188", "after")] == [True] * 3
        assert (call.end_reason, phone.models.chats, await noticed(phone)) == ("agent_ended", [], ["message"])


@pytest.mark.parametrize(("caller", "longest"), [(ANN, 35), ("anonymous", 60)])
async def test_a_silent_call_is_asked_and_then_ended_with_no_notice(simulation, caller, longest):
    async with phone_of(simulation.home, screening={"withheld": "message"}) as phone:
        began = time.monotonic()
        await phone.ring(caller)
        await eventually(lambda: phone.room_client.over, 90)
        call = (await phone.ended()).call

        assert time.monotonic() - began < longest
        assert phone.heard[-2] in (ENGLISH.cannot_hear_you, ENGLISH.message_only_again)
        assert (call.end_reason, phone.models.chats, await noticed(phone)) == ("silent_call", [], [])


@pytest.mark.parametrize("sign", ["words", "key", "hold", "a sound without words"])
async def test_someone_slow_stays_on_the_line_by_any_sign_of_life(simulation, sign):
    async with phone_of(simulation.home) as phone:
        await phone.call()
        await until_said(phone, ENGLISH.cannot_hear_you)
        await asyncio.sleep(6)
        if sign == "key":
            await phone.press("5", "Go on.")
        elif sign == "hold":
            await phone.telephone.hold(True)
            await asyncio.sleep(20)
            await phone.telephone.hold(False)
        elif sign == "words":
            await phone.say("Sorry, I am here.", "Go on.")
        else:
            await phone.speak("")
        await asyncio.sleep(12)
        await phone.say("Are you open?", "We are.")

        assert (phone.heard[-1], (await phone.hang_up()).end_reason) == ("We are.", "hung_up")


@pytest.mark.parametrize("exempt", ["contact", "line"])
async def test_neither_a_contact_nor_a_line_that_keeps_such_calls_is_checked(simulation, exempt):
    rules = {"end_silent_calls": False, "end_sales_calls": False} if exempt == "line" else {}
    async with phone_of(simulation.home, screening=rules) as phone:
        if exempt == "contact":
            await phone.add_contact()
        await phone.call()
        await asyncio.sleep(12)
        await phone.say(PITCH, "No, thanks.")

        assert phone.heard[1:] == [ENGLISH.how_can_i_help, "No, thanks."]


@pytest.mark.parametrize("language", PITCHES)
async def test_a_recorded_pitch_is_ended_without_the_model_a_notice_or_a_stored_word(simulation, language):
    phrases = LANGUAGES[language]
    async with phone_of(simulation.home, language=language) as phone:
        await phone.call()
        await phone.say(PITCHES[language])
        await phone.say("To be removed from our list, press 9.")
        call = (await phone.dropped()).call

        assert phone.heard[-2:] == [phrases.are_you_a_person, phrases.are_you_a_person_again]
        assert (call.end_reason, phone.models.chats, await noticed(phone)) == ("sales_call", [], [])
        assert not [
            word for word in ("warranty", "Gewinnspiel") if word in await everything_stored(phone.database)
        ]


async def test_a_pitch_over_the_greeting_is_noticed_and_hanging_up_first_changes_nothing(simulation):
    async with phone_of(simulation.home) as phone:
        await phone.ring()
        await eventually(lambda: phone.room_client.agent.get("lk.agent.state") == "speaking")
        await phone.speak(PITCH)
        await until_said(phone, ENGLISH.are_you_a_person)

        assert ((await phone.hang_up()).end_reason, phone.models.chats) == ("sales_call", [])


@pytest.mark.parametrize(
    "answer", ["Hello?", "What? I said, we have a special offer on solar panels.", "key", "late"]
)
async def test_a_person_who_sounds_like_a_pitch_passes_at_once_and_is_answered(simulation, answer):
    async with phone_of(simulation.home) as phone:
        await phone.call()
        await phone.say("I have been trying to reach you about the extended warranty on the van you sold me.")
        if answer == "late":
            await until_said(phone, ENGLISH.are_you_a_person_again)
        await (phone.press("5", "I see.") if answer == "key" else phone.say(answer, "I see."))
        await phone.say(PITCH, "Still here.")

        assert (phone.heard[-2:], phone.heard.count(ENGLISH.are_you_a_person)) == (
            ["I see.", "Still here."],
            1,
        )
        assert "the van you sold me" in json.dumps(phone.models.chats[0])
        assert (await phone.hang_up()).end_reason == "hung_up"


async def test_a_pharmacys_recording_reaches_the_agent(simulation):
    async with phone_of(simulation.home) as phone:
        await phone.call()
        await phone.say(
            "An automated call from Oak Pharmacy. Your refill is ready, 20 percent off. Press 1.", "Noted."
        )

        assert (phone.heard[-1], (await phone.hang_up()).end_reason) == ("Noted.", "hung_up")


@pytest.mark.parametrize(("caller", "words"), [("anonymous", ""), (ANN, PITCH)])
async def test_a_call_that_is_taken_over_while_it_is_screened_goes_on(simulation, caller, words):
    options = {"consent": "notice", "listen_in": True, "screening": {"withheld": "message"}}
    async with phone_of(simulation.home, **options) as phone, contextlib.aclosing(Tab()) as tab:
        await phone.call(caller)
        session_id = (await phone.latest()).session_id
        await tab.enter(
            await console_calls.listen(phone.database, phone.settings, phone.agent.account_id, session_id)
        )
        if words:
            await phone.speak(words)
        await until_said(phone, ENGLISH.are_you_a_person if words else ENGLISH.message_only_again)
        await tab.ask(TAKE_OVER)
        await asyncio.sleep(60)

        assert (phone.room_client.over, phone.heard[-1]) == (False, SAID.taken_over)
        assert (await phone.hang_up()).end_reason == "transferred"
