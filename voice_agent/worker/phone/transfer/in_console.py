"""Ringing the console. Each tab that rings joins the second room, and the first to decide does so for all.

The caller's words and the owner's answer go by RPC, so they pass neither Postgres nor the web server.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

from livekit import rtc

from knowledge.transfers import Added, Outcome
from voice_agent.conversation import transfer_room
from voice_agent.conversation.transfer_room import Briefing
from voice_agent.models.errors import ModelError
from voice_agent.worker.phone.transfer import decision
from voice_agent.worker.phone.transfer.decision import Decision
from voice_agent.worker.phone.transfer.second_room import TransferRoom
from voice_agent.worker.phone.transfer.waiting import meanwhile

# An open console looks twice a second.
_NOTICED_SECONDS = 2.5
# Before the briefing is said, for the first ring, and before it is said again.
_FIRST_RING_SECONDS, _AGAIN_SECONDS = 1.5, 6
_TYPING_SECONDS = 60
# For an RPC's answer to leave before its room closes.
_ANSWER_SECONDS = 0.3
_REFUSED = 1


class InConsole:
    def __init__(
        self,
        room: TransferRoom,
        row: Callable[[], Awaitable[Added | None]],
        briefing: Briefing,
        spoken: str,
        ring_seconds: float,
    ) -> None:
        self._room, self._row, self._briefing, self._spoken = room, row, briefing, spoken
        self._ring_seconds = ring_seconds
        self._tabs: set[str] = set()
        self._decided: Decision | None = None
        self._typing = self._over = False
        self.identity = ""

    @property
    def is_there(self) -> bool:
        return self._room.has(self.identity)

    async def decision(self) -> Decision:
        turns = self._room.turns
        try:
            await self._room.serve(
                {
                    transfer_room.BRIEFING: self._brief,
                    transfer_room.ACCEPT: partial(self._decide, Outcome.ACCEPTED),
                    transfer_room.DECLINE: partial(self._decide, Outcome.DECLINED),
                    transfer_room.REPLY: partial(self._decide, Outcome.REPLIED),
                }
            )
            if not await turns.until(lambda _: self._tabs, _NOTICED_SECONDS):
                row = await self._row()
                if not (row and row.seen):
                    return Decision(Outcome.CONSOLE_CLOSED)
            async with meanwhile(self._announce()):
                await turns.until(lambda _: self._decided, self._ring_seconds)
                await turns.until(lambda _: self._decided, _TYPING_SECONDS if self._typing else 0)
            return self._decided or Decision(Outcome.NO_ANSWER)
        finally:
            self._over = True

    async def conclude(self, outcome: Outcome) -> None:
        await self._room.tell(outcome)
        await asyncio.sleep(_ANSWER_SECONDS if self._tabs and outcome is not Outcome.ACCEPTED else 0)

    async def _announce(self) -> None:
        await self._room.turns.until(lambda _: self._tabs)
        await asyncio.sleep(_FIRST_RING_SECONDS)
        # The banner says it too.
        with contextlib.suppress(ModelError):
            while not self._typing:
                await self._room.say(self._spoken)
                await asyncio.sleep(_AGAIN_SECONDS)

    async def _brief(self, request: rtc.RpcInvocationData) -> str:
        row = await self._row()
        self._refuse_unless(row is not None and request.caller_identity in row.participants)
        self._tabs.add(request.caller_identity)
        self._room.heard_by(self._tabs)
        self._room.turns.wake()
        return self._briefing.model_dump_json()

    async def _decide(self, outcome: Outcome, request: rtc.RpcInvocationData) -> str:
        """An answer with no text says that the owner has begun to type one, and gives them time for it."""
        self._refuse_unless(request.caller_identity in self._tabs)
        answer = decision.as_answer(request.payload) if outcome is Outcome.REPLIED else ""
        if outcome is Outcome.REPLIED and not answer:
            self._typing = True
            return ""
        self._decided, self.identity = Decision(outcome, answer), request.caller_identity
        self._room.heard_by([self.identity])
        self._room.turns.wake()
        return ""

    def _refuse_unless(self, admitted: bool) -> None:
        if not admitted or self._decided or self._over:
            raise rtc.RpcError(_REFUSED, "This call no longer rings here.")
