"""An account's calendars. Each is built in until it is connected to a CalDAV collection."""

import hashlib
import secrets
from datetime import datetime
from uuid import UUID

import asyncpg
from pydantic import BaseModel, Field

from knowledge import text
from knowledge.database import Database, Scope
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from policy.slots import MAIN_CALENDAR


class Calendar(BaseModel, frozen=True):
    id: UUID
    account_id: UUID = Field(exclude=True)
    name: str
    url: str | None
    """Of its CalDAV collection; null for a built-in calendar."""
    username: str | None
    password: bytes | None = Field(exclude=True, repr=False)
    # It was given through the API.
    public_only: bool = Field(exclude=True)
    # By the operator's own account, which named a server on its own network.
    own_network: bool = Field(exclude=True)
    checked_at: datetime | None
    problem: str | None
    """Why the CalDAV server could not be used at the last check."""
    has_feed: bool


def name_of(given: str) -> str:
    return text.name(given, "calendar").lower()


async def every(scope: Scope) -> list[Calendar]:
    return await scope.all(Calendar, "calendars.list")


async def add(scope: Scope, name: str) -> Calendar:
    if (name := name_of(name)) == MAIN_CALENDAR or not (added := await scope.value("calendars.add", name)):
        raise _taken(name)
    return await find(scope, added)


async def ensure(scope: Scope, name: str) -> Calendar:
    await scope.run("calendars.add", name := name_of(name))
    return next(one for one in await every(scope) if one.name == name)


async def find(scope: Scope, wanted: str | UUID) -> Calendar:
    """By its name or id. The main one is always there."""
    for one in await every(scope):
        if str(wanted).strip().lower() in (one.name, str(one.id)):
            return one
    if str(wanted).strip().lower() == MAIN_CALENDAR:
        return await ensure(scope, MAIN_CALENDAR)
    raise NotFoundError("This account has no such calendar.", "`voice-agent calendar list` shows them.")


async def rename(scope: Scope, calendar: Calendar, name: str) -> Calendar:
    """The lines that book in it follow."""
    if (name := name_of(name)) == calendar.name:
        return calendar
    if calendar.name == MAIN_CALENDAR:
        raise RefusedError("The main calendar keeps its name.", "Add another, with the name that you want.")
    if name in (MAIN_CALENDAR, *(one.name for one in await every(scope))):
        raise _taken(name)
    await scope.run("calendars.rename", calendar.id, name)
    return await find(scope, calendar.id)


async def lock(scope: Scope, calendar_id: UUID) -> None:
    """Nobody else takes a slot in it until the transaction ends."""
    await scope.run("calendars.lock", calendar_id)


async def connect(
    scope: Scope,
    calendar: Calendar,
    url: str,
    username: str,
    password: bytes,
    *,
    public_only: bool,
    own_network: bool = False,
) -> None:
    await lock(scope, calendar.id)
    await disconnect(scope, calendar.id)
    try:
        await scope.run("calendars.connect", calendar.id, url, username, password, public_only, own_network)
    except asyncpg.UniqueViolationError:
        raise InvalidInputError(
            "Another of your calendars is connected to that one.",
            "Let the lines share it, with `voice-agent calendar use`.",
        ) from None


async def disconnect(scope: Scope, calendar_id: UUID) -> None:
    await scope.run("calendars.disconnect", calendar_id)


async def remove(scope: Scope, calendar_id: UUID) -> None:
    await scope.run("calendars.remove", calendar_id)


async def take_due(scope: Scope, every_seconds: float) -> list[tuple[UUID, UUID]]:
    """For the operator. The account and id of each calendar to check, which no other runner then takes."""
    return [
        (account_id, calendar_id)
        for account_id, calendar_id in await scope.records("calendars.due", every_seconds)
    ]


async def mark_checked(scope: Scope, calendar_id: UUID, problem: str | None) -> None:
    await scope.run("calendars.checked", calendar_id, problem)


async def remove_feed(scope: Scope, calendar_id: UUID) -> None:
    await scope.run("calendars.remove_feed", calendar_id)


async def replace_feed(scope: Scope, calendar: Calendar) -> str:
    """The secret of its new address. It is not stored, and the earlier one stops working."""
    secret = secrets.token_urlsafe(32)
    await lock(scope, calendar.id)
    await remove_feed(scope, calendar.id)
    await scope.run("calendars.add_feed", calendar.id, _digest(secret))
    return secret


async def of_feed(database: Database, secret: str) -> Calendar:
    async with database.operator() as scope:
        found = await scope.records("calendars.of_feed", _digest(secret))
    if not found:
        raise NotFoundError("There is no calendar at this address.", "It may have been replaced.")
    async with database.account(found[0]["account_id"]) as scope:
        return await find(scope, found[0]["calendar_id"])


async def removals(scope: Scope, calendar: Calendar) -> list[str]:
    """The addresses of the events that its server has yet to delete."""
    return [url for (url,) in await scope.records("calendars.removals", calendar.id, calendar.url)]


async def add_removal(scope: Scope, calendar_id: UUID, event_url: str) -> None:
    await scope.run("calendars.add_removal", calendar_id, event_url)


async def mark_removed(scope: Scope, calendar_id: UUID, event_url: str) -> None:
    await scope.run("calendars.removed", calendar_id, event_url)


def _taken(name: str) -> InvalidInputError:
    return InvalidInputError(f"There is already a calendar named {name!r}.", "Choose another name.")


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
