"""Keeps a session's room to its one participant.

The room admits one, so nobody can join while the owner is there. But while the owner reloads, the place is
free to whoever holds LiveKit's keys. Such a stranger gets no track, and is put out.
"""

import asyncio
import logging
from typing import NoReturn

import aiohttp
from livekit import api, rtc

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 0.25


def admit_only(room: rtc.Room, identity: str) -> None:
    owner = rtc.ParticipantTrackPermission(participant_identity=identity, allow_all=True)
    room.local_participant.set_track_subscription_permissions(
        allow_all_participants=False, participant_permissions=[owner]
    )


async def has_agent(livekit: api.LiveKitAPI, room: str) -> bool:
    """After a server restart, a dispatch can be sent again into its own live room."""
    listed = await livekit.room.list_participants(api.ListParticipantsRequest(room=room))
    return any(participant.kind == api.ParticipantInfo.Kind.AGENT for participant in listed.participants)


async def remove_strangers(livekit: api.LiveKitAPI, room: rtc.Room, identity: str) -> NoReturn:
    """The server is asked, since a hidden participant raises no event in the room."""
    looked_with_owner = warned = False
    while True:
        present = identity in room.remote_participants
        if not (present and looked_with_owner):
            try:
                await _remove_others(livekit, room.name, {identity, room.local_participant.identity})
                looked_with_owner = present
            except (api.TwirpError, aiohttp.ClientError, TimeoutError):
                if not warned:
                    logger.warning("Room %s could not be checked for strangers", room.name, exc_info=True)
                warned = True
        await asyncio.sleep(_LOOK_SECONDS)


async def _remove_others(livekit: api.LiveKitAPI, room: str, allowed: set[str]) -> None:
    listed = await livekit.room.list_participants(api.ListParticipantsRequest(room=room))
    for participant in listed.participants:
        if participant.identity not in allowed:
            logger.warning("A stranger was put out of %s", room)
            await livekit.room.remove_participant(
                api.RoomParticipantIdentity(room=room, identity=participant.identity)
            )
