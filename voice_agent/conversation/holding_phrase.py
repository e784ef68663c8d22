"""When the other side has waited long enough to be told "one moment", whichever model it is that is slow."""

import asyncio
import time
from typing import Any

from voice_agent.conversation.turn_events import HoldingEnded, HoldingPhraseSaid
from voice_agent.conversation.turn_machine import TurnMachine

_REPEAT_SECONDS = 10


class HoldingPhrase:
    def __init__(self, text: str, seconds: float, turns: TurnMachine) -> None:
        self._turns = turns
        self.text = text
        self.seconds = seconds
        # By time.time. None while nobody waits.
        self._due: float | None = None

    @property
    def remaining(self) -> float:
        """Seconds until it is due. Asking begins a wait, if none is under way."""
        self._due = self._due or time.time() + self.seconds
        return max(0, self._due - time.time())

    def wait_from(self, moment: float) -> None:
        self._due = moment + self.seconds

    def said(self) -> None:
        self._due = time.time() + _REPEAT_SECONDS
        self._turns.send(HoldingPhraseSaid())

    def over(self) -> None:
        """The answer has begun, or none is owed."""
        self._due = None
        self._turns.send(HoldingEnded())

    async def comes_in_time(self, coming: "asyncio.Future[Any]") -> bool:
        while not coming.done() and (seconds := self.remaining):
            await asyncio.wait([coming], timeout=seconds)
        return coming.done()
