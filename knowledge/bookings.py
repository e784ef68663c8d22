"""Booked appointments. `voice_agent.calendars.appointments` makes and changes them."""

import re
import secrets
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from knowledge import ids
from knowledge.database import Scope
from policy.errors import InvalidInputError, NotFoundError
from policy.hours import Period

REFERENCE_DIGITS = 6
Change = Literal["booked", "moved", "cancelled"]


class Status(StrEnum):
    # Its slot is held while the CalDAV server is asked. Nobody has been told of it.
    PENDING = "pending"
    CONFIRMED = "confirmed"
    CANCELLED = "cancelled"


class Booking(BaseModel, frozen=True):
    """A booked appointment."""

    id: UUID
    reference: str
    """Six digits, which the caller is told."""
    status: Status
    service: str
    start: datetime
    end: datetime
    time_zone: str
    buffer_before: int
    buffer_after: int
    name: str
    number: str | None
    fields: dict[str, Any] = {}
    """What the line's intake asked for."""
    calendar_id: UUID
    line_id: UUID
    line_number: str
    session_id: UUID | None
    """The call that made it."""
    revision: int = 0
    """How often it has been moved or cancelled."""
    changed_at: datetime
    is_test: bool = Field(False, exclude=True)
    event_url: str | None = Field(None, exclude=True)
    moving_to: datetime | None = Field(None, exclude=True)

    @property
    def local_start(self) -> datetime:
        return self.start.astimezone(ZoneInfo(self.time_zone))

    @property
    def in_a_line(self) -> str:
        parts = (self.service, f"{self.local_start:%a %d %b %Y %H:%M}", self.name)
        return f"{', '.join(filter(None, parts))} ({self.status}, reference {self.reference})"

    @property
    def period(self) -> Period:
        return Period(self.start, self.end)

    def at(self, start: datetime) -> Period:
        return Period(start := start.astimezone(UTC), start + (self.end - self.start))

    def taken(self) -> list[Period]:
        """With its buffers, and with where it is being moved to."""
        before, after = timedelta(minutes=self.buffer_before), timedelta(minutes=self.buffer_after)
        periods = [self.at(start) for start in (self.start, self.moving_to) if start]
        return [Period(start - before, end + after) for start, end in periods]


class BookingChange(BaseModel, frozen=True):
    """What a caller did to a booking."""

    change: Change
    at: datetime
    """When they did it."""
    start: datetime
    """When the appointment was to begin, after this change."""
    booking: Booking
    """As it is now."""


async def add(scope: Scope, booking: Booking, retention_days: int | None) -> Booking:
    row = booking.model_dump() | {"is_test": booking.is_test, "event_url": booking.event_url}
    if added := await scope.first(Booking, "bookings.add", row, retention_days):
        return added
    raise NotFoundError("The call has been erased, so nothing was booked.")


async def new_reference(scope: Scope) -> str:
    """Random, since knowing it is a caller's proof. It has no leading zero, which a recogniser may drop."""
    least = 10 ** (REFERENCE_DIGITS - 1)
    while True:
        reference = str(least + secrets.randbelow(9 * least))
        if not await scope.value("bookings.reference_is_taken", reference):
            return reference


async def live(scope: Scope, calendar_id: UUID, around: Period, test_id: UUID | None = None) -> list[Booking]:
    """All that may take time in this period, pending ones included. A test's session sees its own alone."""
    return await scope.all(Booking, "bookings.live", calendar_id, around.start, around.end, test_id)


async def get(scope: Scope, booking_id: UUID) -> Booking:
    if found := await scope.first(Booking, "bookings.get", booking_id):
        return found
    raise _missing()


async def find(scope: Scope, given: str) -> Booking:
    """By its reference, its id or the start of that."""
    if not re.fullmatch("[0-9a-f]{6,32}", digits := re.sub(r"[\s-]", "", given.lower())):
        raise _missing()
    found = await scope.all(Booking, "bookings.find", digits, *ids.starting_with(digits))
    if not found:
        raise _missing()
    if len(found) > 1 and found[0].reference != digits:
        raise InvalidInputError("Several bookings' ids begin so.", "Give the reference.")
    return found[0]


