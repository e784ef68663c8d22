"""What the owner should hear about, though they did not ask."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from knowledge import notifications
from knowledge.database import Scope
from knowledge.destinations import EventKind
from knowledge.notifications import Event

COST, BRIEFING, BACKUP_FAILED = "cost_cap", "briefing", "backup_failed"
_EVENTS = {"reminder": Event.REMINDER, COST: Event.COST}
# What these tell of is announced by itself, with more than the notice has.
_ANNOUNCED = ("message", "call_back", "unresolved_call", "booking")


class Notice(BaseModel, frozen=True):
    id: UUID
    kind: str
    text: str
    session_id: UUID | None
    created_at: datetime
    read_at: datetime | None


async def post(scope: Scope, kind: str, subject: str, text: str, session_id: UUID | None = None) -> None:
    """Post a notice, unless one of this kind was already posted about this subject."""
    posted = await scope.value("notices.post", kind, subject, text, session_id)
    # A briefing has every line's messages and the owner's plans, so it goes only where its schedule says.
    if posted and kind not in (*_ANNOUNCED, BRIEFING):
        await notifications.announce(
            scope, _EVENTS.get(kind, Event.NOTICE), str(posted), session_id=session_id
        )
    # Destinations leave notices out by default, and this one must not wait until a backup is needed.
    if posted and kind == BACKUP_FAILED:
        await notifications.announce(scope, Event.NOTICE, str(posted), kind=EventKind.COST)


async def get(scope: Scope, notice_id: UUID) -> Notice | None:
    return await scope.first(Notice, "notices.get", notice_id)


async def recent(scope: Scope, *, include_read: bool = False, limit: int = 100) -> list[Notice]:
    return await scope.all(Notice, "notices.recent", include_read, limit)


async def mark_delivered(scope: Scope, notice_id: UUID) -> None:
    await scope.run("notices.mark_delivered", notice_id)


async def withdraw(scope: Scope, kind: str, subject: str) -> None:
    """The owner has learnt of it another way."""
    await scope.run("notices.withdraw", kind, subject)


async def reword(scope: Scope, kind: str, subject: str, text: str) -> None:
    """If there is such a notice. One that was read stays read."""
    await scope.run("notices.reword", kind, subject, text)


async def mark_read(scope: Scope) -> int:
    return len(await scope.records("notices.mark_read"))
