"""The owner's text conversations. One lasts for as long as they come back to it."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from knowledge import runs
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.journal import transcripts
from knowledge.notices import Notice
from knowledge.runs import Run
from knowledge.staging import Staging
from knowledge.text import optional_name
from policy.errors import NotFoundError


class Chat(BaseModel, frozen=True):
    id: UUID
    agent_id: UUID
    agent: str
    name: str
    """Empty until you give it one."""
    first_words: str | None
    started_at: datetime
    # When a reply last ended.
    written_at: datetime


async def begin(scope: Scope, agent: Agent, staging: Staging | None = None) -> UUID:
    chat_id: UUID = await scope.value("chats.begin", agent.id, staging)
    return chat_id


async def find(scope: Scope, agent: Agent, wanted: str) -> tuple[UUID, UUID]:
    """Its id and its agent's. `latest` is the one in which this agent was last written to."""
    session_id = (
        None
        if wanted.strip().lower() == transcripts.LATEST
        else (await transcripts.find(scope, wanted)).session_id
    )
    for chat_id, agent_id in await scope.records("chats.find", session_id, agent.id):
        return chat_id, agent_id
    cause = f"Session {wanted} is not a chat." if session_id else f"There is no chat with {agent.name} yet."
    raise NotFoundError(cause, "Begin one with `voice-agent chat`.")


async def get(scope: Scope, chat_id: UUID) -> Chat:
    if chat := await scope.first(Chat, "chats.list", chat_id, None, None, None, 1):
        return chat
    raise NotFoundError("This account has no such chat.", "It may have been deleted.")


async def rename(scope: Scope, chat_id: UUID, name: str) -> Chat:
    await scope.run("chats.rename", chat_id, optional_name(name, "chat"))
    return await get(scope, chat_id)


async def recent(
    scope: Scope, agent_id: UUID, before: tuple[datetime, UUID] | None, limit: int
) -> list[Chat]:
    """The one last written in comes first. `before` is a chat's `written_at` and id."""
    return await scope.all(Chat, "chats.list", None, agent_id, *(before or (None, None)), limit)


async def say(
    scope: Scope, agent: Agent, chat_id: UUID, text: str, timeout_seconds: float, seen: Run | None
) -> Run:
    """It answers the question of `seen`, a turn as the owner saw it, if that still waits. Else it is a new turn."""
    if seen and seen.chat_id == chat_id and seen.question and text and await answer(scope, seen, text):
        return seen.model_copy(update={"question": None})
    return await send(scope, agent, chat_id, text, timeout_seconds)


async def send(scope: Scope, agent: Agent, chat_id: UUID, text: str, timeout_seconds: float) -> Run:
    return await runs.create(
        scope, agent, runs.Kind.CHAT, text, timeout_seconds=timeout_seconds, chat_id=chat_id
    )


async def answer(scope: Scope, run: Run, text: str) -> bool:
    """To the question that the run had when it was read, and to no later one."""
    return bool(await scope.value("chats.answer", run.id, run.question, text))


async def under_way(scope: Scope, chat_id: UUID) -> list[UUID]:
    return [row[0] for row in await scope.records("chats.under_way", chat_id)]


async def stop(scope: Scope, chat_id: UUID) -> None:
    """The last turn first, since the end of one starts the next."""
    for run_id in reversed(await under_way(scope, chat_id)):
        await runs.abandon(scope, run_id)


async def notices_shown(scope: Scope, chat_id: UUID) -> list[Notice]:
    return await scope.all(Notice, "chats.notices", chat_id)


async def take_notices(scope: Scope, chat_id: UUID) -> list[Notice]:
    """The unread ones become part of this chat."""
    return sorted(
        await scope.all(Notice, "chats.take_notices", chat_id), key=lambda notice: notice.created_at
    )


async def so_far(scope: Scope, chat_id: UUID, characters: int) -> list[tuple[str, str]]:
    """The latest turns and notices that fit, oldest first, each after its role or `notice`."""
    return [(row[0], row[1]) for row in await scope.records("chats.so_far", chat_id, characters)]


async def tools_used(scope: Scope, chat_id: UUID) -> list[str]:
    """The names of those that have succeeded in it, or may have."""
    return [row[0] for row in await scope.records("chats.tools_used", chat_id)]


async def forget_if_empty(scope: Scope, chat_id: UUID) -> None:
    await scope.run("chats.forget_if_empty", chat_id)


async def has_live_session(scope: Scope, chat_id: UUID) -> bool:
    return bool(await scope.value("staging.is_live", chat_id))
