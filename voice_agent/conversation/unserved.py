"""Telling a caller or an owner that no worker takes their call. It starts no process, and joins no room.

The session's row decides between this and a worker that takes the call at the last moment: whoever writes it first
has the call. A caller's room has their number in its name, so it is never logged.
"""

import asyncio
import json
import logging
import time
import uuid

import asyncpg
from livekit import api

from knowledge import sessions
from knowledge.database import Database
from knowledge.sessions import EndReason
from policy.call_rules import Limits
from policy.errors import VoiceAgentError
from telephony import inbound
from telephony.livekit_client import LiveKitClient

logger = logging.getLogger(__name__)

# The busy signal waits no longer for Postgres. The row is written all the same.
_ROW_SECONDS = 0.7
# The topic of the chat messages that LiveKit's web components show and a server can send.
_CHAT_TOPIC = "lk-chat-topic"


async def turn_caller_away(
    livekit: LiveKitClient, database: Database, limits: Limits, room: str, metadata: str, problem: str
) -> bool:
    """Whether a caller was there. The bridge answers 486 Busy Here when the room of a ringing call is deleted."""
    present = (await livekit.room.list_participants(api.ListParticipantsRequest(room=room))).participants
    caller = next((one for one in present if one.kind == api.ParticipantInfo.Kind.SIP), None)
    # A client that is still connecting would take the room's end for a fault, and try again.
    if caller is None or caller.state != api.ParticipantInfo.State.ACTIVE:
        return False
    if any(one.kind == api.ParticipantInfo.Kind.AGENT for one in present):
        return False
    ringing = inbound.Ringing(metadata, room, caller.identity, caller.attributes)
    writing = asyncio.create_task(_write_down(database, limits, ringing, problem))
    await asyncio.wait([writing], timeout=_ROW_SECONDS)
    try:
        if not writing.done() or writing.result():
            await livekit.room.delete_room(api.DeleteRoomRequest(room=room))
    finally:
        await writing
    return writing.result()


async def turn_owner_away(
    livekit: LiveKitClient, database: Database, room: str, ticket: str, problem: str
) -> bool:
    """False for any other ticket. A call out and a test are offered again, until their tickets expire."""
    if not await sessions.turn_owner_away(database, ticket, room, problem):
        return False
    await tell_owner(livekit, room, problem, EndReason.NO_WORKER)
    return True


async def tell_owner(livekit: LiveKitClient, room: str, problem: str, ended: EndReason | None = None) -> None:
    """In the chat for people, and in the room's metadata for programs."""
    message = {"id": uuid.uuid4().hex, "timestamp": round(time.time() * 1000), "message": problem}
    await livekit.room.send_data(
        api.SendDataRequest(room=room, data=json.dumps(message).encode(), topic=_CHAT_TOPIC)
    )
    metadata = json.dumps({"problem": problem} | ({"ended": ended} if ended else {}))
    await livekit.room.update_room_metadata(api.UpdateRoomMetadataRequest(room=room, metadata=metadata))


async def _write_down(database: Database, limits: Limits, ringing: inbound.Ringing, problem: str) -> bool:
    """False if a job has the call."""
    try:
        try:
            await inbound.begin(database, ringing, limits, no_worker=problem)
        except asyncpg.UniqueViolationError:
            async with database.operator() as scope:
                return not await sessions.is_live_in(scope, ringing.room)
    except VoiceAgentError as error:
        logger.warning("A call that is turned away gets no row: %s", error)
    return True
