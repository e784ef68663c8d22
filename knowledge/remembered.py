"""Callers who agreed that a line may recognise them."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge.contacts import Contact
from knowledge.database import Scope
from policy import consent


class RememberedCaller(BaseModel, frozen=True):
    """Someone who agreed to be recognised, with the record of that."""

    id: UUID
    line_id: UUID
    line_number: str
    number: str
    name: str
    greet_by_name: bool
    """Whether they agreed that anyone who rings from their number hears the name."""
    has_pin: bool
    """Whether they chose one. A contact's PIN is the contact's."""
    session_id: UUID
    """The call on which they agreed. They are forgotten when it is erased."""
    wording: str
    method: consent.Method
    agreed_at: datetime
    pin_hash: bytes | None = Field(None, exclude=True, repr=False)


class OpenMessage(BaseModel, frozen=True):
    at: datetime
    text: str


async def page(
    scope: Scope,
    line_id: UUID | None = None,
    after: tuple[datetime, UUID] | None = None,
    limit: int | None = None,
) -> list[RememberedCaller]:
    """Newest first, after the one with this time and id."""
    return await scope.all(
        RememberedCaller, "remembered.list", line_id, None, *(after or (None, None)), limit
    )


async def at_number(scope: Scope, line_id: UUID, number: str | None) -> RememberedCaller | None:
    if number is None:
        return None
    return await scope.first(RememberedCaller, "remembered.list", line_id, number, None, None, 1)


async def has_refused(scope: Scope, line_id: UUID, number: str) -> bool:
    """Whether the last that this number said of it was no, or to be forgotten."""
    return bool(await scope.value("remembered.has_refused", line_id, number))


async def forget(
    scope: Scope, *, caller_id: UUID | None = None, number: str | None = None, line_id: UUID | None = None
) -> int:
    """Their name, their PIN and which calls were theirs. Their messages and bookings stay."""
    return len(await scope.records("remembered.forget", caller_id, number, line_id))


async def spend_pin_try(scope: Scope, caller: RememberedCaller, tries_a_day: int) -> bytes | None:
    """The hash to check against, if a try is left today."""
    pin_hash: bytes | None = await scope.value("remembered.spend_pin_try", caller.id, tries_a_day)
    return pin_hash


async def refund_pin_try(scope: Scope, caller: RememberedCaller) -> None:
    await scope.run("remembered.refund_pin_try", caller.id)


async def own_calls(scope: Scope, holder: RememberedCaller | Contact) -> frozenset[UUID]:
    """The calls that this one's PIN opens. The owner vouches for a contact's numbers, and for nobody else's."""
    if isinstance(holder, Contact):
        found = await scope.records("remembered.calls_of_contact", holder.id, holder.numbers)
    else:
        found = await scope.records("remembered.own_calls", holder.id)
    return frozenset(row["session_id"] for row in found)


async def open_messages(scope: Scope, session_ids: Collection[UUID], line_id: UUID) -> list[OpenMessage]:
    """The confirmed ones that the owner has not read, newest first."""
    return await scope.all(OpenMessage, "remembered.open_messages", list(session_ids), line_id)
