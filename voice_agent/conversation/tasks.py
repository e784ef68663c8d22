"""The parts of a conversation that run side by side, and end with it."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import TypeVar

from voice_agent.conversation.turn_events import Activity, Failed
from voice_agent.conversation.turn_machine import TurnMachine

logger = logging.getLogger(__name__)

T = TypeVar("T")


class Tasks:
    def __init__(self, turns: TurnMachine, *, essential: bool) -> None:
        """If a task is `essential`, its failure ends the conversation."""
        self._turns = turns
        self._essential = essential
        self._running: dict[asyncio.Task[object], Activity | None] = {}

    def start(self, work: Coroutine[None, None, T], activity: Activity | None = None) -> "asyncio.Task[T]":
        """The activity is under way from now until the last task of its kind is over."""
        task = asyncio.create_task(work)
        self._running[task] = activity
        task.add_done_callback(self._on_done)
        if activity:
            self._turns.mark(activity, True)
        return task

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    async def finished(self) -> None:
        while self._running:
            await asyncio.wait(list(self._running))
            await asyncio.sleep(0)

    def _on_done(self, task: "asyncio.Task[object]") -> None:
        if activity := self._running.pop(task):
            self._turns.mark(activity, activity in self._running.values())
        if not task.cancelled() and (error := task.exception()):
            logger.error("A part of a conversation failed", exc_info=error)
            if self._essential:
                self._turns.send(Failed(f"The conversation failed ({type(error).__name__})."))
