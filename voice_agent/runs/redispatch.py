"""Owners and callers who are in their room and have no agent: it is sent for again, and an owner is told why.

A dispatch fires once, when the room is made. A worker that was away, draining or full then never hears of it.
"""

import asyncio
import contextlib
import json
import logging
import time
import uuid
from typing import NoReturn

from livekit import api

from knowledge import lines, sessions
from knowledge.database import Database
from telephony.livekit_client import LiveKitClient, livekit_client
from telephony.trunks import ROOM_PREFIX
from voice_agent.conversation.invitation import dispatch_name
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

NO_WORKER = (
    "The agent has not come: no worker is registered with LiveKit, or all are full. "
    "Start `voice-agent dev` or `voice-agent worker`."
)
_PATIENCE_SECONDS = 4
_OFFER_SECONDS = 3
# Well past the time for which a trunk lets a call ring.
_RINGING_SECONDS = 120
# The topic of the chat messages that LiveKit's web components show and a server can send.
_CHAT_TOPIC = "lk-chat-topic"


async def keep_watching(database: Database, settings: Settings) -> NoReturn:
    while True:
        await asyncio.sleep(2)
        try:
            if server := addresses.livekit(settings):
                await look(database, server)
        except Exception:
            logger.debug("The waiting rooms could not be looked at", exc_info=True)


async def look(database: Database, server: addresses.LiveKit) -> None:
    ours = await dispatch_name(database)
    async with database.operator() as scope:
        # Two runners at once would send two agents.
        if not await sessions.try_lock_waiting_rooms(scope):
            return
        invited = await sessions.pending_rooms(scope)
        has_lines = await lines.any_exist(scope)
        if not (invited or has_lines):
            return
        async with livekit_client(server.url, server.key, server.secret) as livekit:
            # Nothing in Postgres knows of a caller before an agent has come.
            wanted = api.ListRoomsRequest(names=() if has_lines else invited)
            rooms = (await livekit.room.list_rooms(wanted)).rooms
            calls = [room.name for room in rooms if _may_be_ringing(room)]
            ringing = await sessions.rooms_without_session(scope, calls)
            for room in sorted(rooms, key=lambda room: room.creation_time):
                if room.name in invited or room.name in ringing:
                    # It may have closed since it was listed.
                    with contextlib.suppress(api.TwirpError):
                        await _send_again(livekit, room, ours, tell=room.name in invited)


def _may_be_ringing(room: api.Room) -> bool:
    return room.name.startswith(ROOM_PREFIX) and time.time() - room.creation_time < _RINGING_SECONDS


async def _send_again(livekit: LiveKitClient, room: api.Room, agent_name: str, *, tell: bool) -> None:
    if time.time() - room.creation_time < _PATIENCE_SECONDS:
        return
    dispatches = await livekit.agent_dispatch.list_dispatch(room.name)
    if not dispatches or any(one.state.jobs or one.agent_name != agent_name for one in dispatches):
        return
    first, *retries = sorted(dispatches, key=lambda dispatch: dispatch.state.created_at)
    # A worker may be about to take it.
    if retries and time.time() - retries[-1].state.created_at / 1e9 < _OFFER_SECONDS:
        return
    if tell and not room.metadata:
        await _tell(livekit, room.name)
    for retry in retries:
        await livekit.agent_dispatch.delete_dispatch(retry.id, room.name)
    await livekit.agent_dispatch.create_dispatch(
        api.CreateAgentDispatchRequest(room=room.name, agent_name=agent_name, metadata=first.metadata)
    )


async def _tell(livekit: LiveKitClient, room: str) -> None:
    message = {"id": uuid.uuid4().hex, "timestamp": round(time.time() * 1000), "message": NO_WORKER}
    await livekit.room.send_data(
        api.SendDataRequest(room=room, data=json.dumps(message).encode(), topic=_CHAT_TOPIC)
    )
    await livekit.room.update_room_metadata(
        api.UpdateRoomMetadataRequest(room=room, metadata=json.dumps({"problem": NO_WORKER}))
    )
