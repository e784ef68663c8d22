"""A reminder, from the owner's request to the ear of whoever answers."""

from datetime import UTC, datetime

import pytest

from knowledge import accounts, calls, schedules
from policy.timing import Timing
from tests.rig.models import Calls, sounding_seconds
from tests.rig.owner import Owner
from tests.rig.phone import ANN, phone_of
from tests.rig.runs import Work
from tests.rig.waiting import eventually
from voice_agent.language.phrases import ENGLISH
from voice_agent.tools import schedule_checks

WORDING = "Take the cake out."


@pytest.mark.slow
async def test_ring_me_tomorrow_at_nine_is_approved_once_and_heard_word_for_word(simulation):
    async with phone_of(simulation.home) as phone:
        async with phone.scope() as scope:
            account = await accounts.current(scope)
        await accounts.change(phone.database, account, phone_number=ANN)
        await phone.tools.allow("schedule_call")
        owner = Owner(phone.database, phone.settings, phone.agent, phone.models)
        phone.models.word_seconds = 0.05
        await owner.arrive()
        await owner.type("Ring me.", Calls("schedule_call", {"wording": WORDING, "at": "tomorrow at nine"}))
        await owner.type("Yes.", "Done.")
        asked = (await owner.hang_up()).turns[2].text
        await owner.aclose()
        work = Work(phone.database, phone.settings, phone.agent)

        async with work.runner():
            async with phone.scope() as scope:
                await scope.connection.execute("UPDATE schedules SET next_at = now()")
            chats = len(phone.models.chats)
            await phone.answer()
            await eventually(lambda: ENGLISH.have_a_moment in phone.heard)
            await phone.answered()
            await phone.speak("Yes, go on.")
            await eventually(lambda: ENGLISH.did_you_get_that in phone.heard)
            await phone.answered()
            heard, unasked = phone.heard, len(phone.models.chats) == chats
            await phone.say("Yes, thanks.", "Goodbye.")
            [run] = await work.runs()
            run = await work.over(run)
        await phone.hang_up()
        async with phone.scope() as scope:
            [call] = await calls.recent(scope)
        approvals = await phone.tools.approvals(pending_only=False)

    assert f"at 9 in the morning. Whoever answers will hear this: {WORDING}" in asked
    assert heard[2:] == [ENGLISH.passing_on.format(wording=WORDING), ENGLISH.did_you_get_that]
    assert sounding_seconds(phone.room_client.heard) > 0
    assert (unasked, len(approvals), call.number, run.status) == (True, 1, ANN, "succeeded")


@pytest.mark.parametrize("greeting", [None, "Hi, Sam here."])
async def test_voicemail_that_is_not_known_for_one_hears_none_of_the_words(simulation, greeting):
    async with phone_of(simulation.home) as phone:
        async with phone.scope() as scope:
            draft = schedules.Draft(brief=WORDING, timing=Timing("UTC", cron="0 12 * * *"))
            await schedule_checks.add(scope, phone.settings, phone.agent, draft, ANN, None, datetime.now(UTC))
            await scope.connection.execute("UPDATE schedules SET next_at = now()")
        work = Work(phone.database, phone.settings, phone.agent)
        async with work.runner():
            await phone.answer()
            if greeting:
                await phone.speak(greeting)
            await phone.dropped()
            [run] = await work.runs()
            run = await work.over(run)

    assert ([line for line in phone.heard if WORDING in line], run.status) == ([], "failed")
