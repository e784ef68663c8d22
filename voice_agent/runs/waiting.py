"""Owners who are in their room and have no agent: they are told why, and the agent is sent for again.

A token's dispatch fires once, when the room is made. A worker that was away or full then never hears of it.
"""

import asyncio
import json
import logging
import time
import uuid
from typing import NoReturn

from livekit import api

from knowledge.database import Database
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

NO_WORKER = (
    "The agent has not come: no worker is registered with LiveKit, or all are full. "
    "Start `voice-agent dev` or `voice-agent worker`."
)
_PATIENCE_SECONDS = 4
# The topic of the chat messages that LiveKit's web components show and a server can send.
_CHAT_TOPIC = "lk-chat-topic"


async def keep_watching(database: Database, settings: Settings) -> NoReturn:
    while True:
        await asyncio.sleep(2)
        try:
            async with database.operator() as scope:
                rooms = [record["room"] for record in await scope.records("sessions.pending_rooms")]
            if rooms and (server := addresses.livekit(settings)):
                async with api.LiveKitAPI(server.url, server.key, server.secret) as livekit:
                    await _look(livekit, rooms)
        except Exception:
            logger.debug("The waiting rooms could not be looked at", exc_info=True)


async def _look(livekit: api.LiveKitAPI, names: list[str]) -> None:
    for room in (await livekit.room.list_rooms(api.ListRoomsRequest(names=names))).rooms:
        if time.time() - room.creation_time < _PATIENCE_SECONDS:
            continue
        dispatches = await livekit.agent_dispatch.list_dispatch(room.name)
        if not dispatches or any(dispatch.state.jobs for dispatch in dispatches):
            continue
        if not room.metadata:
            await _tell(livekit, room.name)
        first, *retries = sorted(dispatches, key=lambda dispatch: dispatch.state.created_at)
        for retry in retries:
            await livekit.agent_dispatch.delete_dispatch(retry.id, room.name)
        await livekit.agent_dispatch.create_dispatch(
            api.CreateAgentDispatchRequest(
                room=room.name, agent_name=first.agent_name, metadata=first.metadata
            )
        )


async def _tell(livekit: api.LiveKitAPI, room: str) -> None:
    message = {"id": uuid.uuid4().hex, "timestamp": round(time.time() * 1000), "message": NO_WORKER}
    await livekit.room.send_data(
        api.SendDataRequest(room=room, data=json.dumps(message).encode(), topic=_CHAT_TOPIC)
    )
    await livekit.room.update_room_metadata(
        api.UpdateRoomMetadataRequest(room=room, metadata=json.dumps({"problem": NO_WORKER}))
    )
