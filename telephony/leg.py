"""The far end of one call, as a participant of its room: ringing it, keys, transfer, and dropping it.

With a trunk it is LiveKit's SIP bridge. Otherwise it is the gateway or, on a local line, `call simulate`.
"""

import asyncio
import contextlib
from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

import aiohttp
from livekit import api, rtc
from pydantic import BaseModel

from knowledge.lines import Line
from knowledge.sessions import EndReason
from telephony.encryption import is_encrypted, set_encryption
from telephony.livekit_client import LiveKitClient

CALL_STATUS = "sip.callStatus"
PHONE_NUMBER = "sip.phoneNumber"
# The rest are for a far end of our own, which has no API as the bridge has. Why a call out was not answered:
STATUS_CODE = "leg.sipStatusCode"
PROBLEM = "leg.problem"
HELD = "leg.held"
# How many seconds after it reaches the leg the agent's audio is heard. A leg with this attribute takes CLEAR.
BEHIND = "leg.behind"
# An RPC that drops audio which has not been heard yet.
CLEAR = "leg.clear"
# An RPC with a `Transfer`, and the attribute of a leg that takes it.
TRANSFER = "leg.transfer"
TRANSFERRED = "answered"
# Of a leg with no telephone behind it: `call simulate`, or a test call from the console.
SIMULATED = "leg.simulated"
KEYS = "0123456789*#"

_CHANGES: tuple[rtc.room.EventTypes, ...] = (
    "participant_connected",
    "participant_attributes_changed",
    "participant_disconnected",
    "connection_state_changed",
    "disconnected",
)
_DROP_SECONDS = 3
_FAILURES = (api.TwirpError, aiohttp.ClientError, TimeoutError)
_BY_CODE = {
    **dict.fromkeys((486, 600), EndReason.BUSY),
    **dict.fromkeys((603, 607, 608), EndReason.DECLINED),
    **dict.fromkeys((408, 480, 487), EndReason.NO_ANSWER),
    **dict.fromkeys((404, 410, 484, 604), EndReason.UNKNOWN_NUMBER),
}
# A carrier without SRTP refuses with one of these codes, or answers with plain audio, which the bridge refuses.
_AUDIO_REFUSED = (488, 606)
_PLAIN_ANSWER = "no common encryption"
_NO_SRTP = (
    "The carrier did not accept encrypted audio, which a tls line requires. "
    "Turn on SRTP at the carrier, or give the line the transport TCP (--trunk-transport tcp)."
)


class NotAnswered(NamedTuple):
    reason: EndReason
    problem: str | None = None


class Transfer(BaseModel, frozen=True):
    target: str
    seconds: float


