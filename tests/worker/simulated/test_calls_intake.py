"""A line's fields, asked for with a message."""

import asyncio

import pytest

from knowledge import calls, messages
from knowledge.model_choices import Stage
from policy.intake import declared
from tests.rig.models import Calls
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.worker.simulated.test_local_models import LocalServer, use
from voice_agent.language.intake_words import intake_words
from voice_agent.language.phrases import ENGLISH

pytestmark = pytest.mark.slow

WORDS = intake_words("en")
BOILER = "The boiler is leaking."


def asking(*fields, **options):
    return {"fields": [declared(field) | options for field in fields]}


async def leave(phone, message=BOILER, yes="Yes."):
    await phone.call()
    if phone.line.options.consent == "ask":
        await phone.press("1#")
    await phone.say("A message, please.", Calls("take_message", {"message": message}))
    await phone.say(yes)


async def delivered(phone):
    """Hangs up. Returns the confirmed answers, and the others."""
    call = (await phone.hang_up()).call
    async with phone.scope() as scope:
        [message], [shown] = await calls.messages(scope), await messages.of_call(scope, call.session_id)
    assert message.confirmed
    assert message.intake == shown.intake == call.for_programs().intake
    return tuple(
        {one.name: one.value for one in part} for part in (message.intake, message.unconfirmed_intake)
    )


async def test_without_consent_the_confirmed_fields_and_the_message_are_the_only_words_kept(simulation):
    async with phone_of(
        simulation.home, intake=asking("name", "birth_date", "cover:public|private")
    ) as phone:
        await leave(phone, f"This is Ann Lee. {BOILER}")
        assert phone.heard[-2:] == [WORDS.after_message, WORDS.questions["birth_date"]]
        await phone.say("Walrus.")
        assert "0 3 2 5 1 9 8 0" in phone.heard[-1]
        await phone.speak("The third of May.")
        await asyncio.sleep(1.5)
        await phone.say("Nineteen eighty.")
        await phone.say("Private, you narwhal.")
        assert "Name: Ann Lee. Date of birth: May 3, 1980. Cover: private." in phone.heard[-1]
        await phone.say("Yes.")

        assert phone.heard[-1] == ENGLISH.message_taken
        assert await delivered(phone) == (
            {"name": "Ann Lee", "birth_date": "1980-05-03", "cover": "private"},
            {},
        )
        stored = (await everything_stored(phone.database)).lower()
        assert ("walrus" in stored, "narwhal" in stored) == (False, False)
        async with phone.scope() as scope:
            assert "birth_date: 1980-05-03" in (await calls.messages(scope))[0].marked
            await calls.erase(scope, number=ANN)
        assert "1980-05-03" not in await everything_stored(phone.database)


async def test_a_goodbye_ends_the_questions_and_is_no_answer(simulation):
    async with phone_of(simulation.home, intake=asking("name", "reason", "address")) as phone:
        await leave(phone)
        await phone.say("Ann Lee.")
        await phone.say("Sorry, I have to go. Thank you very much, bye.")
        assert "Name: Ann Lee." in phone.heard[-1]
        await phone.say("Yes.")

        assert await delivered(phone) == ({"name": "Ann Lee", "reason": None, "address": None}, {})


async def test_one_field_is_corrected_and_the_others_stay(simulation):
    async def corrected(*turns):
        async with phone_of(simulation.home, intake=asking("name", "birth_date")) as phone:
            await leave(phone)
            for turn in ("Jon Smith.", "May 3rd, 1980.", *turns, "Yes."):
                await (phone.press if turn.endswith("#") else phone.say)(turn)
            return tuple((await delivered(phone))[0].values())

    assert await asyncio.gather(
        corrected("No, it's May 13th, 1980."),
        corrected("No, it's S M Y T H."),
        corrected("No, the name is wrong.", "John Smithers."),
        corrected("No.", "Hard to say.", "2#", "06041981#"),
    ) == [
        ("Jon Smith", "1980-05-13"),
        ("Jon Smyth", "1980-05-03"),
        ("John Smithers", "1980-05-03"),
        ("Jon Smith", "1981-06-04"),
    ]


async def test_a_caller_who_cannot_get_a_field_through_still_leaves_their_message(simulation):
    async def answered(*turns, **options):
        async with phone_of(simulation.home, intake=asking("birth_date", **options)) as phone:
            await leave(phone)
            for turn in turns:
                await phone.say(turn)
            assert phone.heard[-1] == ENGLISH.message_taken
            return await delivered(phone)

    outcomes = await asyncio.gather(
        answered("Last Tuesday.", "May 3rd, 2999.", "Bananas."),
        answered("Skip.", required=False),
        answered("Skip.", "I'd rather not say."),
        answered(asked_for="bookings"),
    )

    assert outcomes == [*[({"birth_date": None}, {})] * 3, ({}, {})]


async def test_fields_that_were_not_confirmed_are_kept_only_while_consent_stands(simulation):
    async def hung_up(name, consent, withdraws=False):
        async with phone_of(simulation.home, consent=consent, intake=asking("name", "birth_date")) as phone:
            await leave(phone)
            await phone.say(f"Ann {name}.")
            if withdraws:
                await phone.press("*")
            return await delivered(phone), name in await everything_stored(phone.database)

    assert await asyncio.gather(
        hung_up("Walrus", "ask"), hung_up("Narwhal", "off"), hung_up("Beluga", "ask", withdraws=True)
    ) == [(({}, {"name": "Ann Walrus"}), True), (({}, {}), False), (({}, {}), False)]


async def test_a_keyed_answer_is_no_try_at_a_pin(simulation):
    async with phone_of(simulation.home, intake=asking("birth_date", "phone")) as phone:
        await phone.add_contact(pin="481516")
        await leave(phone)
        for keys in ("050380#", "2025550123#", "1#"):
            await phone.press(keys)

        assert ENGLISH.pin_wrong not in phone.heard
        assert await delivered(phone) == ({"birth_date": "1980-05-03", "phone": "+12025550123"}, {})


async def test_the_questions_are_in_the_lines_language(simulation):
    async with phone_of(simulation.home, language="de", intake=asking("birth_date")) as phone:
        await leave(phone, "Die Heizung ist kaputt.", "Ja.")
        await phone.say("Am dritten Mai neunzehnhundertachtzig.")
        assert "Geburtsdatum: 3. Mai 1980." in phone.heard[-1]
        await phone.say("Ja, richtig.")
        assert await delivered(phone) == ({"birth_date": "1980-05-03"}, {})


async def test_the_trial_model_is_asked_nothing_from_the_message_to_being_remembered(simulation):
    options = {"intake": asking("name"), "returning": {"enabled": True}}
    async with phone_of(simulation.home, **options) as phone, LocalServer() as local:
        await use(local, Stage.LLM, simulation, phone)
        await phone.call()
        for turn in ("Please tell him the boiler is leaking.", "Yes.", "Ann Lee.", *["Yes."] * 3, "No."):
            await phone.say(turn)
        assert await delivered(phone) == ({"name": "Ann Lee"}, {})
        await phone.call()
        assert "Welcome back, Ann." in phone.heard
        assert not [chat for chat in local.chats if "Ann" in str(chat)]
