"""Which items of the inbox the line's rules have yet to see, and which urgent ones nobody has taken."""

from datetime import timedelta
from uuid import UUID

from pydantic import BaseModel

from knowledge import inbox, notifications
from knowledge.database import Scope
from knowledge.destinations import Destination, EventKind
from knowledge.inbox import Kind, Urgency
from knowledge.notifications import Event
from policy.urgency import Ground

_GRACE = timedelta(seconds=2)
_EVENTS = {
    Kind.MISSED_CALL: EventKind.MISSED_CALL,
    Kind.FAILED_TRANSFER: EventKind.MISSED_CALL,
    Kind.BOOKING: EventKind.BOOKING,
}


class Unjudged(BaseModel, frozen=True):
    id: UUID
    # Itself, or the item of which it is a repeat.
    listed_as: UUID
    urgent_by: Ground | None


class Waiting(BaseModel, frozen=True):
    id: UUID
    line_id: UUID
    # How often it has been sent.
    alerts: int
    is_due: bool


def is_told(destination: Destination, line_id: UUID, kind: Kind = Kind.MESSAGE) -> bool:
    """Only one that gets callers' words anyway. One that is there for the month's cost does not."""
    gets_calls = destination.digest_at is not None or {EventKind.MESSAGE, _EVENTS.get(kind)} & set(
        destination.events
    )
    return bool(gets_calls) and (not destination.lines or line_id in destination.lines)


async def accounts_with_work(scope: Scope) -> list[UUID]:
    """For the operator."""
    return [account_id for (account_id,) in await scope.records("urgency.accounts_with_work")]


async def lock(scope: Scope) -> None:
    """Until the transaction ends, so that of several runners one sends."""
    await scope.run("urgency.lock")


async def to_judge(scope: Scope) -> list[Unjudged]:
    """They count as judged once the transaction commits."""
    return await scope.all(Unjudged, "urgency.to_judge", _GRACE)


async def raise_by_rule(scope: Scope, item_id: UUID, ground: Ground) -> None:
    if await inbox.set_urgency(scope, item_id, Urgency.URGENT):
        await scope.run("urgency.set_ground", item_id, ground)


async def waiting(scope: Scope, line_id: UUID | None = None) -> list[Waiting]:
    """The one that has waited longest first."""
    return await scope.all(Waiting, "urgency.waiting", line_id)


async def sent_at_once(scope: Scope, line_id: UUID, number: str | None) -> tuple[int, int]:
    """In the last hour on this line: for this number, and for any."""
    [(from_number, on_line)] = await scope.records("urgency.sent_at_once", line_id, number)
    return from_number, on_line


async def send(
    scope: Scope, destination: Destination, event: Event, subject: UUID, session_id: UUID | None = None
) -> None:
    if added := await scope.value("urgency.add_delivery", destination.id, event, str(subject), session_id):
        await notifications.enqueue(scope, added)


async def advance(scope: Scope, item_id: UUID, wait: timedelta) -> None:
    await scope.run("urgency.advance", item_id, wait)


async def says_the_same(scope: Scope, delivery_id: UUID) -> bool:
    """Whether an urgent notification takes the place of this ordinary one."""
    return bool(await scope.value("urgency.says_the_same", delivery_id))
