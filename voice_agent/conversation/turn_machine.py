"""Holds one conversation's turn state. Its parts send events here, and wait here for the state that they need."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable, Iterator

from voice_agent.conversation import turn_events as events
from voice_agent.conversation.turn_events import Activity, PendingQuestion, TurnEvent
from voice_agent.conversation.turn_state import TurnState, advance

Condition = Callable[[TurnState], object]


class TurnMachine:
    def __init__(self) -> None:
        self._state = TurnState()
        self._waiting: set[asyncio.Future[None]] = set()

    @property
    def state(self) -> TurnState:
        return self._state

    def send(self, event: TurnEvent) -> None:
        """Whoever waits runs later, and so sees only the outcome of events that are sent together."""
        before, self._state = self._state, advance(self._state, event, time.monotonic())
        if self._state != before:
            self.wake()

    def mark(self, activity: Activity, under_way: bool) -> None:
        self.send(events.ActivityStarted(activity) if under_way else events.ActivityFinished(activity))

    def wake(self) -> None:
        """For a change outside the state that somebody may be waiting for, such as words in a buffer."""
        for waiting in self._waiting:
            if not waiting.done():
                waiting.set_result(None)

    @contextlib.contextmanager
    def asking(self, question: PendingQuestion) -> Iterator[None]:
        self.send(events.QuestionAsked(question))
        try:
            yield
        finally:
            self.send(events.QuestionClosed())

    async def changed(self, by: float = math.inf) -> None:
        """Returns at the next change, or at that time by time.monotonic."""
        self._waiting.add(waiting := asyncio.Future[None]())
        try:
            await asyncio.wait([waiting], timeout=by - time.monotonic() if by < math.inf else None)
        finally:
            self._waiting.discard(waiting)

    async def until(self, condition: Condition, seconds: float = math.inf) -> bool:
        """False if the time ran out first."""
        deadline = time.monotonic() + seconds
        while not (met := condition(self._state)) and time.monotonic() < deadline:
            await self.changed(deadline)
        return bool(met)

    async def until_user_is_done(self) -> None:
        """A reply is written while they may only have paused. If they go on, it is cancelled during this wait."""
        while True:
            await self.until(lambda state: not state.hearing)
            if (until := self._state.user.may_go_on_until) <= time.monotonic():
                return
            await self.changed(until)

    async def until_steady(self, condition: Condition, seconds: float) -> None:
        """Returns once the condition has held for so long without a break."""
        while True:
            await self.until(condition)
            if not await self.until(lambda state: not condition(state), seconds):
                return
