"""Events on their way to the owner's destinations, and confirmations on their way to callers.

A delivery names what it is about and holds none of its words, so what is erased before it is sent is not sent.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import jobs
from knowledge.database import Scope
from knowledge.destinations import EventKind

# A caller may take a yes back, or add to it, in the next breath.
_GRACE = timedelta(seconds=3)
_NOT_SENT_AGAIN = (
    "It was waiting when a backup was made, and may have been sent since. "
    "Send it with `voice-agent notify retry`."
)


class Event(StrEnum):
    MESSAGE = "message"
    UNCONFIRMED_MESSAGE = "unconfirmed_message"
    BOOKING_MADE = "booking_made"
    BOOKING_MOVED = "booking_moved"
    BOOKING_CANCELLED = "booking_cancelled"
    MISSED_CALL = "missed_call"
    URGENT = "urgent"
    STILL_URGENT = "still_urgent"
    REMINDER = "reminder"
    COST = "cost"
    NOTICE = "notice"
    REPORT = "report"
    DIGEST = "digest"
    TEST = "test"


BOOKING_EVENTS = (Event.BOOKING_MADE, Event.BOOKING_MOVED, Event.BOOKING_CANCELLED)
_KINDS = {Event.UNCONFIRMED_MESSAGE: EventKind.MESSAGE, **dict.fromkeys(BOOKING_EVENTS, EventKind.BOOKING)}


class DeliveryStatus(StrEnum):
    WAITING = "waiting"
    """For its first attempt, or for another."""
    SENDING = "sending"
    SENT = "sent"
    """The service accepted it."""
    FAILED = "failed"
    """It is not tried again unless you ask."""
    DROPPED = "dropped"
    """By the time it was due, there was nothing to tell."""


class Delivery(BaseModel, frozen=True):
    """One notification, as `notify log` prints it."""

    id: UUID
    destination_id: UUID | None
    destination: str | None
    """Its name. Null for an SMS to a caller."""
    event: Event
    session_id: UUID | None
    status: DeliveryStatus
    attempts: int
    problem: str | None
    created_at: datetime
    subject: str = Field(exclude=True)
    language: str | None = Field(exclude=True)


class SentToCallers(BaseModel, frozen=True):
    to_number: int
    from_line: int


async def announce(
    scope: Scope,
    event: Event,
    subject: str,
    *,
    session_id: UUID | None = None,
    line_id: UUID | None = None,
    occasion: str = "",
    kind: EventKind | None = None,
) -> None:
    """In the transaction that stores the subject. Announcing it again does nothing.

    `kind` is for destinations other than those that asked for this event.
    """
    delay = _GRACE if event is Event.MESSAGE else timedelta()
    about = (event, kind or _KINDS.get(event) or event, subject, occasion, session_id, line_id)
    for (delivery_id,) in await scope.records("deliveries.announce", *about, delay):
        await enqueue(scope, delivery_id, delay)


async def sent_to_callers(scope: Scope, number: str, line_id: UUID) -> SentToCallers:
    """It holds a lock until the transaction ends, so that two calls cannot both have the last one."""
    await scope.run("deliveries.lock_callers")
    return await scope.one(SentToCallers, "deliveries.to_callers", number, line_id)


async def confirm_to_caller(
    scope: Scope, session_id: UUID, event: Event, subject: str, language: str
) -> None:
    """It takes no number: the one that the call came from is read when it is sent."""
    if added := await scope.value("deliveries.add_for_caller", session_id, event, subject, language, _GRACE):
        await enqueue(scope, added, _GRACE)


async def enqueue(scope: Scope, delivery_id: UUID, after: timedelta | None = None) -> None:
    account_id = await scope.value("deliveries.account")
    job = jobs.Job(kind=jobs.Kind.NOTIFY, account_id=account_id, delivery_id=delivery_id)
    await jobs.enqueue(scope, job, after=after)


async def recent(
    scope: Scope,
    *,
    session_id: UUID | None = None,
    troubled: bool = False,
    before: tuple[datetime, UUID] | None = None,
    limit: int = 50,
) -> list[Delivery]:
    """Newest first. The troubled ones have failed, or are being tried again."""
    return await scope.all(
        Delivery, "deliveries.list", None, session_id, troubled, *(before or (None, None)), limit
    )


async def get(scope: Scope, delivery_id: UUID) -> Delivery | None:
    """None once its destination or its call is deleted."""
    return await scope.first(Delivery, "deliveries.list", delivery_id, None, False, None, None, 1)


async def add_test(scope: Scope, destination_id: UUID) -> UUID:
    added: UUID = await scope.value("deliveries.add_test", destination_id)
    return added


async def hold(scope: Scope, delivery_id: UUID) -> timedelta | None:
    """Locks it until the transaction ends. Returns how long until it is due, or None if it is not to be sent."""
    wait: timedelta | None = await scope.value("deliveries.hold", delivery_id)
    return wait


async def begin_attempt(scope: Scope, delivery_id: UUID, lease: timedelta) -> None:
    await scope.run("deliveries.begin", delivery_id, lease)


async def settle(
    scope: Scope, delivery_id: UUID, status: DeliveryStatus, problem: str | None, due_in: timedelta
) -> None:
    await scope.run("deliveries.settle", delivery_id, status, problem, due_in)


async def sent_in_a_day(scope: Scope, destination_id: UUID) -> int:
    return int(await scope.value("deliveries.sent_in_a_day", destination_id))


async def message_texts(scope: Scope, session_id: UUID, subject: str) -> list[str]:
    """Of the message that a delivery is about. Empty if that is gone."""
    return [row["text"] for row in await scope.records("deliveries.message", session_id, subject)]


async def calls_for_digest(
    scope: Scope, since: datetime, until: datetime, line_ids: Sequence[UUID]
) -> list[UUID]:
    """The inbound calls that ended in this time. No lines means all."""
    return [
        session_id
        for (session_id,) in await scope.records("deliveries.calls_between", since, until, line_ids)
    ]


async def retry(scope: Scope, destination_id: UUID | None = None) -> int:
    """All that have failed or wait for another attempt, at once."""
    again = await scope.records("deliveries.retry", destination_id)
    for (delivery_id,) in again:
        await enqueue(scope, delivery_id)
    return len(again)


async def start_digests(scope: Scope) -> None:
    """For the operator."""
    for account_id, delivery_id in await scope.records("destinations.digests_due"):
        await jobs.enqueue(
            scope, jobs.Job(kind=jobs.Kind.NOTIFY, account_id=account_id, delivery_id=delivery_id)
        )


async def forget_old(scope: Scope) -> None:
    """For the operator."""
    await scope.run("deliveries.forget_old")


async def halt(scope: Scope) -> None:
    """For the operator, in the transaction of a restore."""
    await scope.run("destinations.halt")
    await scope.run("deliveries.halt", _NOT_SENT_AGAIN)
