"""Rooms that no worker has come to. A caller gets a busy signal, and for anyone else a worker is sent for again.

A dispatch fires once, when the room is made. A worker that was away, draining or full then never hears of it again.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import NoReturn

import aiohttp
from livekit import api

from knowledge import lines, sessions
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal import wrap_up
from policy.call_rules import Limits
from telephony.livekit_client import LiveKitClient, livekit_client
from telephony.trunks import LINE_PREFIX, ROOM_PREFIX
from voice_agent.conversation import unserved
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
# A worker that is full has turned a caller away by then, and has said why.
_BUSY_SECONDS = 2.2
# Well past the time for which a trunk lets a call ring.
_RINGING_SECONDS = 120
_LOOK_SECONDS = 2.0


async def keep_watching(database: Database, settings: Settings) -> NoReturn:
    failing = False
    while True:
        pause = _LOOK_SECONDS
        try:
            if server := addresses.livekit(settings):
                pause = await look(database, server, settings.call_limits)
            failing = False
        except DatabaseAwayError:
            logger.debug("The waiting rooms must wait for Postgres")
        except Exception:
            if not failing:
                logger.warning(
                    "The waiting rooms cannot be looked at, so no worker is sent for again", exc_info=True
                )
            failing = True
        await asyncio.sleep(pause)


async def look(database: Database, server: addresses.LiveKit, limits: Limits) -> float:
    """Returns the seconds until the next look is due."""
    ours = await dispatch_name(database)
    async with database.operator() as scope:
        invited = await sessions.pending_rooms(scope)
        has_lines = await lines.any_exist(scope)
    if not (invited or has_lines):
        return _LOOK_SECONDS
    async with livekit_client(server.url, server.key, server.secret) as livekit:
        # Nothing in Postgres knows of a caller before an agent has come.
        wanted = api.ListRoomsRequest(names=() if has_lines else invited)
        rooms = sorted((await livekit.room.list_rooms(wanted)).rooms, key=_age, reverse=True)
        async with database.operator() as scope:
            without = await sessions.rooms_without_session(
                scope, [one.name for one in rooms if _is_call(one)]
            )
        ringing = [room for room in rooms if room.name in without]
        due = [room for room in ringing if _age(room) >= _BUSY_SECONDS]
        await asyncio.gather(*(_turn_away(livekit, database, limits, room, ours) for room in due))
        if waiting := [room for room in rooms if room.name in invited and _age(room) >= _PATIENCE_SECONDS]:
            async with database.operator() as scope:
                # Two runners at once would send two agents.
                for room in waiting if await sessions.try_lock_waiting_rooms(scope) else ():
                    with _failure_logged("A worker could not be sent for again", room):
                        await _send_again(livekit, room, ours)
    return min([_LOOK_SECONDS, *(_BUSY_SECONDS - _age(room) for room in ringing if room not in due)])


@contextlib.contextmanager
def _failure_logged(what: str, room: api.Room) -> Iterator[None]:
    """The other rooms are still seen to, and this one again at the next look."""
    try:
        yield
    except api.TwirpError as error:
        # The room may have closed since it was listed.
        if error.code != api.TwirpErrorCode.NOT_FOUND:
            _warn_once(what, _shown(room), error.code)
    except (aiohttp.ClientError, TimeoutError) as error:
        _warn_once(what, _shown(room), type(error).__name__)


def _shown(room: api.Room) -> str:
    """The bridge puts the caller's number into the name of their room."""
    return room.sid if room.name.startswith(ROOM_PREFIX) else room.name


@lru_cache(maxsize=256)
def _warn_once(what: str, room: str, cause: str) -> None:
    logger.warning("%s, in room %s (%s)", what, room, cause)


def _age(room: api.Room) -> float:
    return time.time() - (room.creation_time_ms / 1000 or room.creation_time)


def _is_call(room: api.Room) -> bool:
    return room.name.startswith(ROOM_PREFIX) and _age(room) < _RINGING_SECONDS


async def _untaken(livekit: LiveKitClient, room: api.Room, agent_name: str) -> list[api.AgentDispatch]:
    """Its dispatches, oldest first, if all are for this installation and no worker has taken one."""
    dispatches = await livekit.agent_dispatch.list_dispatch(room.name)
    if any(one.state.jobs or one.agent_name != agent_name for one in dispatches):
        return []
    return sorted(dispatches, key=lambda dispatch: dispatch.state.created_at)


async def _turn_away(
    livekit: LiveKitClient, database: Database, limits: Limits, room: api.Room, agent_name: str
) -> None:
    with _failure_logged("A caller whom no worker took could not be turned away", room):
        dispatches = await _untaken(livekit, room, agent_name)
        if dispatches and (metadata := dispatches[0].metadata).startswith(LINE_PREFIX):
            await unserved.turn_caller_away(livekit, database, limits, room.name, metadata, wrap_up.NO_WORKER)


async def _send_again(livekit: LiveKitClient, room: api.Room, agent_name: str) -> None:
    if not (dispatches := await _untaken(livekit, room, agent_name)):
        return
    first, *retries = dispatches
    # A worker may be about to take it.
    if retries and time.time() - retries[-1].state.created_at / 1e9 < _OFFER_SECONDS:
        return
    if not room.metadata:
        await unserved.tell_owner(livekit, room.name, NO_WORKER)
    for retry in retries:
        await livekit.agent_dispatch.delete_dispatch(retry.id, room.name)
    await livekit.agent_dispatch.create_dispatch(
        api.CreateAgentDispatchRequest(room=room.name, agent_name=agent_name, metadata=first.metadata)
    )
