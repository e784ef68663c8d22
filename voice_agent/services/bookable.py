"""The owner's work on what can be booked on a line, and in which calendar."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel, ValidationError

from knowledge import calendars, text
from knowledge.database import Database
from knowledge.lines import Line
from policy import times
from policy.errors import InvalidInputError
from policy.hours import DAY_MINUTES
from policy.slots import Service
from voice_agent.runtime.settings import Settings
from voice_agent.services.line_options import save_options

_LIMITS = {
    "minutes": "A service lasts between 5 minutes and a day.",
    "buffer_before": "A buffer lasts up to a day.",
    "buffer_after": "A buffer lasts up to a day.",
    "notice_minutes": "The notice is up to 365 days.",
    "days_ahead": "Callers can book between 1 and 365 days ahead.",
    "step_minutes": "Starts are between 5 minutes and a day apart.",
}


class Bookable(BaseModel, frozen=True):
    line_id: UUID
    number: str
    calendar: str
    services: list[Service]
    remarks: list[str]


class ServiceChange(NamedTuple):
    """What is None stays as it is, or is the default for a new service."""

    minutes: int | None = None
    buffer_before: int | None = None
    buffer_after: int | None = None
    notice_minutes: int | None = None
    days_ahead: int | None = None
    step_minutes: int | None = None
    new_name: str | None = None


def minutes_in(given: str | None) -> int | None:
    """Of "45", "45m" or "1h30m"."""
    if given is None:
        return None
    if plain := re.fullmatch(r"([0-9]{1,7})|0+ ?[a-z]+", given.strip()):
        return int(plain[1] or 0)
    whole, seconds = divmod(int(times.duration(given).total_seconds()), 60)
    if seconds:
        raise InvalidInputError(
            f"{given[:40]!r} is not a whole number of minutes.", "Write it like 45m or 1h30m."
        )
    return whole


def shown(line: Line) -> Bookable:
    rules, weekly, remarks = line.options.booking, line.options.hours.weekly, []
    if rules.services and weekly is None:
        remarks.append(
            "Callers cannot book until the line has opening hours. Give them with `voice-agent hours set`."
        )
    return Bookable(
        line_id=line.id,
        number=line.number,
        calendar=rules.calendar,
        services=list(rules.services),
        remarks=remarks,
    )


async def put(
    database: Database,
    settings: Settings,
    line: Line,
    name: str,
    given: ServiceChange,
    *,
    operator: bool,
    replace: bool = True,
) -> Bookable:
    """Adds the service or changes it. Bookings keep the length and the buffers that they were made with."""
    rules = line.options.booking
    before = rules.find(name := text.name(name, "service"))
    name = (
        text.name(given.new_name, "service")
        if given.new_name is not None
        else before.name
        if before
        else name
    )
    if rules.find(name) not in (None, before) or (before and not replace):
        raise InvalidInputError(f"The line has a service {name!r} already.", "Choose another name.")
    changes = {field: value for field, value in given._asdict().items() if value is not None}
    try:
        service = Service.model_validate((before.model_dump() if before else {}) | changes | {"name": name})
    except ValidationError as error:
        raise InvalidInputError(
            _LIMITS[str(error.errors()[0]["loc"][0])], "Give a value within that."
        ) from None
    if service.notice_minutes > service.days_ahead * DAY_MINUTES:
        raise InvalidInputError(
            "The notice is longer than callers can book ahead.", "Shorten it, or allow more days."
        )
    services = [service if one == before else one for one in rules.services] + ([] if before else [service])
    return await _save(database, settings, line, services, rules.calendar, operator)


async def remove(
    database: Database, settings: Settings, line: Line, name: str, *, operator: bool
) -> Bookable:
    """Its bookings stay."""
    rules = line.options.booking
    gone = rules.service(text.name(name, "service"))
    return await _save(
        database, settings, line, [one for one in rules.services if one != gone], rules.calendar, operator
    )


async def use_calendar(
    database: Database, settings: Settings, line: Line, name: str, *, operator: bool
) -> Bookable:
    """For new bookings. Those that the line has stay in their calendar."""
    async with database.account(line.account_id) as scope:
        calendar = await calendars.find(scope, name)
    return await _save(database, settings, line, line.options.booking.services, calendar.name, operator)


async def _save(
    database: Database,
    settings: Settings,
    line: Line,
    services: Sequence[Service],
    calendar: str,
    operator: bool,
) -> Bookable:
    rules = line.options.booking.model_copy(update={"services": tuple(services), "calendar": calendar})
    return shown(
        await save_options(database, settings, line, {"booking": rules.model_dump()}, operator=operator)
    )
