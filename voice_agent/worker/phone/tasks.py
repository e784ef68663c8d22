"""The parts of a call that run side by side, and end with it."""

import asyncio
import logging
from collections.abc import Callable, Coroutine

logger = logging.getLogger(__name__)


class Tasks:
    def __init__(self, on_failure: Callable[[str], None]) -> None:
        self._on_failure = on_failure
        self._running: set[asyncio.Task[object]] = set()

    def go(self, work: Coroutine[None, None, object]) -> "asyncio.Task[object]":
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._on_done)
        return task

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    def _on_done(self, task: "asyncio.Task[object]") -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("A part of a call failed", exc_info=error)
            self._on_failure(f"The call failed ({type(error).__name__}).")
