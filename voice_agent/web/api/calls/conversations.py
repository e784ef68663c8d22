"""Stored sessions of every channel."""

from uuid import UUID

from pydantic import AwareDatetime, Field

from knowledge.database import Scope
from knowledge.erasures import conversations
from knowledge.journal import session_list
from telephony import address_book
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Conversations")


class ConversationFilters(Input, frozen=True):
    agent_id: UUID | None = None
    channel: session_list.Source | None = None
    number: str | None = Field(None, max_length=40, description="Only calls with it.")

    async def resolved(self, scope: Scope) -> session_list.Filters:
        number = (await address_book.whole_numbers(scope, [self.number]))[0] if self.number else None
        return session_list.Filters(self.agent_id, self.channel, number)


class ConversationQuery(ConversationFilters, Paging, frozen=True):
    pass


@routes.get("/conversations")
async def list_conversations(ctx: RequestContext, query: ConversationQuery) -> Page[session_list.Row]:
    """Calls and all other sessions, newest first. Reflection is listed only when it is asked for."""
    after = query.after(tuple[AwareDatetime, UUID])
    async with ctx.scope() as scope:
        found = await session_list.page(scope, await query.resolved(scope), after, query.limit + 1)
    return query.page(found, lambda one: (one.started_at, one.session_id))


@routes.get("/conversations/{session_id}")
async def get_conversation(ctx: RequestContext, session_id: UUID) -> session_list.Detail:
    """A session with its messages, and the chat or run that it belongs to."""
    async with ctx.scope() as scope:
        return await session_list.detail(scope, session_id)


@routes.delete("/conversations/{session_id}")
async def delete_conversation(ctx: RequestContext, session_id: UUID) -> None:
    """Delete a chat or a voice conversation, with what was learned from it and not approved."""
    async with ctx.scope() as scope:
        await conversations.delete(scope, session_id)
