"""Follows the owner's coming and going, and decides when their session is over."""

import asyncio
import time

from livekit import rtc

from knowledge.sessions import EndReason
from voice_agent.conversation import invitation
from voice_agent.conversation.join import Joined
from voice_agent.conversation.voice_conversation import SpokenConversation
from voice_agent.worker.idle import IdleWatch
from voice_agent.worker.signals import TICK_SECONDS, publish_state

_STALL_SECONDS = 300


class Presence:
    def __init__(
        self,
        room: rtc.Room,
        identity: str,
        conversation: SpokenConversation,
        joined: Joined,
        stop: asyncio.Event,
    ) -> None:
        self._room = room
        self._identity = identity
        self._conversation = conversation
        self._joined = joined
        self._stop = stop
        self._hung_up = False
        self._greeted = False
        self._rest = IdleWatch()
        self._last_present = self._last_busy = time.monotonic()
        room.on("participant_disconnected", self._on_left)
        room.local_participant.register_rpc_method(invitation.HANG_UP, self._on_hang_up)

    async def until_the_end(self) -> EndReason:
        publishing = asyncio.create_task(
            publish_state(self._room, self._joined.recorder.session.id, self._rest.busy)
        )
        try:
            while (reason := self._look()) is None:
                await asyncio.sleep(TICK_SECONDS)
        finally:
            publishing.cancel()
        return reason

    def _look(self) -> EndReason | None:
        now, settings, conversation = time.monotonic(), self._joined.settings, self._conversation
        if conversation.broken:
            return EndReason.ERROR
        if self._hung_up:
            return EndReason.HUNG_UP
        if not self._room.isconnected():
            return EndReason.OWNER_LEFT
        if self._stop.is_set():
            return EndReason.SHUTDOWN
        if self._identity in self._room.remote_participants:
            self._last_present = now
            conversation.resume()
            if not self._greeted:
                self._greeted = True
                conversation.greet()
        elif now - self._last_present > settings.reconnect_seconds:
            return EndReason.OWNER_LEFT
        self._rest.tick(busy=conversation.busy, farewell=self._joined.farewell)
        if conversation.busy:
            self._last_busy = now
        if self._rest.goodbye_over:
            return EndReason.AGENT_ENDED
        # A pipeline that hangs, or a microphone that carries steady noise, looks busy for ever.
        stalled = now - conversation.last_progress > settings.idle_seconds + _STALL_SECONDS
        return EndReason.IDLE if stalled or now - self._last_busy > settings.idle_seconds else None

    def _on_left(self, participant: rtc.RemoteParticipant) -> None:
        if participant.identity == self._identity:
            self._conversation.pause()

    def _on_hang_up(self, call: rtc.RpcInvocationData) -> str:
        if call.caller_identity != self._identity:
            raise rtc.RpcError(rtc.RpcError.ErrorCode.APPLICATION_ERROR, "This is not your session.")
        self._hung_up = True
        self._conversation.pause()
        return ""
