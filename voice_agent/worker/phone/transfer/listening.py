"""An owner who listens to the call from the console, and may take it over. Both need the caller's consent to it."""

import asyncio
import contextlib
import math
import re
import time
from uuid import UUID

from livekit import rtc

from knowledge import audit, transfers
from knowledge.database import DatabaseAwayError
from knowledge.journal.entries import Audited
from knowledge.transfers import Added, Outcome, Way
from policy.errors import UnavailableError
from voice_agent.conversation import transfer_room
from voice_agent.conversation.tasks import Tasks
from voice_agent.language.answers import words
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES
from voice_agent.worker.phone.transfer.caller_side import CallerSide, Parts
from voice_agent.worker.phone.transfer.relay import audio_of, relay
from voice_agent.worker.phone.transfer.second_room import TransferRoom
from voice_agent.worker.phone.transfer.waiting import first_of

_ARRIVAL_SECONDS = 20
# Each frame asks whether it may pass. This is only how soon the room closes once none does.
_LOOK_SECONDS = 0.1
_ANNOUNCE_SECONDS = 10
_REFUSED = 1


class Listening:
    def __init__(self, parts: Parts, caller: CallerSide, tasks: Tasks) -> None:
        self._parts, self._caller, self._tasks = parts, caller, tasks
        self._recorder = parts.joined.recorder
        self._served: set[UUID] = set()
        self._asked = self._objected = False
        self._taken_by: UUID | None = None

    def start(self) -> None:
        if self._parts.line.options.listen_in:
            self._caller.room.on("data_received", self._on_data)
            self._tasks.start(self._watch())

    def hear(self, said: str) -> None:
        """An objection to listening alone erases nothing, so anything like one is obeyed, in any language."""
        plain = words(said)
        self._objected |= any(re.search(one.objects_to_listening, plain) for one in TRANSFER_PHRASES.values())

    def _on_data(self, packet: rtc.DataPacket) -> None:
        if packet.participant is None and packet.topic == transfer_room.LISTENER_ADDED:
            self._asked = True
            self._parts.conversation.turns.wake()

    async def _watch(self) -> None:
        turns = self._parts.conversation.turns
        while await turns.until(lambda state: self._asked or state.end_reason) and not turns.state.end_reason:
            self._asked = False
            await self._look()

    async def _look(self) -> None:
        session = self._recorder.session
        with contextlib.suppress(DatabaseAwayError):
            async with self._parts.database.account(session.account_id) as scope:
                waiting = await transfers.waiting(scope, Way.LISTENER, session.id)
            for added in waiting:
                if added.id not in self._served:
                    self._served.add(added.id)
                    self._tasks.start(self._serve(added))

    async def _serve(self, added: Added) -> None:
        caller = self._caller
        room = caller.second_room(added)
        try:
            async with room.opened():
                outcome = await self._listen(room)
                await room.tell(outcome)
                if outcome is Outcome.TOOK_OVER:
                    self._audit("allowed", "the owner took the call over")
                    caller.record(added, outcome, connected=True, over=False)
                    await self._take_over(room)
                elif outcome is Outcome.CUT_OFF:
                    self._audit("refused", "a listener was cut off, since the other party no longer agrees")
                caller.record(added, outcome)
        except UnavailableError as error:
            caller.record(added, Outcome.FAILED, str(error))

    async def _listen(self, room: TransferRoom) -> Outcome:
        added, caller = room.added, self._caller

        async def take_over(request: rtc.RpcInvocationData) -> str:
            if request.caller_identity not in added.participants or not self._may_hear() or caller.gone:
                raise rtc.RpcError(_REFUSED, "This call cannot be taken over now.")
            self._taken_by = added.id
            return ""

        second = await room.publish("agent")
        await room.serve({transfer_room.TAKE_OVER: take_over})
        caller.record(added, Outcome.LISTENED, over=False)
        try:
            return await first_of(
                self._until_over(room),
                relay(audio_of(caller.room, self._recorder.session.participant), room.source, self._may_hear),
                relay(audio_of(caller.room, caller.room.local_participant.identity), second, self._may_hear),
            )
        finally:
            room.source.clear_queue()
            second.clear_queue()

    def _may_hear(self) -> bool:
        """Not while it is in doubt whether the caller has withdrawn, and never what they say to someone else."""
        with_the_agent = not self._caller.away and self._taken_by is None
        return self._recorder.keeps_speech and not self._objected and with_the_agent

    async def _until_over(self, room: TransferRoom) -> Outcome:
        due, caller = time.monotonic() + _ARRIVAL_SECONDS, self._caller
        while self._taken_by != room.added.id:
            if self._objected or not self._recorder.has_consent:
                return Outcome.CUT_OFF
            if room.has(room.added.participants[0]):
                due = -math.inf
            elif time.monotonic() > due:
                return Outcome.LISTENED if due < 0 else Outcome.NO_ANSWER
            if caller.gone or caller.away or self._taken_by:
                return Outcome.LISTENED
            await asyncio.sleep(_LOOK_SECONDS)
        return Outcome.TOOK_OVER

    async def _take_over(self, room: TransferRoom) -> None:
        """The agent does not come back, so whatever script it was in is ended."""
        parts, identity = self._parts, room.added.participants[0]
        speaker, turns = parts.conversation.speaker, parts.conversation.turns
        parts.dialogue.close()
        speaker.interrupt()
        async with parts.dialogue.script(), self._caller.without_the_agent():
            if not self._caller.gone:
                speaker.interrupt()
                speech = speaker.say(
                    TRANSFER_PHRASES[parts.dialogue.language].taken_over, interruptible=False
                )
                await turns.until(lambda _: speech.done() or self._caller.gone, _ANNOUNCE_SECONDS)
            await room.tell(Outcome.ACCEPTED)
            await self._caller.talk_with(room, identity, lambda: room.has(identity))

    def _audit(self, decision: str, reason: str) -> None:
        session = self._recorder.session
        entry = audit.Decision(
            kind=audit.Kind.JOIN,
            agent_id=session.agent_id,
            session_id=session.id,
            channel=session.channel,
            decision=decision,
            reason=reason,
        )
        self._recorder.record(Audited(decisions=(entry,)))
