"""What a line's opening hours do to a call."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from policy import hours_text
from policy.hours import DatedHours, Hours
from tests.rig.models import Calls
from tests.rig.phone import phone_of
from tests.rig.transfers import KIM, PUT_THROUGH, SAID, SAM, Person, ask_for_sam, line_ringing, outcomes
from tests.rig.waiting import eventually
from voice_agent.client.telephone import FarEnd
from voice_agent.language import opening_hours
from voice_agent.language.phrases import ENGLISH
from voice_agent.services import screening

WORDS = opening_hours.words_of("en")
CLOSED = "We are closed at the moment, and open again on "


def closed(**more):
    today = datetime.now(ZoneInfo("Europe/Berlin")).date()
    away = DatedHours(first=today, last=today + timedelta(days=2))
    return Hours(weekly=hours_text.weekly("daily 9-17"), exceptions=(away,), **more).model_dump()


async def test_while_closed_the_greeting_and_the_prompt_say_when_it_opens_and_nobody_is_put_through(
    simulation,
):
    hours = closed(closed_greeting="This is Okapi Dental's AI assistant.")
    async with line_ringing(simulation.home, SAM, transfers=[f"Kim={KIM}"], hours=hours) as phone:
        await phone.call()
        assert f"This is Okapi Dental's AI assistant. {CLOSED}" in " ".join(phone.heard)

        for call in (PUT_THROUGH, Calls("transfer_call", {"to": "Kim"})):
            await phone.say("Put me through, please.", call)
            assert " ".join(phone.heard).endswith(WORDS.no_transfer)
        stored = await phone.hang_up()

        assert (outcomes(stored), stored.call.end_reason) == ([], "hung_up")
        assert all(part in str(phone.models.chats[0]) for part in ("every day from 9 AM to 5 PM", CLOSED))


@pytest.mark.parametrize("is_open", [True, False])
async def test_a_caller_is_put_through_while_it_is_open_and_to_a_target_that_is_always_reachable(
    simulation, is_open
):
    hours = {"weekly": hours_text.weekly("24/7")} if is_open else closed(always_reachable=("Sam",))
    async with line_ringing(simulation.home, SAM, hours=hours) as phone:
        await phone.call()
        assert (CLOSED in " ".join(phone.heard)) != is_open
        await ask_for_sam(phone)
        await (await Person(phone).is_rung()).accepts()

        assert outcomes(await phone.hang_up()) == [(SAM, "accepted")]


@pytest.mark.parametrize("allowed", [True, False])
async def test_a_contact_goes_straight_through_while_closed_only_if_the_owner_says_so(simulation, allowed):
    async with line_ringing(
        simulation.home, SAM, hours=closed(straight_through_when_closed=allowed)
    ) as phone:
        await phone.add_contact()
        change = screening.RulesChange(add_straight_through=["Ann"])
        await screening.change(phone.database, phone.settings, phone.line, change, operator=True)
        await phone.ring()
        if allowed:
            await Person(phone).is_rung(FarEnd.BUSY)
        await eventually(lambda: ENGLISH.how_can_i_help in phone.heard, 120)

        assert (SAID.please_hold in phone.heard, len(outcomes(await phone.hang_up()))) == (allowed, allowed)


async def test_under_the_trial_model_code_tells_the_hours_and_takes_the_message_that_was_offered(
    simulation, monkeypatch
):
    monkeypatch.setattr("voice_agent.conversation.checked_reply.is_trial", lambda _: True)
    async with phone_of(simulation.home, transfers=[f"Kim={KIM}"], hours=closed()) as phone:
        await phone.call()
        await phone.say("When are you open?")
        assert "Our opening hours are every day from 9 AM to 5 PM." in " ".join(phone.heard)
        await phone.say("Can I speak to Kim?")
        await phone.say("Yes.")

        assert (" ".join(phone.heard).endswith(ENGLISH.which_message), phone.models.chats) == (True, [])
