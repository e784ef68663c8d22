"""The far end of a call as a participant of its room, described as LiveKit's SIP bridge describes one.

The gateway, `call simulate` and the console's test call all join this way, and `telephony.leg` is the agent's side.
"""

import asyncio
import contextlib
import re
import secrets
from typing import NamedTuple

from livekit import api, rtc

from telephony import leg
from voice_agent.runtime.addresses import LiveKit

_TELL_SECONDS = 3


class Seat(NamedTuple):
    room: str
    identity: str
    # The other party's, as the network sent it.
    number: str
    line_number: str
    # With it, joining creates the room and sends for an agent.
    configuration: api.RoomConfiguration | None = None


def seat_for_caller(caller: str, line_number: str, configuration: api.RoomConfiguration) -> Seat:
    shown = re.sub(r"[^\w+]", "", caller, flags=re.ASCII)[:32] or "anonymous"
    return Seat(f"call-_{shown}_{secrets.token_hex(6)}", f"sip_{shown}", caller, line_number, configuration)


def leg_token(
    livekit: LiveKit, identity: str, number: str, line: str, status: str, *, simulated: bool = True
) -> api.AccessToken:
    """It has no grant yet."""
    attributes = {
        "sip.callID": f"SCL_{secrets.token_hex(6)}",
        "sip.trunkPhoneNumber": line,
        leg.PHONE_NUMBER: number,
        leg.CALL_STATUS: status,
        leg.TRANSFER: "true",
    } | ({leg.SIMULATED: "true"} if simulated else {})
    token = api.AccessToken(livekit.key, livekit.secret)
    return token.with_identity(identity).with_kind("sip").with_attributes(attributes)


def token_for(livekit: LiveKit, seat: Seat, status: str, *, simulated: bool) -> str:
    token = leg_token(
        livekit, seat.identity, seat.number, seat.line_number, status, simulated=simulated
    ).with_grants(api.VideoGrants(room_join=True, room=seat.room, can_update_own_metadata=True))
    return (token.with_room_config(seat.configuration) if seat.configuration else token).to_jwt()


async def set_attributes(room: rtc.Room, attributes: dict[str, str]) -> None:
    if room.isconnected():
        with contextlib.suppress(Exception):  # the room is being deleted
            async with asyncio.timeout(_TELL_SECONDS):
                await room.local_participant.set_attributes(attributes)


async def send_key(room: rtc.Room, key: str) -> None:
    await room.local_participant.publish_dtmf(code=leg.KEYS.index(key), digit=key)
