"""Messages that callers left."""

from uuid import UUID

from pydantic import AwareDatetime

from knowledge import calls, messages
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Messages")


class CallerMessageQuery(Paging, frozen=True):
    unread_only: bool = False


class CallerMessageMark(Input, frozen=True):
    read: bool


@routes.get("/messages")
async def list_caller_messages(ctx: RequestContext, query: CallerMessageQuery) -> Page[messages.Message]:
    """Newest first."""
    after = query.after(tuple[AwareDatetime, UUID, str])
    async with ctx.scope() as scope:
        found = await messages.page(scope, after, query.limit + 1, unread_only=query.unread_only)
    return query.page(found, lambda one: (one.at, one.session_id, one.id))


@routes.post("/messages/read")
async def read_caller_messages(ctx: RequestContext) -> None:
    """Mark every message as read."""
    async with ctx.scope() as scope:
        await messages.mark(scope, None, read=True, author=ctx.actor.name)


@routes.post("/calls/{session_id}/messages/mark")
async def mark_caller_messages(ctx: RequestContext, session_id: UUID, body: CallerMessageMark) -> None:
    """Mark the messages of one call as read, or as new again."""
    async with ctx.scope() as scope:
        await messages.mark(scope, await calls.get(scope, session_id), read=body.read, author=ctx.actor.name)
