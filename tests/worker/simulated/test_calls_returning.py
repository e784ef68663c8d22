"""Remembering a caller, and what their number and their PIN each get."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from knowledge import remembered
from policy.channels import Channel
from policy.hours_text import weekly
from tests.rig.models import Calls
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from tests.worker.simulated.test_calls_bookings import salon, up_to_the_read_back
from voice_agent.calendars.appointments import Appointments
from voice_agent.language.phrases import ENGLISH
from voice_agent.language.returning_words import returning_words
from voice_agent.services.lines import Change

pytestmark = pytest.mark.slow

WORDS = returning_words("en")
ON = {"enabled": True}
PIN = "481516#"


async def leave(phone, message="The walrus results."):
    await phone.say("A message, please.", Calls("take_message", {"message": message}))
    await phone.say("Yes.")


async def agree(phone, pin=None):
    """A whole call, on which they leave a message and are remembered."""
    await phone.call()
    await leave(phone)
    for turn in ("Yes.", "Ann Lee.", "Yes.", "Yes." if pin else "No."):
        await phone.say(turn)
    for _ in range(2 if pin else 0):
        await phone.press(pin)
    return await phone.hang_up()


async def told_to_model(phone):
    await phone.say("What do you have for me?", "Let me see.")
    return json.dumps(phone.models.chats[-1])


async def names(phone):
    async with phone.scope() as scope:
        return [one.name for one in await remembered.page(scope)]


async def test_a_number_gets_a_first_name_and_only_the_pin_gets_messages_and_bookings(simulation):
    week = {"services": [{"name": "Narwhal check"}]}
    async with phone_of(simulation.home, returning=ON, booking=week) as phone:
        first = await agree(phone, PIN)
        assert phone.heard[-1] == WORDS.pin_chosen
        await book(phone, first.call.session_id)

        await phone.call()
        assert f"Welcome back, Ann. {WORDS.pin_hint}" in phone.heard
        await phone.press("481517#")
        before = await told_to_model(phone)
        assert (ENGLISH.pin_wrong in phone.heard, "walrus" in before) == (True, False)
        assert 'Narwhal check\\", \\"start' not in before
        await phone.press(PIN)
        assert "is waiting to be read. Your next booking is on" in phone.heard[-1]
        after = await told_to_model(phone)
        assert ("walrus" in after, 'Narwhal check\\", \\"start' in after, "48151" in after) == (
            True,
            True,
            False,
        )

        # Anyone can choose a PIN, so it must not open what the owner keeps for verified contacts.
        assert (await phone.hang_up()).channel == Channel.PHONE
        stored = await everything_stored(phone.database)
        assert ("481516" in stored, "Ann Lee" in stored, stored.count("walrus results")) == (False, False, 1)


async def book(phone, session_id):
    session = SimpleNamespace(id=session_id, is_test=False)
    line = (
        await phone.lines.save(phone.line.number, Change({"hours": {"weekly": weekly("Mon-Sun 9-17")}}))
    ).line
    appointments = Appointments(phone.database, phone.settings, line, "UTC", session)
    [service] = appointments.services
    start, *_ = await appointments.free_slots(service, datetime.now(UTC) + timedelta(days=2))
    await appointments.book(service, start, name="Ann", number=ANN)


async def test_someone_who_forges_the_number_and_chooses_a_pin_gets_nothing_from_before(simulation):
    async with phone_of(simulation.home, returning=ON) as phone:
        await agree(phone)
        await phone.call()
        await phone.say("I would like to choose a PIN.")
        await phone.press("123456#")
        assert phone.heard[-1].startswith(WORDS.weak_pin)
        for _ in range(2):
            await phone.press(PIN)
        await phone.hang_up()
        # The real caller, who does not know of that PIN.
        await phone.call()
        await leave(phone, "The beluga results.")
        await phone.say("I want to change my PIN.")
        assert phone.heard[-1] == WORDS.has_a_pin
        await phone.hang_up()

        await phone.call()
        await phone.press(PIN)

        assert WORDS.nothing_open in phone.heard[-1]
        told = await told_to_model(phone)
        assert ("messages_not_read_yet" in told, "walrus" in told, "beluga" in told) == (True, False, False)


async def test_the_question_is_asked_once_and_only_where_it_can_be_meant(simulation):
    async def asked(caller, calls=1, **options):
        async with phone_of(simulation.home, **options) as phone:
            times = 0
            for _ in range(calls):
                await phone.call(caller)
                if options.get("consent"):
                    await phone.say("Yes.")
                await leave(phone)
                if phone.heard[-1] == WORDS.may_i_remember:
                    times += 1
                    await phone.say("No, thanks.")
                await phone.hang_up()
            return times, await names(phone)

    assert await asyncio.gather(
        asked(ANN, 2, returning=ON, consent="ask"), asked("anonymous", returning=ON), asked(ANN)
    ) == [(1, []), (0, []), (0, [])]


async def test_a_caller_takes_it_back_even_after_the_line_has_stopped_asking(simulation):
    async with phone_of(simulation.home, returning=ON) as phone:
        await agree(phone)
        await phone.lines.save(phone.line.number, Change({"returning": {"enabled": False}}))
        await phone.call()
        assert "Ann" not in " ".join(phone.heard)
        await phone.say("Please forget me.")
        assert await names(phone) == ["Ann"]
        await phone.say("Yes, forget me.")
        assert phone.heard[-1] == WORDS.forgotten
        await phone.hang_up()
        assert await names(phone) == []


async def test_where_ringing_is_private_a_remembered_number_sounds_like_any_other(simulation):
    async with phone_of(simulation.home, returning=ON | {"greet_by_name": False}) as phone:
        await phone.call()
        await leave(phone)
        assert phone.heard[-1] == WORDS.may_i_remember_with_pin
        for turn in ("Yes.", "Ann.", "Yes."):
            await phone.say(turn)
        for _ in range(2):
            await phone.press(PIN)
        await phone.hang_up()
        # They agreed to no greeting, whatever the line does now.
        await phone.lines.save(phone.line.number, Change({"returning": ON}))
        heard = []
        for caller in ("+12025550199", ANN):
            await phone.call(caller)
            for _ in range(3):
                await phone.press("730941#")
            await phone.press(PIN)
            heard.append(phone.heard)
            await phone.hang_up()
        assert heard[0] == heard[1]
        assert heard[1][-1] == ENGLISH.pin_locked

        await phone.call()
        await phone.press(PIN)
        assert phone.heard[-1].startswith("Hello, Ann. Your message of")


async def test_a_contact_uses_the_pin_that_the_owner_gave_and_cannot_choose_another(simulation):
    async with phone_of(simulation.home, returning=ON) as phone:
        await phone.add_contact("Ann (late payer)", pin="7391")
        await phone.call()
        await leave(phone)
        for turn in ("Yes.", "Annie.", "Yes."):
            await phone.say(turn)
        assert phone.heard[-1] == WORDS.remembered
        await phone.hang_up()

        await phone.call()
        assert "late payer" not in " ".join(phone.heard)
        await phone.press("7391#")
        assert "walrus" in await told_to_model(phone)


async def test_forget_me_is_heard_while_the_agent_asks_about_the_written_record(simulation):
    async with phone_of(simulation.home, returning=ON) as phone:
        await agree(phone)
        await phone.lines.save(phone.line.number, Change({"consent": "ask"}))
        await phone.call()
        await phone.say("No. And please forget me.")
        await eventually(lambda: WORDS.shall_i_forget in phone.heard)
        await phone.press("1#")
        await phone.hang_up()
        assert await names(phone) == []


@pytest.mark.parametrize(
    ("turns", "kept"),
    [
        (("Yes.",), ["Tom"]),
        (("No.", "Ann Smith.", "Yes."), ["Ann"]),
        (("Yes, that is my son.", "Ann Smith.", "Yes."), ["Ann"]),
        ((), []),
    ],
)
async def test_a_bookings_name_is_remembered_only_if_the_caller_says_it_is_their_own(simulation, turns, kept):
    async with salon(simulation, returning=ON) as phone:
        await up_to_the_read_back(phone, name="Tom Smith")
        await phone.say("Yes.")
        await phone.say("Yes.")
        assert phone.heard[-1] == WORDS.is_name_yours.format(name="Tom")
        for turn in turns:
            await phone.say(turn)
        await phone.hang_up()

        assert await names(phone) == kept
