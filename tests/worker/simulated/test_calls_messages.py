"""Messages as callers really leave them: with additions, corrections and no yes at all."""

import asyncio
import json

import pytest

from knowledge import calls, notices
from knowledge.journal.wrap_up import settle_calls
from tests.rig.models import Calls
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.client.telephone import FarEnd
from voice_agent.language.phrases import ENGLISH

PLUMBER = "The plumber comes on Tuesday."


def take(message):
    return Calls("take_message", {"message": message})


async def read_back(phone, message=PLUMBER, caller=ANN):
    await phone.call(caller)
    if phone.line.options.consent == "ask":
        await phone.press("1#")
    await phone.say("Please take a message.", take(message))


async def left(phone):
    """Hangs up."""
    stored = await phone.hang_up()
    async with phone.scope() as scope:
        messages = [(one.text, one.confirmed) for one in await calls.messages(scope)]
    return messages, [turn.text for turn in stored.turns if turn.role == "user"]


@pytest.mark.slow
async def test_what_is_said_to_the_read_back_amends_the_message_and_reaches_the_model(simulation):
    async def added_and_the_model_does_nothing():
        async with phone_of(simulation.home, consent="ask") as phone:
            await read_back(phone)
            await phone.say("Yes, and my number is 555 0123", "Very well.")
            assert "555 0123" in json.dumps(phone.models.chats[-1])
            await phone.say("Yes, thank you very much.")
            [(text, confirmed)], said = await left(phone)
            assert (text.startswith(PLUMBER), text.endswith("5550123"), confirmed) == (True, True, True)
            assert said[-2:] == ["Yes, and my number is 555 0123", "Yes, thank you very much."]

    async def corrected_by_the_model():
        async with phone_of(simulation.home) as phone:
            await read_back(phone)
            await phone.say("No, sorry, it comes on Wednesday", take("The plumber comes on Wednesday."))
            await phone.say("Yes, perfect.")
            assert await left(phone) == ([("The plumber comes on Wednesday.", True)], [])

    async def a_question_gets_its_answer():
        async with phone_of(simulation.home) as phone:
            await read_back(phone)
            await phone.say("Yes, that's right. When do you open?", "At nine.")
            assert phone.heard[-2:] == [ENGLISH.message_taken, "At nine."]
            assert await left(phone) == ([(PLUMBER, True)], [])

    await asyncio.gather(
        added_and_the_model_does_nothing(), corrected_by_the_model(), a_question_gets_its_answer()
    )


@pytest.mark.slow
async def test_a_message_that_is_not_confirmed_is_marked_or_the_caller_is_told_that_nothing_is_saved(
    simulation,
):
    async def taken_back(consent):
        async with phone_of(simulation.home, consent=consent) as phone:
            await read_back(phone, f"The {consent}-word is walrus.")
            await phone.speak("Yes.")
            await phone.say("But the number is wrong.", "Which is it?")
            await phone.say("No.")
            told = phone.heard[-1]
            messages, _ = await left(phone)
            stored = await phone.latest()
            kept = f"{consent}-word" in await everything_stored(phone.database)
            return told, [confirmed for _, confirmed in messages], kept, stored.call.status

    async def erased_meanwhile():
        async with phone_of(simulation.home, consent="ask") as phone:
            await read_back(phone)
            async with phone.scope() as scope:
                await calls.erase(scope, number=ANN)
            await phone.say("Yes.")
            assert (phone.heard[-1], await left(phone)) == (ENGLISH.message_impossible, ([], []))

    *outcomes, _ = await asyncio.gather(taken_back("ask"), taken_back("off"), erased_meanwhile())

    assert outcomes == [
        (ENGLISH.message_unconfirmed, [False], True, "unresolved"),
        (ENGLISH.message_not_taken, [], False, "unresolved"),
    ]


@pytest.mark.slow
async def test_a_call_back_has_a_number_that_can_be_dictated_in_groups_and_corrected(simulation):
    async def withheld():
        async with phone_of(simulation.home) as phone:
            await read_back(phone, "Please call Ann back.", caller="anonymous")
            assert phone.heard[-1] == ENGLISH.which_number
            await phone.speak("Two oh two.")
            await asyncio.sleep(1.5)
            await phone.speak("Double five five.")
            await phone.say("Oh one two three.")
            await phone.say("No, the last digit is four.")
            await phone.say("Yes.")
            return (await left(phone))[0]

    async def shown():
        async with phone_of(simulation.home) as phone:
            await read_back(phone, "Please call Ann back.")
            assert "the number you are calling from" in phone.heard[-1]
            # They do not wait to be thanked.
            await phone.speak("Yes.")
            return (await left(phone))[0]

    assert await asyncio.gather(withheld(), shown()) == [
        [("Please call Ann back. Call back on 2025550124.", True)],
        [("Please call Ann back.", True)],
    ]


@pytest.mark.slow
async def test_nothing_that_a_caller_counts_on_is_lost_when_they_hang_up(simulation):
    async def emergency():
        async with phone_of(simulation.home, transfers=["desk=+12025550199"]) as phone:
            await phone.call(transfers=FarEnd.UNANSWERED)
            await phone.say("This is an emergency", Calls("transfer_call", {"to": "desk"}))
            status = (await phone.hang_up()).call.status

            async def told():
                await settle_calls(phone.database)
                async with phone.scope() as scope:
                    return [one.text for one in await notices.recent(scope) if one.kind == "unresolved_call"]

            assert (status, [ANN in text for text in await eventually(told)]) == ("unresolved", [True])

    async def thanks_and_leaves():
        async with phone_of(simulation.home) as phone:
            await read_back(phone)
            await phone.speak("Yes.")
            await phone.speak("Thanks, have a nice day.")
            assert (await left(phone))[0] == [(PLUMBER, True)]

    async def gives_one_up_and_leaves_another():
        async with phone_of(simulation.home, consent="ask") as phone:
            await read_back(phone)
            await phone.say("No.")
            await phone.say("Take another one.", take("The key is under the mat."))
            await phone.say("Yes.")
            assert sorted((await left(phone))[0]) == [("The key is under the mat.", True), (PLUMBER, False)]

    async def adds_before_answering():
        async with phone_of(simulation.home) as phone:
            await read_back(phone)
            await phone.say("And my number is 555 0123")
            await phone.say("Yes.", "Very well.")
            await phone.say("Yes.")
            [(text, _)], _ = await left(phone)
            assert (text.startswith(PLUMBER), "5550123" in text) == (True, True)

    await asyncio.gather(
        emergency(), thanks_and_leaves(), gives_one_up_and_leaves_another(), adds_before_answering()
    )
