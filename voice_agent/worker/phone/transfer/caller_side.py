"""The caller's side while the agent is out of the conversation: on hold, or talking with a person."""

import contextlib
from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from typing import NamedTuple, NoReturn

from livekit import rtc
from livekit.agents.utils.http_context import http_session

from knowledge.calls import Call
from knowledge.database import Database
from knowledge.journal.transfer_entries import TransferProgress
from knowledge.lines import Line
from knowledge.sessions import EndReason
from knowledge.transfers import Added, Outcome
from telephony.leg import Leg
from voice_agent.conversation.join import Joined
from voice_agent.conversation.turn_events import Activity, AwaitingAnswer, Ended
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.worker.phone.dialogue import Dialogue
from voice_agent.worker.phone.timers import Timers
from voice_agent.worker.phone.transfer import hold_music
from voice_agent.worker.phone.transfer.relay import audio_of, relay
from voice_agent.worker.phone.transfer.second_room import TransferRoom
from voice_agent.worker.phone.transfer.waiting import first_of


class Parts(NamedTuple):
    line: Line
    call: Call
    joined: Joined
    database: Database
    leg: Leg
    conversation: VoiceConversation
    dialogue: Dialogue
    timers: Timers


class CallerSide:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._turns = parts.conversation.turns
        self._http = http_session()
        # Whether the agent is out of the conversation.
        self.away = False

    @property
    def room(self) -> rtc.Room:
        return self._parts.conversation.room

    @property
    def gone(self) -> bool:
        return self._turns.state.end_reason is not None or not self._parts.leg.is_up

    def second_room(self, added: Added) -> TransferRoom:
        return TransferRoom(self._parts.joined.settings, added, self._parts.conversation.voice, self._http)

    @contextlib.asynccontextmanager
    async def without_the_agent(self) -> AsyncIterator[None]:
        """The caller's audio reaches no model, and their silence ends nothing."""
        parts = self._parts
        # A model may have asked to hang up in the same breath.
        parts.joined.farewell.clear()
        parts.timers.heard()
        self._turns.mark(Activity.TRANSFER, True)
        self.away = True
        try:
            with parts.conversation.not_listening():
                yield
        finally:
            self.away = False
            self._turns.mark(Activity.TRANSFER, False)

    async def play_music(self) -> NoReturn:
        source = self._parts.conversation.source
        await relay(hold_music.frames(source), source, self._agent_is_silent)

    async def talk_with(self, room: TransferRoom, identity: str, is_there: Callable[[], bool]) -> None:
        """Until either hangs up, which ends the call."""
        parts, turns = self._parts, self._turns

        async def caller_gone() -> None:
            await turns.until(lambda _: self.gone)

        async def person_gone() -> None:
            await room.turns.until(lambda _: not is_there())

        # Nothing more will come from the agent, which is what a simulated caller waits to know.
        turns.send(AwaitingAnswer(True))
        await first_of(
            caller_gone(),
            person_gone(),
            relay(audio_of(self.room, parts.joined.recorder.session.participant), room.source),
            relay(audio_of(room.room, identity), parts.conversation.source, self._agent_is_silent),
        )
        turns.send(Ended(EndReason.TRANSFERRED))
        if turns.state.end_reason in (EndReason.TIME_LIMIT, EndReason.SHUTDOWN) and is_there():
            await room.say_last(parts.joined.phrases.goodbye)

    def record(
        self,
        added: Added,
        outcome: Outcome,
        problem: str | None = None,
        *,
        connected: bool = False,
        over: bool = True,
    ) -> None:
        now = datetime.now(UTC)
        self._parts.joined.recorder.record(
            TransferProgress(
                transfer_id=added.id,
                outcome=outcome,
                problem=problem,
                connected_at=now if connected else None,
                ended_at=now if over else None,
            )
        )

    def _agent_is_silent(self) -> bool:
        """The caller has one track to listen to, and the agent may still have to say that the record is erased."""
        return Activity.LINE not in self._turns.state.under_way
