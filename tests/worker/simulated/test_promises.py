"""Reminders and corrections, in spoken conversations."""

from datetime import UTC, datetime

from knowledge import agents, notices, schedules
from knowledge.model_choices import Stage
from policy.timing import Timing
from tests.rig.fixtures import owner_of
from tests.rig.models import Calls
from tests.rig.realtime import ScriptedRealtime
from tests.rig.waiting import eventually
from voice_agent.runs import scheduler

ASKED = "Remind me tomorrow at nine to call the bank."


def heard(owner):
    return " ".join(one.text for one in owner.room_client.said if one.role == "agent")


async def fall_due(owner):
    async with owner.scope() as scope:
        await scope.connection.execute("UPDATE schedules SET next_at = now() WHERE next_at IS NOT NULL")
    await scheduler.fire_due(owner.database, owner.settings)


async def test_reminders_are_said_behind_the_greeting_and_when_they_fall_due(owner):
    async def all_are_read():
        async with owner.scope() as scope:
            return not await schedules.reminders_waiting(scope)

    now = datetime.now(UTC)
    async with owner.scope() as scope:
        missed = schedules.Draft(brief="Water the fern.", timing=Timing("UTC", now), reminder=True)
        await schedules.add(scope, owner.agent.id, missed, now)
    await fall_due(owner)

    await owner.arrive()
    await eventually(all_are_read)
    reminder = Calls("set_reminder", {"text": "Call the bank.", "at": "tomorrow at nine"})
    await owner.say(ASKED, "I will remind you.", reminder, "At nine.")
    await eventually(lambda: "At nine." in heard(owner))
    await fall_due(owner)
    await eventually(all_are_read)
    stored = await owner.hang_up()

    said = [turn.text for turn in stored.turns if turn.role == "agent"]
    assert (said[1].rpartition(": ")[2], said[-1].rpartition(": ")[2]) == (
        "Water the fern.",
        "Call the bank.",
    )
    assert "I must correct" not in " ".join(said)
    async with owner.scope() as scope:
        assert [one.kind for one in await notices.recent(scope, include_read=True)].count("reminder") == 2


async def test_a_realtime_model_is_made_to_say_the_correction(simulation):
    async with ScriptedRealtime() as model, owner_of(simulation.home, model) as owner:
        async with owner.scope() as scope:
            await agents.choose_model(scope, owner.agent, Stage.REALTIME, model.choice())
        model.replies.append("Hello there.")
        await owner.arrive()

        await owner.say(ASKED, "I will remind you.", "No reminder has been set.")
        await eventually(lambda: "No reminder has been set." in heard(owner))
        await owner.hang_up()

    assert str(model.received).count("I must correct that: no reminder has been set.") == 1
