"""Playing the owner as text, in a chat whose turns a runner writes."""

import asyncio
import time
from collections.abc import Coroutine
from datetime import UTC, datetime

from knowledge import chats
from knowledge.database import Database
from knowledge.journal import transcripts
from knowledge.journal.entries import ToolStatus
from knowledge.runs import Run, Status
from knowledge.sessions import EndReason
from policy.errors import UnavailableError
from voice_agent.client.chat import Chat
from voice_agent.client.room_client import Said
from voice_agent.client.steps import Type
from voice_agent.runtime.settings import Settings
from voice_agent.scenarios.approval_step import NOTHING_HELD, decide
from voice_agent.scenarios.played import Exchange, Played
from voice_agent.scenarios.scenario import Decision
from voice_agent.scenarios.setup import PreparedScenario
from voice_agent.tools.builtin.basics import HANG_UP

# A runner that has just started imports for a while before it takes its first run.
_RUNNER_SECONDS = 60


class _Reply:
    """The chat's screen."""

    def __init__(self) -> None:
        self.text = ""
        self.began: float | None = None

    def stream(self, more: str) -> None:
        self.text += more
        self.began = self.began or time.monotonic()

    def line(self, who: str, text: str) -> None:
        if who:
            self.stream(f"\n{text}")

    def clear(self) -> None:
        self.text, self.began = "", None


async def play(database: Database, settings: Settings, prepared: PreparedScenario) -> Played:
    account_id, reply = prepared.agent.account_id, _Reply()
    async with database.account(account_id) as scope:
        chat = Chat(
            database,
            settings,
            prepared.agent,
            await chats.begin(scope, prepared.agent, prepared.staging),
            reply,
        )
    exchanges = [Exchange()]
    try:
        for step in prepared.scenario.steps:
            exchanges.append(exchange := Exchange())
            reply.clear()
            sent = time.monotonic()
            if not isinstance(step.action, Decision):
                assert isinstance(step.action, Type), "a text chat's steps are read as such"
                await _answered(chat, chat.say(step.action.text))
            elif await decide(database, account_id, chat.id, step.action):
                await _answered(chat, chat.follow())
            else:
                exchange.obstacle = NOTHING_HELD
            if reply.began:
                exchange.said = [Said("agent", reply.text.strip())]
                exchange.latency_ms = round(1000 * (reply.began - sent))
        left_at = datetime.now(UTC)
    finally:
        await chat.leave()
    while True:
        async with database.account(account_id) as scope:
            if not await chats.has_live_session(scope, chat.id):
                stored = await transcripts.conversation(scope, chat.id)
                break
        await asyncio.sleep(0.05)
    # A chat has no end of its own. It is given the one that the same talk would have had in a room.
    ended = any((event.tool, event.status) == (HANG_UP.name, ToolStatus.OK) for event in stored.tool_events)
    return Played(exchanges, left_at, stored, EndReason.AGENT_ENDED if ended else EndReason.HUNG_UP)


async def _answered(chat: Chat, following: Coroutine[None, None, Run]) -> None:
    task = asyncio.create_task(following)
    try:
        await asyncio.wait([task], timeout=_RUNNER_SECONDS)
        if not task.done() and chat.run and chat.run.status is Status.QUEUED:
            raise UnavailableError(
                "No runner took the message.", "Start `voice-agent dev` or `voice-agent runner`."
            )
        run = await task
    finally:
        task.cancel()
    if run.over and run.status is not Status.SUCCEEDED:
        raise UnavailableError(run.error or f"The reply was {run.status}.")
