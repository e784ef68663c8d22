"""The owner's text conversations. One lasts for as long as they come back to it."""

from uuid import UUID

from knowledge import runs
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.journal import reading
from knowledge.notices import Notice
from knowledge.runs import Run
from knowledge.staging import Staging
from policy.errors import NotFoundError


async def begin(scope: Scope, agent: Agent, staging: Staging | None = None) -> UUID:
    chat_id: UUID = await scope.value("chats.begin", agent.id, staging)
    return chat_id


async def find(scope: Scope, agent: Agent, wanted: str) -> tuple[UUID, UUID]:
    """Its id and its agent's. `latest` is the one in which this agent was last written to."""
    session_id = (
        None if wanted.strip().lower() == reading.LATEST else (await reading.find(scope, wanted)).session_id
    )
    for chat_id, agent_id in await scope.records("chats.find", session_id, agent.id):
        return chat_id, agent_id
    cause = f"Session {wanted} is not a chat." if session_id else f"There is no chat with {agent.name} yet."
    raise NotFoundError(cause, "Begin one with `voice-agent chat`.")


async def send(scope: Scope, agent: Agent, chat_id: UUID, text: str, timeout_seconds: float) -> Run:
    return await runs.create(
        scope, agent, runs.Kind.CHAT, text, timeout_seconds=timeout_seconds, chat_id=chat_id
    )


async def answer(scope: Scope, run: Run, text: str) -> bool:
    """To the question that the run had when it was read, and to no later one."""
    return bool(await scope.value("chats.answer", run.id, run.question, text))


async def under_way(scope: Scope, chat_id: UUID) -> list[UUID]:
    return [row[0] for row in await scope.records("chats.under_way", chat_id)]


async def take_notices(scope: Scope, chat_id: UUID) -> list[Notice]:
    """The unread ones become part of this chat."""
    return sorted(
        await scope.all(Notice, "chats.take_notices", chat_id), key=lambda notice: notice.created_at
    )


async def so_far(scope: Scope, chat_id: UUID, characters: int) -> list[tuple[str, str]]:
    """The latest turns and notices that fit, oldest first, each after its role or `notice`."""
    return [(row[0], row[1]) for row in await scope.records("chats.so_far", chat_id, characters)]


async def forget_if_empty(scope: Scope, chat_id: UUID) -> None:
    await scope.run("chats.forget_if_empty", chat_id)
