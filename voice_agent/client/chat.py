"""The owner's side of a text chat. All of its state is in Postgres, and a runner writes the replies."""

import asyncio
import contextlib
from typing import Protocol
from uuid import UUID

from knowledge import chats, runs
from knowledge.agents import Agent
from knowledge.database import Database, DatabaseAwayError
from knowledge.runs import Run, Status
from knowledge.text import bounded
from voice_agent.runtime.settings import Settings

_LOOK_SECONDS = 0.05


class Screen(Protocol):
    def stream(self, more: str) -> None:
        """The next piece of the agent's reply."""

    def line(self, who: str, text: str) -> None: ...


class Chat:
    def __init__(
        self, database: Database, settings: Settings, agent: Agent, chat_id: UUID, screen: Screen
    ) -> None:
        self.id = chat_id
        self._database = database
        self._settings = settings
        self._agent = agent
        self._screen = screen
        self._shown = ""
        # The turn under way, as last read. If it has a question, that has been shown.
        self.run: Run | None = None

    async def resume(self) -> None:
        """Take up the turns that were left under way."""
        async with self._database.account(self._agent.account_id) as scope:
            waiting = [await runs.get(scope, run_id) for run_id in await chats.under_way(scope, self.id)]
        for run in waiting:
            self.run, self._shown = run.model_copy(update={"question": None}), ""
            if (await self.follow()).question:
                return

    async def say(self, text: str) -> Run:
        """Returns when the agent has replied, or asks for an approval; the next message then answers that."""
        text = bounded(text, "message", self._settings.typed_characters)
        async with self._database.account(self._agent.account_id) as scope:
            run = await chats.say(scope, self._agent, self.id, text, self._settings.run_seconds, self.run)
        if not self.run or run.id != self.run.id:
            self._shown = ""
        self.run = run
        return await self.follow()

    async def follow(self) -> Run:
        """Until the turn is over, or has a new question."""
        while True:
            assert self.run
            before = self.run
            run = await self.look()
            if run.over or (run.question and run.question != before.question):
                return run
            await asyncio.sleep(_LOOK_SECONDS)

    async def look(self) -> Run:
        assert self.run
        before = run = self.run
        with contextlib.suppress(DatabaseAwayError):
            async with self._database.account(self._agent.account_id) as scope:
                run = self.run = await runs.get(scope, before.id)
        if run.output and run.output != self._shown:
            # After a runner's death, or after reasoning, the reply begins again.
            goes_on = run.output.startswith(self._shown)
            self._screen.stream(run.output[len(self._shown) :] if goes_on else f"\n{run.output}")
            self._shown = run.output
        if run.question and run.question != before.question:
            self._screen.line(self._agent.name, run.question)
        if run.over and not before.over:
            self._screen.line(
                "", "" if run.status is Status.SUCCEEDED else run.error or f"The reply was {run.status}."
            )
        return run

    async def show_notices(self) -> bool:
        taken = []
        with contextlib.suppress(DatabaseAwayError):
            async with self._database.account(self._agent.account_id) as scope:
                taken = await chats.take_notices(scope, self.id)
        for notice in taken:
            self._screen.line("Notice", notice.text)
        return bool(taken)

    async def leave(self) -> None:
        """A turn that is under way is cancelled."""
        async with self._database.account(self._agent.account_id) as scope:
            if self.run:
                await runs.abandon(scope, self.run.id)
