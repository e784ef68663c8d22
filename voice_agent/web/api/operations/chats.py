"""Text chats. A runner writes the replies, and the topic `runs` says when one has grown."""

from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field

from knowledge import agents, chats, exchanges, run_requests, runs
from knowledge.agents import Agent
from knowledge.chats import Chat
from knowledge.erasures import conversations
from knowledge.exchanges import Exchange
from knowledge.notices import Notice
from knowledge.runs import Run
from knowledge.text import bounded
from voice_agent.web.paging import Page, Paging
from voice_agent.web.repeats import Repeatable
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Chats")


class ChatOpening(Repeatable, frozen=True):
    text: str = Field(min_length=1)


class ChatQuestion(Input, frozen=True):
    run_id: UUID
    question: str = Field(max_length=20_000)


class ChatMessage(ChatOpening, frozen=True):
    answers: ChatQuestion | None = Field(
        None,
        description="The read-back that the sender saw. If it still waits, only a plain yes approves it.",
    )


class ChatName(Input, frozen=True):
    name: str = Field(max_length=80, description="Empty for none.")


class ChatWithNotices(BaseModel, frozen=True):
    chat: Chat
    notices: list[Notice] = Field(description="Each appeared in the chat at its `read_at`.")


@routes.get("/agents/{agent_id}/chats")
async def list_chats(ctx: RequestContext, agent: Agent, query: Paging) -> Page[Chat]:
    """The agent's chats, the one last written in first."""
    async with ctx.scope() as scope:
        found = await chats.recent(scope, agent.id, query.after(tuple[AwareDatetime, UUID]), query.limit + 1)
    return query.page(found, lambda one: (one.written_at, one.id))


@routes.post("/agents/{agent_id}/chats", 201)
async def begin_chat(ctx: RequestContext, agent: Agent, body: ChatOpening) -> Chat:
    """Begin a chat with its first message. The unread notices appear before it, and count as read."""
    text = bounded(body.text, "message", ctx.settings.typed_characters)

    async def begin() -> Run:
        chat_id = await chats.begin(scope, agent)
        await chats.take_notices(scope, chat_id)
        return await chats.send(scope, agent, chat_id, text, ctx.settings.run_seconds)

    async with ctx.scope() as scope:
        first = await run_requests.once(scope, agent.id, body.key, begin)
        assert first.chat_id
        return await chats.get(scope, first.chat_id)


@routes.get("/chats/{chat_id}")
async def get_chat(ctx: RequestContext, chat_id: UUID) -> ChatWithNotices:
    """A chat, and the notices that have appeared in it."""
    async with ctx.scope() as scope:
        return ChatWithNotices(
            chat=await chats.get(scope, chat_id), notices=await chats.notices_shown(scope, chat_id)
        )


@routes.patch("/chats/{chat_id}")
async def rename_chat(ctx: RequestContext, chat_id: UUID, body: ChatName) -> Chat:
    """Name a chat, which is otherwise listed by its first words. The model is not told the name."""
    async with ctx.scope() as scope:
        return await chats.rename(scope, chat_id, body.name)


@routes.get("/chats/{chat_id}/messages")
async def list_chat_messages(ctx: RequestContext, chat_id: UUID, query: Paging) -> Page[Exchange]:
    """The owner's messages, newest first, each with its reply and tool calls so far."""
    async with ctx.scope() as scope:
        await chats.get(scope, chat_id)
        found = await exchanges.recent(
            scope, chat_id, query.after(tuple[AwareDatetime, UUID]), query.limit + 1
        )
    return query.page(found, lambda one: (one.run.created_at, one.run.id))


@routes.post("/chats/{chat_id}/messages", 202)
async def send_chat_message(ctx: RequestContext, chat_id: UUID, body: ChatMessage) -> Run:
    """Answer a read-back, or send a message after the unread notices. Its run is returned at once."""

    async def say() -> Run:
        agent = await agents.find(scope, (await chats.get(scope, chat_id)).agent_id)
        text, seen = bounded(body.text, "message", ctx.settings.typed_characters), None
        if asked := body.answers:
            seen = (await runs.get(scope, asked.run_id)).model_copy(update={"question": asked.question})
        else:
            await chats.take_notices(scope, chat_id)
        return await chats.say(scope, agent, chat_id, text, ctx.settings.run_seconds, seen)

    async with ctx.scope() as scope:
        return await run_requests.once(scope, chat_id, body.key, say)


@routes.post("/chats/{chat_id}/take-notices")
async def take_notices_into_chat(ctx: RequestContext, chat_id: UUID) -> None:
    """Make the unread notices part of this chat, where the model sees them. They then count as read."""
    async with ctx.scope() as scope:
        await chats.take_notices(scope, (await chats.get(scope, chat_id)).id)


@routes.post("/chats/{chat_id}/stop")
async def stop_chat(ctx: RequestContext, chat_id: UUID) -> None:
    """Cancel the reply that is under way, and those that wait behind it."""
    async with ctx.scope() as scope:
        await chats.stop(scope, (await chats.get(scope, chat_id)).id)


@routes.delete("/chats/{chat_id}")
async def delete_chat(ctx: RequestContext, chat_id: UUID) -> None:
    """Delete a chat, with its runs, all that they delegated, and what was learned from it."""
    async with ctx.scope() as scope:
        await conversations.delete(scope, (await chats.get(scope, chat_id)).id)
