"""Which conversations have read of a call or a booking. Triggers erase what they made of it when it is erased."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from knowledge.database import Scope

# What stands where words were erased.
ERASED = "[erased]"


async def note(
    scope: Scope, session_id: UUID, sources: Iterable[UUID | None], at: datetime | None = None
) -> None:
    """`sources` are ids of calls, bookings, and other sessions, which stand for what those have read.

    A live session uses `Recorder.note_read`. The session may also be a call whose brief tells of the sources.
    """
    await scope.run("readings.note", session_id, list(filter(None, sources)), at)


async def erased(scope: Scope, session_id: UUID) -> dict[UUID, datetime]:
    """The session's readings whose source is erased and that its model may still be shown, and when each began."""
    return {row["id"]: row["since"] for row in await scope.records("readings.erased", session_id)}


async def conversations(scope: Scope, sources: Iterable[UUID]) -> list[UUID]:
    """The chats, spoken sessions and runs' sessions that would lose words if these calls and bookings were erased."""
    return [row[0] for row in await scope.records("readings.conversations", list(sources))]