class Leg:
    def __init__(self, livekit: LiveKitClient, room: rtc.Room, identity: str, line: Line) -> None:
        self._livekit = livekit
        self._room = room
        self.identity = identity
        self.line = line

    @property
    def room_name(self) -> str:
        return self._room.name

    @property
    def is_simulated(self) -> bool:
        participant = self._room.remote_participants.get(self.identity)
        return participant is not None and SIMULATED in participant.attributes

    @property
    def held(self) -> bool:
        """Whether the other party has put us on hold. The bridge and the carriers' streams do not tell."""
        participant = self._room.remote_participants.get(self.identity)
        return participant is not None and participant.attributes.get(HELD) == "true"

    @property
    def status(self) -> str | None:
        """None if it is not in the room."""
        participant = self._room.remote_participants.get(self.identity)
        return participant.attributes.get(CALL_STATUS, "") if participant else None

    @property
    def room_closed(self) -> bool:
        return not self._room.isconnected()

    @property
    def is_up(self) -> bool:
        return not self.room_closed and self.status not in (None, "hangup")

    def on_change(self, changed: Callable[[], None]) -> None:
        """It is called whenever `status`, `held` or `room_closed` may have changed."""
        for event in _CHANGES:
            self._room.on(event, lambda *_: changed())

    def on_key(self, pressed: Callable[[str], None]) -> None:
        def received(key: rtc.SipDTMF) -> None:
            # Anyone who may publish data can send these.
            if (
                key.participant
                and key.participant.identity == self.identity
                and key.digit
                and key.digit in KEYS
            ):
                pressed(key.digit)

        self._room.on("sip_dtmf_received", received)

    async def press(self, keys: str) -> None:
        for key in keys:
            await self._room.local_participant.publish_dtmf(code=KEYS.index(key), digit=key)
            # Menus miss keys that come faster.
            await asyncio.sleep(0.3)

    async def dial(
        self, trunk_id: str, number: str, ring_seconds: float, call_seconds: float
    ) -> NotAnswered | None:
        request = api.CreateSIPParticipantRequest(
            sip_trunk_id=trunk_id,
            sip_call_to=number,
            room_name=self._room.name,
            participant_identity=self.identity,
            wait_until_answered=True,
        )
        request.ringing_timeout.FromTimedelta(timedelta(seconds=ring_seconds))
        request.max_call_duration.FromTimedelta(timedelta(seconds=call_seconds + 15))
        # The trunk says so too, unless it is one that has not been brought up to date yet.
        set_encryption(request, self.line)
        try:
            await self._livekit.sip.create_sip_participant(request)
        except _FAILURES as error:
            code = getattr(error, "sip_status_code", None)
            if code is None and getattr(error, "code", None) in ("canceled", "deadline_exceeded"):
                return NotAnswered(EndReason.NO_ANSWER)
            if is_encrypted(self.line) and (code in _AUDIO_REFUSED or _PLAIN_ANSWER in str(error)):
                return NotAnswered(EndReason.TRUNK_FAILURE, _NO_SRTP)
            return _not_answered(code)
        return None

    async def until_present(self, seconds: float) -> bool:
        changed = asyncio.Event()
        self.on_change(changed.set)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.status is None and not self.room_closed:
                    await changed.wait()
                    changed.clear()
        return self.status is not None

    async def until_active(self, ring_seconds: float) -> NotAnswered | None:
        """For a call in, and for one out that the bridge does not place."""
        came, changed = False, asyncio.Event()
        self.on_change(changed.set)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(ring_seconds):
                while self.status != "active":
                    far = self._room.remote_participants.get(self.identity)
                    if far and (code := far.attributes.get(STATUS_CODE, "")).isdecimal():
                        return _not_answered(int(code), far.attributes.get(PROBLEM))
                    if (came and not far) or self.status == "hangup" or self.room_closed:
                        break
                    came = far is not None
                    await changed.wait()
                    changed.clear()
                else:
                    return None
        return NotAnswered(EndReason.NO_ANSWER)

    async def transfer(self, target: str, seconds: float) -> bool:
        """Whether the other party has been put through, by the deadline."""
        try:
            async with asyncio.timeout(seconds + 2):
                far = self._room.remote_participants.get(self.identity)
                if far and TRANSFER in far.attributes:
                    answered = await self._room.local_participant.perform_rpc(
                        destination_identity=self.identity,
                        method=TRANSFER,
                        payload=Transfer(target=target, seconds=seconds).model_dump_json(),
                        response_timeout=seconds + 1,
                    )
                    return answered == TRANSFERRED
                request = api.TransferSIPParticipantRequest(
                    room_name=self._room.name,
                    participant_identity=self.identity,
                    transfer_to=self._uri(target),
                )
                request.ringing_timeout.FromTimedelta(timedelta(seconds=seconds))
                answer = await self._livekit.sip.transfer_sip_participant(request)
        except (*_FAILURES, rtc.RpcError):
            return False
        # Servers before the field was added answer with nothing, and raise if it failed.
        return answer.status != api.SIPTransferStatus.STS_TRANSFER_FAILED

    async def drop(self) -> None:
        """Hangs up on it, or stops its ringing. It may be gone already."""
        who = api.RoomParticipantIdentity(room=self._room.name, identity=self.identity)
        with contextlib.suppress(*_FAILURES):
            await asyncio.wait_for(self._livekit.retrying.room.remove_participant(who), _DROP_SECONDS)

    def _uri(self, target: str) -> str:
        return target if target.startswith("sip") else f"tel:{target}"


def _not_answered(code: int | None, problem: str | None = None) -> NotAnswered:
    if code in _BY_CODE:
        assert code
        unknown = _BY_CODE[code] is EndReason.UNKNOWN_NUMBER
        return NotAnswered(
            _BY_CODE[code], f"The carrier does not know that number ({code})." if unknown else None
        )
    if problem:
        return NotAnswered(EndReason.TRUNK_FAILURE, problem)
    cause = f"The trunk answered {code}." if code else "LiveKit's SIP bridge did not place the call."
    return NotAnswered(EndReason.TRUNK_FAILURE, f"{cause} Run `voice-agent line check`.")
