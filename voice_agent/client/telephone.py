"""A telephone and the bridge in one: it joins a call's room as LiveKit's SIP bridge would, at 8 kHz, with keys."""

import asyncio
from collections.abc import Sequence
from enum import StrEnum
from functools import partial
from uuid import UUID

from livekit import api, rtc

from knowledge import dials, lines
from knowledge.database import Database
from knowledge.lines import Line
from knowledge.sessions import Invited
from policy.errors import InvalidInputError, UnavailableError
from telephony import leg, numbers
from telephony.trunks import SipApi
from voice_agent.client import script, talk
from voice_agent.client.microphones import PlayedMicrophone
from voice_agent.client.room_client import RoomClient, Said
from voice_agent.client.steps import Play, Playable, Press, Type
from voice_agent.gateway import participant
from voice_agent.gateway.participant import Seat
from voice_agent.runtime.addresses import LiveKit


class FarEnd(StrEnum):
    """What a telephone that is rung does."""

    ANSWERED = "answered"
    BUSY = "busy"
    DECLINED = "declined"
    UNANSWERED = "unanswered"
    UNKNOWN = "unknown"


_CODES = {FarEnd.BUSY: "486", FarEnd.DECLINED: "603", FarEnd.UNKNOWN: "404"}
TELEPHONE_RATE = 8000
_RING_SECONDS = 0.5


def check_caller(caller: str, line: Line) -> None:
    if numbers.caller_id(caller, line.number) is None and not numbers.is_withheld(caller):
        raise InvalidInputError(
            f"{caller[:40]!r} is not a telephone number.", "Write it like +12025550100, or `anonymous`."
        )


def _seat(invited: Invited, dispatch_name: str, line: str, number: str) -> Seat:
    dispatch = api.RoomAgentDispatch(agent_name=dispatch_name, metadata=invited.ticket)
    room = api.RoomConfiguration(max_participants=1, agents=[dispatch])
    return Seat(invited.session.room, invited.session.participant, number, line, room)


class Telephone:
    def __init__(
        self, livekit: LiveKit, room_client: RoomClient, transfers: FarEnd = FarEnd.ANSWERED
    ) -> None:
        self.room_client = room_client
        self.microphone = PlayedMicrophone(TELEPHONE_RATE)
        self.room_name = ""
        # Keys that the agent pressed.
        self.keys = ""
        self._livekit = livekit
        self._transfers = transfers
        room_client.room.on("sip_dtmf_received", self._on_key)

    async def call(self, sip_client: SipApi, line: Line, caller: str, wait_seconds: float) -> None:
        """Returns when it is answered or turned away. `caller` is sent as it is, as a carrier would send it."""
        await self._join(
            participant.seat_for_caller(caller, line.number, sip_client.room_for(line)), "ringing"
        )
        await self._until_answered(wait_seconds)

    async def call_invited(
        self, invited: Invited, dispatch_name: str, line: str, caller: str, wait_seconds: float
    ) -> None:
        """As `call`, for a test: its session is there already, and the dispatch carries its ticket."""
        await self._join(_seat(invited, dispatch_name, line, caller), "ringing")
        await self._until_answered(wait_seconds)

    async def answer_invited(
        self, invited: Invited, dispatch_name: str, line: str, number: str, does: FarEnd, wait_seconds: float
    ) -> None:
        """As `answer`, for a test. It is in the room before the agent, which then dials nothing."""
        await self._join(_seat(invited, dispatch_name, line, number), "dialing")
        await self._until_agent_is_there(wait_seconds)
        await self._ring(does, _RING_SECONDS)

    async def _until_answered(self, wait_seconds: float) -> None:
        await self._until_agent_is_there(wait_seconds)
        await self._become({leg.CALL_STATUS: "active"})

    async def _until_agent_is_there(self, wait_seconds: float) -> None:
        await self.room_client.wait_for_agent(
            wait_seconds, partial(talk.was_dispatched, self._livekit, self.room_name)
        )
        await self.room_client.until(lambda: self.room_client.has_audio or self.room_client.over, 60)

    async def answer(
        self,
        database: Database,
        account_id: UUID,
        does: FarEnd = FarEnd.ANSWERED,
        ring: float = _RING_SECONDS,
        wait_seconds: float = 300,
        number: str | None = None,
    ) -> None:
        """Be the far end of the next call that is dialled on a local line, to this number or to any."""
        try:
            async with asyncio.timeout(wait_seconds):
                while True:
                    async with database.account(account_id) as scope:
                        own = {line.id: line for line in await lines.every(scope)}
                        dial = await dials.take(scope, own, number, simulated=True)
                        if dial and await dials.use(scope, dial):
                            break
                    await asyncio.sleep(0.2)
        except TimeoutError:
            raise UnavailableError(
                f"No call was dialled on a local line in {wait_seconds:g} seconds.",
                "Place one with `voice-agent call place`.",
            ) from None
        await self._join(Seat(dial.room, dial.participant, dial.target, own[dial.line_id].number), "dialing")
        await self._ring(does, ring)

    async def _ring(self, does: FarEnd, ring: float) -> None:
        await self._become(
            {leg.STATUS_CODE: _CODES[does]} if does in _CODES else {leg.CALL_STATUS: "ringing"}
        )
        await self.room_client.until(lambda: self.room_client.over, ring if does is FarEnd.ANSWERED else None)
        await self._become({leg.CALL_STATUS: "active"})

    async def play(self, steps: Sequence[Playable]) -> None:
        async def do(step: Play | Press | Type) -> None:
            if isinstance(step, Press):
                await self.press(step.keys)
            elif isinstance(step, Play):
                self.room_client.notes_own_words = step.text is None
                self.room_client.note(Said("user", step.text or ""))
                await self.microphone.play(step.samples)

        await script.play(self.room_client, steps, do)

    async def press(self, keys: str) -> None:
        for key in keys:
            await participant.send_key(self.room_client.room, key)
            await asyncio.sleep(0.05)

    async def hold(self, held: bool) -> None:
        await self._become({leg.HELD: "true" if held else "false"})

    async def aclose(self) -> None:
        """Hang up."""
        await self._become({leg.CALL_STATUS: "hangup"})
        await self.room_client.leave()
        await self.microphone.aclose()

    async def _join(self, seat: Seat, status: str) -> None:
        self.room_name = seat.room
        token = participant.token_for(self._livekit, seat, status, simulated=True)
        await self.room_client.enter(self._livekit.url, token, self.microphone.track)
        if self.room_client.room.isconnected():
            self.room_client.room.local_participant.register_rpc_method(leg.TRANSFER, self._on_transfer)

    async def _become(self, attributes: dict[str, str]) -> None:
        if not self.room_client.over:
            await participant.set_attributes(self.room_client.room, attributes)

    async def _on_transfer(self, _: rtc.RpcInvocationData) -> str:
        if self._transfers is FarEnd.UNANSWERED:
            await self.room_client.until(lambda: self.room_client.over, None)
        return self._transfers.value

    def _on_key(self, key: rtc.SipDTMF) -> None:
        self.keys += key.digit
