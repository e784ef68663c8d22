"""Turns the schedules that are due into runs. Every runner does this, and any may die at any point."""

import logging

from knowledge import runs, schedules
from knowledge.database import Database, DatabaseAwayError
from policy import call_rules
from voice_agent.runtime.settings import Settings
from voice_agent.tools.schedule_checks import bounds

logger = logging.getLogger(__name__)


async def fire_due(database: Database, settings: Settings) -> None:
    async with database.operator() as scope:
        due = await schedules.due(scope)
        late = await schedules.late_calls(scope, settings.late_dial_seconds)
    # Such as a paused agent's, whose owner would otherwise learn of them only on resuming it.
    for account_id, run_id in late:
        async with database.account(account_id) as scope:
            await runs.give_up(scope, run_id, call_rules.too_late(settings.late_dial_seconds))
    for account_id, schedule_id in due:
        try:
            async with database.account(account_id) as scope:
                await schedules.fire(scope, schedule_id, bounds(settings))
        except DatabaseAwayError:
            raise
        except Exception:
            logger.exception("Schedule %s could not be fired", schedule_id)
            async with database.account(account_id) as scope:
                await schedules.pause_broken(scope, schedule_id)
