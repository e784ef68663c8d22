"""Follows the owner's coming and going, and ends their session when they have gone or fallen silent."""

import asyncio
from functools import partial

from livekit import rtc

from knowledge.sessions import EndReason
from voice_agent.conversation import invitation
from voice_agent.conversation.join import Joined
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Activity, Ended, Failed
from voice_agent.conversation.turn_state import TurnState
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.worker import ending

_STALL_SECONDS = 300


class Presence:
    def __init__(self, room: rtc.Room, joined: Joined, conversation: VoiceConversation, opening: str) -> None:
        self._room = room
        self._identity = joined.recorder.session.participant
        self._joined = joined
        self._conversation = conversation
        self._turns = turns = conversation.turns
        self._opening = opening
        room.on("participant_connected", lambda _: turns.wake())
        room.on("reconnected", turns.wake)
        room.on("participant_disconnected", self._on_left)
        room.on("disconnected", lambda _: turns.send(Ended(EndReason.OWNER_LEFT)))
        room.local_participant.register_rpc_method(invitation.HANG_UP, self._on_hang_up)

    async def run(self, stop: asyncio.Event) -> EndReason:
        tasks = Tasks(self._turns, essential=True)
        for watch in (self._follow_owner, self._end_when_idle, self._end_when_stalled):
            tasks.start(watch())
        try:
            return await ending.until_ended(self._room, self._joined, self._turns, stop)
        finally:
            tasks.cancel()

    async def _follow_owner(self) -> None:
        turns, conversation, room = self._turns, self._conversation, self._room
        seconds = self._joined.settings.reconnect_seconds
        while room.isconnected() and await turns.until(
            lambda _: self._identity in room.remote_participants, seconds
        ):
            if turns.state.end_reason:
                return
            conversation.resume()
            if Activity.STARTUP in turns.state.under_way:
                conversation.speaker.say(self._opening)
                conversation.begin()
            await turns.until(lambda state: not state.user.present)
        turns.send(Ended(EndReason.OWNER_LEFT))

    async def _end_when_idle(self) -> None:
        await self._turns.until_steady(lambda state: not state.busy, self._joined.settings.idle_seconds)
        self._turns.send(Ended(EndReason.IDLE))

    async def _end_when_stalled(self) -> None:
        """A pipeline that hangs, or a microphone that carries steady noise, looks busy for ever."""
        turns, seconds = self._turns, self._joined.settings.idle_seconds + _STALL_SECONDS
        while await turns.until(partial(_has_moved_on, turns.state), seconds):
            pass
        turns.send(Failed(ending.STALLED) if turns.state.keeps_user_waiting else Ended(EndReason.IDLE))

    def _on_left(self, participant: rtc.RemoteParticipant) -> None:
        if participant.identity == self._identity:
            self._conversation.pause()

    def _on_hang_up(self, call: rtc.RpcInvocationData) -> str:
        if call.caller_identity != self._identity:
            raise rtc.RpcError(rtc.RpcError.ErrorCode.APPLICATION_ERROR, "This is not your session.")
        self._turns.send(Ended(EndReason.HUNG_UP))
        self._conversation.pause()
        return ""


def _has_moved_on(before: TurnState, now: TurnState) -> bool:
    return (before.agent, before.user.speaking) != (now.agent, now.user.speaking)
