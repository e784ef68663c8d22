"""What the runner does for calendars: following them, undoing what was never confirmed, and retention."""

import asyncio
import contextlib
from datetime import UTC, datetime
from uuid import UUID

from knowledge import bookings, calendars, notices
from knowledge.calendars import Calendar
from knowledge.database import Database
from policy.errors import NotFoundError
from voice_agent.calendars import remote
from voice_agent.calendars.caldav import CalendarAwayError
from voice_agent.runtime.settings import Settings

FOLLOW_SECONDS = 60
_AT_ONCE = 4


async def look(database: Database, settings: Settings) -> None:
    async with database.operator() as scope:
        await bookings.drop_unconfirmed(scope)
        await bookings.expire(scope)
    async with database.operator() as scope:
        due = await calendars.take_due(scope, FOLLOW_SECONDS)
    turns = asyncio.Semaphore(_AT_ONCE)

    async def one(account_id: UUID, calendar_id: UUID) -> None:
        async with turns:
            with contextlib.suppress(NotFoundError):
                async with database.account(account_id) as scope:
                    calendar = await calendars.find(scope, calendar_id)
                await check(database, settings, calendar)

    for result in await asyncio.gather(*(one(*row) for row in due), return_exceptions=True):
        if result:
            raise result


async def check(database: Database, settings: Settings, calendar: Calendar) -> str | None:
    """Brings a calendar and its server up to date with each other. Returns why not, which is also stored."""
    problem, now = None, datetime.now(UTC)
    try:
        async with remote.opened(database, settings, calendar) as server:
            if server:
                await server.catch_up(now)
    except CalendarAwayError as error:
        problem = str(error)
    async with database.account(calendar.account_id) as scope:
        await calendars.mark_checked(scope, calendar.id, problem)
        # One failure may be a restart of the server.
        if problem and calendar.problem:
            told = f"Nothing can be booked in the calendar {calendar.name}. {problem}"
            await notices.post(scope, "calendar", f"{calendar.id} {now:%F}", told)
    return problem


async def remove_erased(database: Database, settings: Settings, account_id: UUID) -> list[str]:
    """Deletes the events of erased bookings now, without a runner. Returns what there is to tell."""
    async with database.account(account_id) as scope:
        owing = [one for one in await calendars.every(scope) if await calendars.removals(scope, one)]
    remarks = []
    for calendar in owing:
        try:
            async with remote.opened(database, settings, calendar) as server:
                if server:
                    await server.remove_queued()
        except CalendarAwayError as error:
            remarks.append(
                f"{error.cause} The runner deletes the events in {calendar.name} as soon as it can."
            )
    return remarks
