"""The messages that callers left, as the owner goes through them."""

from datetime import datetime
from uuid import UUID

from knowledge import calls
from knowledge.database import Scope


class Message(calls.Message, frozen=True):
    # Within its call.
    id: str


async def page(
    scope: Scope, after: tuple[datetime, UUID, str] | None, limit: int, *, unread_only: bool
) -> list[Message]:
    """Newest first, after the one with this time, call and id."""
    return await scope.all(Message, "messages.page", None, unread_only, *(after or (None, None, None)), limit)


async def of_call(scope: Scope, session_id: UUID) -> list[Message]:
    return (await scope.all(Message, "messages.page", session_id, False, None, None, None, None))[::-1]


async def mark(scope: Scope, call: calls.Call | None, *, read: bool, author: str | None) -> None:
    """Those of one call, or all. It is their items in the inbox that become seen, or new again."""
    await scope.run("messages.mark", call.session_id if call else None, read, author)
