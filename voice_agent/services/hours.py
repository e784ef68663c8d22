"""The owner's work on a line's opening hours."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import BaseModel

from knowledge import accounts, bookings, text
from knowledge.database import Database
from knowledge.lines import Line
from policy import hours_text, slots
from policy.errors import InvalidInputError, NotFoundError
from policy.hours import DatedHours, Hours, Timetable
from voice_agent.calendars import timetables
from voice_agent.runtime.settings import Settings
from voice_agent.services.line_options import save_options

_DAYS_SHOWN = 90


class Dated(BaseModel, frozen=True):
    dates: str
    """A day, or FIRST..LAST."""
    hours: str


class Holiday(BaseModel, frozen=True):
    day: date
    name: str


class HoursShown(BaseModel, frozen=True):
    """A line's hours, as `hours show` prints them."""

    line_id: UUID
    number: str
    weekly: str | None
    """Null for a line without hours, which is always open."""
    time_zone: str
    has_own_time_zone: bool
    holidays: str | None
    coming_holidays: list[Holiday]
    """Those that it is closed on, within 90 days."""
    exceptions: list[Dated]
    closed_greeting: str
    straight_through_when_closed: bool
    always_reachable: list[str]
    open: bool
    until: datetime | None
    """When it next closes or opens."""
    remarks: list[str]


class HoursChange(NamedTuple):
    """What is None stays as it is. An empty zone is the account's, and empty holidays are none."""

    weekly: str | None = None
    time_zone: str | None = None
    holidays: str | None = None
    # Hours or "closed", by a day or a range of days.
    add_exceptions: Mapping[str, str] = {}
    remove_exceptions: Sequence[str] = ()
    closed_greeting: str | None = None
    straight_through_when_closed: bool | None = None
    always_reachable: Sequence[str] | None = None


async def timetable_of(database: Database, line: Line, now: datetime) -> Timetable:
    async with database.account(line.account_id) as scope:
        zone = (await accounts.current(scope)).time_zone
    return await asyncio.to_thread(timetables.timetable_of, line.options.hours, zone, now)


async def shown(database: Database, line: Line, at: datetime | None = None) -> HoursShown:
    hours, now = line.options.hours, at or datetime.now(UTC)
    timetable = await timetable_of(database, line, now)
    today, state = now.astimezone(timetable.zone).date(), timetable.state(now)
    remarks = [
        f"The line has no transfer target {name!r} any more."
        for name in hours.always_reachable
        if name not in _targets(line)
    ]
    if hours.holidays and (regions := timetables.regions_of(hours.holidays)):
        remarks.append(
            f"Only national holidays count. Add your region for its own, as in {hours.holidays}-{regions[0]}."
        )
    return HoursShown(
        line_id=line.id,
        number=line.number,
        weekly=hours_text.written(hours.weekly) if hours.weekly else None,
        time_zone=timetable.zone.key,
        has_own_time_zone=hours.time_zone is not None,
        holidays=hours.holidays,
        coming_holidays=[
            Holiday(day=day, name=timetable.holidays[day])
            for day in timetable.unusual_days(today, _DAYS_SHOWN)
            if day in timetable.holidays and not timetable.spans_on(day)
        ],
        exceptions=[
            Dated(dates=_dates(one), hours=hours_text.written_spans(one.spans))
            for one in sorted(hours.exceptions, key=lambda one: one.first)
        ],
        closed_greeting=hours.closed_greeting,
        straight_through_when_closed=hours.straight_through_when_closed,
        always_reachable=list(hours.always_reachable),
        open=state.open,
        until=state.until,
        remarks=remarks,
    )


async def change(
    database: Database, settings: Settings, line: Line, given: HoursChange, *, operator: bool
) -> HoursShown:
    changed: dict[str, Any] = {"exceptions": _exceptions_after(line.options.hours, given)}
    if given.weekly is not None:
        changed["weekly"] = hours_text.weekly(given.weekly)
    elif line.options.hours.weekly is None:
        raise InvalidInputError(
            "The line has no weekly hours yet.", "Give them first, such as 'Mon-Fri 9am-5pm', or '24/7'."
        )
    if given.time_zone is not None:
        changed["time_zone"] = accounts.time_zone_named(given.time_zone) if given.time_zone.strip() else None
    if given.holidays is not None:
        changed["holidays"] = timetables.holiday_place(given.holidays) if given.holidays.strip() else None
    if given.closed_greeting is not None:
        changed["closed_greeting"] = text.bounded(given.closed_greeting, "closed greeting", 500)
    if given.straight_through_when_closed is not None:
        changed["straight_through_when_closed"] = given.straight_through_when_closed
    if given.always_reachable is not None:
        changed["always_reachable"] = tuple(
            {_target(line, name): None for name in given.always_reachable if name}
        )
    added = {hours_text.dates(dates) for dates in given.add_exceptions}
    replaced = [
        f"This replaces the exception for {_dates(one)}: {hours_text.written_spans(one.spans)}."
        for one in line.options.hours.exceptions
        if (one.first, one.last) in added and one not in changed["exceptions"]
    ]
    hours = line.options.hours.model_copy(update=changed)
    line = await save_options(database, settings, line, {"hours": hours.model_dump()}, operator=operator)
    result, now = await shown(database, line), datetime.now(UTC)
    result.remarks.extend(replaced)
    timetable = await timetable_of(database, line, now)
    async with database.account(line.account_id) as scope:
        ahead = await bookings.every(scope, after=now, line_id=line.id)
    if outside := [one.reference for one in ahead if not slots.is_within_hours(one.period, timetable)]:
        result.remarks.append(f"These bookings are outside the hours, and stay booked: {', '.join(outside)}.")
    return result


async def remove(database: Database, settings: Settings, line: Line, *, operator: bool) -> HoursShown:
    return await shown(
        database,
        await save_options(database, settings, line, {"hours": Hours().model_dump()}, operator=operator),
    )


def _exceptions_after(hours: Hours, given: HoursChange) -> tuple[DatedHours, ...]:
    """Those that are over are dropped."""
    # No zone is more than a day behind, and a span can last into the next day.
    long_ago = datetime.now(UTC).date() - timedelta(days=2)
    kept = {(one.first, one.last): one for one in hours.exceptions}
    for dates in given.remove_exceptions:
        if not kept.pop(hours_text.dates(dates), None):
            raise NotFoundError(
                "The line has no exception for just those days.", "`voice-agent hours show` lists them."
            )
    for dates, spans in given.add_exceptions.items():
        first, last = hours_text.dates(dates)
        if last < long_ago:
            raise InvalidInputError(f"{last} has passed.", "Check the year.")
        kept[first, last] = DatedHours(first=first, last=last, spans=hours_text.spans(spans))
    return tuple(one for one in kept.values() if one.last >= long_ago)


def _dates(one: DatedHours) -> str:
    return str(one.first) if one.first == one.last else f"{one.first}..{one.last}"


def _targets(line: Line) -> list[str]:
    return [*line.options.ordered_transfer_lists, *line.options.transfers]


def _target(line: Line, given: str) -> str:
    for name in (names := _targets(line)):
        if name.casefold() == given.strip().casefold():
            return name
    raise NotFoundError(
        f"The line has no transfer target {given[:80]!r}.",
        f"Choose from: {', '.join(names)}." if names else "Give it one first.",
    )
