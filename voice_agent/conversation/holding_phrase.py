"""When the other side has waited long enough to be told "one moment", whichever model it is that is slow."""

import asyncio
import math
import time
from typing import Any

from voice_agent.conversation.turn_events import HoldingEnded, HoldingPhraseSaid
from voice_agent.conversation.turn_machine import TurnMachine

# Within one wait, each silence is this much longer than the one before.
_REPEAT_SECONDS = 15
# An answer that follows the phrase this soon was only a little slow, as the next ones will probably be.
_SOON_SECONDS = 5
# So for this long it is not said before those.
_PATIENT_SECONDS = 60


class HoldingPhrase:
    def __init__(self, text: str, seconds: float, turns: TurnMachine) -> None:
        self._turns = turns
        self.text = text
        self._seconds = seconds
        # By time.time. None while nobody waits.
        self._due: float | None = None
        self._said_at = self._patient_until = -math.inf
        self._times_in_this_wait = 0

    @property
    def seconds(self) -> float:
        """How long a wait that begins now may be silent."""
        return self._seconds + (_SOON_SECONDS if time.time() < self._patient_until else 0)

    @property
    def remaining(self) -> float:
        """Seconds until it is due. Asking begins a wait, if none is under way."""
        self._due = self._due or time.time() + self.seconds
        return max(0, self._due - time.time())

    def wait_from(self, moment: float) -> None:
        self._due = moment + self.seconds

    def said(self) -> None:
        self._said_at = time.time()
        self._times_in_this_wait += 1
        self._due = self._said_at + _REPEAT_SECONDS * self._times_in_this_wait
        self._turns.send(HoldingPhraseSaid())

    def over(self) -> None:
        """The answer has begun, or none is owed."""
        if self._times_in_this_wait == 1 and time.time() - self._said_at < _SOON_SECONDS:
            self._patient_until = time.time() + _PATIENT_SECONDS
        self._due, self._times_in_this_wait = None, 0
        self._turns.send(HoldingEnded())

    async def comes_in_time(self, coming: "asyncio.Future[Any]") -> bool:
        while not coming.done() and (seconds := self.remaining):
            await asyncio.wait([coming], timeout=seconds)
        return coming.done()
