"""The far end of one call, as a participant of its room: ringing it, keys, transfer, and dropping it.

On a local line there is no bridge, and `call simulate` plays its part.
"""

import asyncio
import contextlib
from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

import aiohttp
from livekit import api, rtc

from knowledge.lines import Line
from knowledge.sessions import EndReason
from telephony.encryption import is_encrypted, set_encryption
from telephony.livekit_client import LiveKitClient

CALL_STATUS = "sip.callStatus"
PHONE_NUMBER = "sip.phoneNumber"
# Between a job and `call simulate`, in place of what the bridge's API would answer.
SIMULATED_CODE = "simulated.sipStatusCode"
SIMULATED_TRANSFER = "simulated.transfer"
KEYS = "0123456789*#"

_CHANGES: tuple[rtc.room.EventTypes, ...] = (
    "participant_connected",
    "participant_attributes_changed",
    "participant_disconnected",
    "connection_state_changed",
    "disconnected",
)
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
    "Turn on SRTP at the carrier, or give the line --trunk-transport tcp."
)


class NotAnswered(NamedTuple):
    reason: EndReason
    problem: str | None = None


class Leg:
    def __init__(self, livekit: LiveKitClient, room: rtc.Room, identity: str, line: Line) -> None:
        self._livekit = livekit
        self._room = room
        self._identity = identity
        self._line = line

    @property
    def status(self) -> str | None:
        """None if it is not in the room."""
        participant = self._room.remote_participants.get(self._identity)
        return participant.attributes.get(CALL_STATUS, "") if participant else None

    @property
    def room_closed(self) -> bool:
        return not self._room.isconnected()

    @property
    def is_up(self) -> bool:
        return not self.room_closed and self.status not in (None, "hangup")

    def on_change(self, changed: Callable[[], None]) -> None:
        """It is called whenever `status` or `room_closed` may have changed."""
        for event in _CHANGES:
            self._room.on(event, lambda *_: changed())

    def on_key(self, pressed: Callable[[str], None]) -> None:
        def received(key: rtc.SipDTMF) -> None:
            # Anyone who may publish data can send these.
            if (
                key.participant
                and key.participant.identity == self._identity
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
            participant_identity=self._identity,
            wait_until_answered=True,
        )
        request.ringing_timeout.FromTimedelta(timedelta(seconds=ring_seconds))
        request.max_call_duration.FromTimedelta(timedelta(seconds=call_seconds + 15))
        # The trunk says so too, unless it is one that has not been brought up to date yet.
        set_encryption(request, self._line)
        try:
            await self._livekit.sip.create_sip_participant(request)
        except _FAILURES as error:
            code = getattr(error, "sip_status_code", None)
            if code is None and getattr(error, "code", None) in ("canceled", "deadline_exceeded"):
                return NotAnswered(EndReason.NO_ANSWER)
            if is_encrypted(self._line) and (code in _AUDIO_REFUSED or _PLAIN_ANSWER in str(error)):
                return NotAnswered(EndReason.TRUNK_FAILURE, _NO_SRTP)
            return _not_answered(code)
        return None

    async def until_active(self, ring_seconds: float) -> NotAnswered | None:
        """For a call in, and for one out on a local line."""
        came, changed = False, asyncio.Event()
        self.on_change(changed.set)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(ring_seconds):
                while self.status != "active":
                    far = self._room.remote_participants.get(self._identity)
                    if far and (code := far.attributes.get(SIMULATED_CODE, "")).isdecimal():
                        return _not_answered(int(code))
                    if came and not far:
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
                far = self._room.remote_participants.get(self._identity)
                if far and SIMULATED_TRANSFER in far.attributes:
                    answered = await self._room.local_participant.perform_rpc(
                        destination_identity=self._identity,
                        method=SIMULATED_TRANSFER,
                        payload="",
                        response_timeout=seconds,
                    )
                    return answered == "answered"
                request = api.TransferSIPParticipantRequest(
                    room_name=self._room.name,
                    participant_identity=self._identity,
                    transfer_to=self._uri(target),
                )
                request.ringing_timeout.FromTimedelta(timedelta(seconds=seconds))
                answer = await self._livekit.sip.transfer_sip_participant(request)
        except (*_FAILURES, rtc.RpcError):
            return False
        # Servers before the field was added answer with nothing, and raise if it failed.
        return answer.status != api.SIPTransferStatus.STS_TRANSFER_FAILED

    def _uri(self, target: str) -> str:
        return target if target.startswith("sip") else f"tel:{target}"


def _not_answered(code: int | None) -> NotAnswered:
    if code in _BY_CODE:
        assert code
        unknown = _BY_CODE[code] is EndReason.UNKNOWN_NUMBER
        return NotAnswered(
            _BY_CODE[code], f"The carrier does not know that number ({code})." if unknown else None
        )
    cause = f"The trunk answered {code}." if code else "LiveKit's SIP bridge did not place the call."
    return NotAnswered(EndReason.TRUNK_FAILURE, f"{cause} Run `voice-agent line check`.")