async def every(
    scope: Scope,
    *,
    after: datetime | None = None,
    before: datetime | None = None,
    cancelled: bool = False,
    number: str | None = None,
    calendar_id: UUID | None = None,
    line_id: UUID | None = None,
) -> list[Booking]:
    return await scope.all(Booking, "bookings.list", cancelled, after, before, number, calendar_id, line_id)


async def upcoming(scope: Scope, number: str | None) -> list[Booking]:
    return await every(scope, after=datetime.now(UTC), number=number) if number else []


async def of_number(scope: Scope, number: str) -> list[Booking]:
    return await every(scope, cancelled=True, number=number)


async def of_call(scope: Scope, session_id: UUID) -> list[Booking]:
    return await scope.all(Booking, "bookings.of_call", session_id)


async def upcoming_of_calls(scope: Scope, session_ids: Collection[UUID]) -> list[Booking]:
    return await scope.all(Booking, "bookings.upcoming_of_calls", list(session_ids))


async def same_request(scope: Scope, draft: Booking) -> Booking | None:
    """The one that an earlier try of this request left, pending or confirmed."""
    request = (draft.calendar_id, draft.service, draft.start, draft.session_id, draft.name, draft.number)
    return await scope.first(Booking, "bookings.same_request", *request)


async def hold(
    scope: Scope,
    booking_id: UUID,
    seconds: float,
    *,
    moving_to: datetime | None = None,
    event_url: str | None = None,
) -> None:
    await scope.run("bookings.hold", booking_id, moving_to, seconds, event_url)


async def confirm(scope: Scope, booking_id: UUID) -> Booking | None:
    """None unless it was pending."""
    return await scope.first(Booking, "bookings.confirm", booking_id)


async def finish_move(scope: Scope, booking_id: UUID, start: datetime) -> Booking | None:
    """None unless it was being moved to this time."""
    return await scope.first(Booking, "bookings.finish_move", booking_id, start)


async def overdue_moves(scope: Scope, calendar_id: UUID) -> list[Booking]:
    return await scope.all(Booking, "bookings.overdue_moves", calendar_id)


async def release(scope: Scope, booking_id: UUID) -> None:
    """Gives up a move whose hold has run out."""
    await scope.run("bookings.release", booking_id)


async def cancel(scope: Scope, booking_id: UUID, revision: int | None = None) -> Booking | None:
    """None unless it was confirmed, and still at the revision if one is given."""
    return await scope.first(Booking, "bookings.cancel", booking_id, revision)


async def rename(scope: Scope, booking_id: UUID, name: str) -> Booking:
    if renamed := await scope.first(Booking, "bookings.rename", booking_id, name):
        return renamed
    raise _missing()


async def set_event(scope: Scope, booking_id: UUID, event_url: str) -> bool:
    """False if it has been cancelled or erased."""
    return bool(await scope.value("bookings.set_event", booking_id, event_url))


async def follow_event(scope: Scope, booking: Booking, period: Period, event_url: str) -> None:
    """Not if the booking has changed since it was read."""
    await scope.run("bookings.follow", booking.id, booking.revision, *period, event_url)


async def past_of_events(scope: Scope, calendar_id: UUID, event_urls: Collection[str]) -> list[Booking]:
    return await scope.all(Booking, "bookings.over", calendar_id, list(event_urls))


async def drop_unconfirmed(scope: Scope) -> None:
    """For the operator."""
    await scope.run("bookings.drop_unconfirmed")


async def expire(scope: Scope) -> None:
    """For the operator."""
    await scope.run("bookings.expire")


async def erase_one(scope: Scope, booking_id: UUID) -> None:
    await scope.run("bookings.erase_one", booking_id)


async def erase(scope: Scope, *, session_id: UUID | None = None, number: str | None = None) -> int:
    """A trigger queues the deletion of their CalDAV events."""
    return len(await scope.records("bookings.erase", session_id, number))


def _missing() -> NotFoundError:
    return NotFoundError("This account has no such booking.", "`voice-agent booking list` shows them.")
