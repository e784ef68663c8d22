"""Where an account's owner is told of what happens: a mailbox, a telephone, a chat."""

from datetime import time
from enum import StrEnum
from typing import Annotated
from uuid import UUID

import asyncpg
from pydantic import BaseModel, Field, WithJsonSchema

from knowledge.database import Scope
from policy.errors import InvalidInputError, NotFoundError


class Service(StrEnum):
    EMAIL = "email"
    SMS = "sms"
    NTFY = "ntfy"
    TELEGRAM = "telegram"
    SLACK = "slack"


class EventKind(StrEnum):
    """What a destination can be told of."""

    MESSAGE = "message"
    BOOKING = "booking"
    MISSED_CALL = "missed_call"
    REMINDER = "reminder"
    COST = "cost"
    """The month's cost is near its cap, or past it. Also a failed daily backup."""
    NOTICE = "notice"
    """Every other notice."""


USUAL_EVENTS = tuple(kind for kind in EventKind if kind is not EventKind.NOTICE)


class Reach(StrEnum):
    """Which addresses a destination may lead to. That follows from who added it."""

    ANYWHERE = "anywhere"
    OWN_NETWORK = "own_network"
    HOME_NETWORK = "home_network"
    PUBLIC = "public"


class Subscription(BaseModel, frozen=True):
    name: str
    events: tuple[EventKind, ...]
    lines: tuple[UUID, ...]
    """Only what happens on these lines. Empty for all."""
    # In the account's zone. JSON Schema's own format for a time demands an offset.
    digest_at: Annotated[time, WithJsonSchema({"type": "string", "examples": ["18:00:00"]})] | None
    """When it gets the daily digest, in the account's time zone."""


class Destination(Subscription, frozen=True):
    """A destination, as `notify list` prints it."""

    id: UUID
    service: Service
    shown: str
    """Enough of its address to recognise it by."""
    problem: str | None
    """Why the latest attempt failed, if it did."""
    failed: int
    """How many notifications were given up on."""
    reach: Reach = Field(exclude=True)
    address: bytes = Field(exclude=True, repr=False)


async def add(
    scope: Scope, wanted: Subscription, service: Service, shown: str, address: bytes, reach: Reach
) -> Destination:
    choices = (wanted.events, wanted.lines, wanted.digest_at)
    try:
        added = await scope.value("destinations.add", wanted.name, service, shown, address, reach, *choices)
    except asyncpg.UniqueViolationError:
        raise _name_taken(wanted.name) from None
    return await find(scope, added)


async def change(scope: Scope, destination_id: UUID, wanted: Subscription) -> Destination:
    choices = (wanted.events, wanted.lines, wanted.digest_at)
    try:
        await scope.run("destinations.change", destination_id, wanted.name, *choices)
    except asyncpg.UniqueViolationError:
        raise _name_taken(wanted.name) from None
    return await find(scope, destination_id)


async def every(scope: Scope) -> list[Destination]:
    return await scope.all(Destination, "destinations.list")


async def find(scope: Scope, which: UUID | str) -> Destination:
    """By its id or its name."""
    for one in await every(scope):
        if str(which).strip().lower() in (str(one.id), one.name):
            return one
    raise NotFoundError("This account has no such destination.", "`voice-agent notify list` shows them.")


async def remove(scope: Scope, destination: Destination) -> None:
    """With whatever still waits for it."""
    await scope.run("destinations.remove", destination.id)


def _name_taken(name: str) -> InvalidInputError:
    return InvalidInputError(f"There is already a destination named {name}.", "Choose another name.")
