"""Counts what an account spends on the operator's keys, and knows whether it may spend more.

A request is checked and counted in memory. While a model on those keys is in use, a task writes the count to Postgres
and reads back the grant and what other processes have spent, so no turn waits for the database.
"""

import asyncio
import contextlib
import logging
from collections.abc import Callable

from knowledge import key_grants
from knowledge.database import Database
from knowledge.key_grants import Allowance
from knowledge.model_choices import Stage
from policy import allowance
from policy.allowance import AllowanceError, Amount, Measure

logger = logging.getLogger(__name__)

SYNC_SECONDS = 2
_LAST_WRITE_SECONDS = 5
# For a request whose provider reported no tokens, as when a reply is interrupted.
_CHARACTERS_PER_TOKEN = 4
_MEASURES = {
    Stage.STT: (Measure.SPEECH_MINUTES,),
    Stage.TTS: (Measure.SPEECH_MINUTES,),
    Stage.LLM: (Measure.TOKENS,),
    Stage.EMBEDDINGS: (Measure.TOKENS,),
    Stage.REALTIME: tuple(Measure),
}


def estimated_tokens(characters: int) -> int:
    return -(-characters // _CHARACTERS_PER_TOKEN)


class Meter:
    def __init__(self, database: Database, stored: Allowance) -> None:
        self._database = database
        self._stored = stored
        self._unwritten = Amount()
        self._being_written = Amount()
        self._users: dict[object, Callable[[], None]] = {}
        self._wake = asyncio.Event()
        self._syncing: asyncio.Task[None] | None = None

    def refusal(self, stage: Stage) -> AllowanceError | None:
        used = self._stored.used + self._being_written + self._unwritten
        return allowance.refusal(self._stored.cap, used, _MEASURES[stage.served_as])

    def check(self, stage: Stage) -> None:
        if refusal := self.refusal(stage):
            raise refusal

    def covers(self, stage: Stage) -> bool:
        """Whether the stage is granted, used up or not."""
        return allowance.covers(self._stored.cap, _MEASURES[stage.served_as])

    def add(self, *, tokens: int = 0, speech_seconds: float = 0) -> None:
        self._unwritten += Amount(tokens, speech_seconds / 60)

    def open(self, user: object, on_sync: Callable[[], None] = lambda: None) -> None:
        """Keeps the count in step with Postgres until the user closes it."""
        self._users[user] = on_sync
        if self._syncing is None or self._syncing.done():
            self._syncing = asyncio.create_task(self._keep_in_step())

    async def close(self, user: object) -> None:
        """The last user waits until the count is written."""
        self._users.pop(user, None)
        if self._syncing and not self._users:
            self._wake.set()
            await asyncio.wait([self._syncing], timeout=_LAST_WRITE_SECONDS)

    async def _keep_in_step(self) -> None:
        failing = False
        while self._users or (self._unwritten != Amount() and not failing):
            if self._users:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(SYNC_SECONDS):
                        await self._wake.wait()
            self._wake.clear()
            self._being_written, self._unwritten = self._unwritten, Amount()
            try:
                self._stored = await key_grants.spend(
                    self._database, self._stored.account_id, self._being_written
                )
                failing = False
            except Exception:
                # A call outlasts an outage of Postgres, within what was left of the cap.
                self._unwritten += self._being_written
                if not failing:
                    logger.warning("The use of the operator's keys could not be written", exc_info=True)
                failing = True
            self._being_written = Amount()
            for on_sync in list(self._users.values()):
                on_sync()
