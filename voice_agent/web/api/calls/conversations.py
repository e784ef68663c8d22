"""Stored sessions of every channel."""

from uuid import UUID

from pydantic import AwareDatetime, Field

from knowledge.database import Scope
from knowledge.erasures import conversations
from knowledge.journal import listing
from telephony import address_book
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Call, Input, Routes

routes = Routes("Conversations")


class ConversationFilters(Input, frozen=True):
    agent_id: UUID | None = None
    channel: listing.Source | None = None
    number: str | None = Field(None, max_length=40, description="Only calls with it.")

    async def resolved(self, scope: Scope) -> listing.Filters:
        number = (await address_book.whole_numbers(scope, [self.number]))[0] if self.number else None
        return listing.Filters(self.agent_id, self.channel, number)


class ConversationQuery(ConversationFilters, Paging, frozen=True):
    pass


@routes.get("/conversations")
async def list_conversations(call: Call, query: ConversationQuery) -> Page[listing.Row]:
    """Calls and all other sessions, newest first. Reflection is listed only when it is asked for."""
    after = query.after(tuple[AwareDatetime, UUID])
    async with call.scope() as scope:
        found = await listing.page(scope, await query.resolved(scope), after, query.limit + 1)
    return query.page(found, lambda one: (one.started_at, one.session_id))


@routes.get("/conversations/{session_id}")
async def get_conversation(call: Call, session_id: UUID) -> listing.Detail:
    """A session with its messages, and the chat or run that it belongs to."""
    async with call.scope() as scope:
        return await listing.detail(scope, session_id)


@routes.delete("/conversations/{session_id}")
async def delete_conversation(call: Call, session_id: UUID) -> None:
    """Delete a chat or a voice conversation for good, with what was learned from it and not approved."""
    async with call.scope() as scope:
        await conversations.delete(scope, session_id)
