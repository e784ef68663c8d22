"""A worker that is full. Its callers send and take no audio, so that a small machine carries them."""

import asyncio
import contextlib
import signal
from urllib.parse import urlsplit

import psutil
from livekit import api, rtc

from benchmarks.chaos import crowd
from tests.rig.phone import phone_of
from tests.rig.waiting import eventually
from voice_agent.client.telephone import leg_token
from voice_agent.conversation import invitation
from voice_agent.conversation.sip_api import sip_api
from voice_agent.runs import redispatch
from voice_agent.runtime import addresses

# `make chaos` holds 25.
CALLS = 3


def answered(room):
    return any(invitation.SESSION in agent.attributes for agent in room.remote_participants.values())


async def test_c11_calls_keep_to_their_connections_and_one_that_finds_no_worker_rings_until_there_is_one(
    home, livekit
):
    limits = {"WORKER_PORT": 0, "WORKER_SESSIONS": CALLS, "SILENCE_SECONDS": 600}
    home.variables |= livekit | {f"VOICE_AGENT_{name}": str(value) for name, value in limits.items()}
    server = addresses.running_livekit(home.settings)
    async with contextlib.AsyncExitStack() as stack:
        phone = await stack.enter_async_context(phone_of(home, max_calls=CALLS + 1))
        sip_client = await stack.enter_async_context(sip_api(phone.database, home.settings))

        async def ring(number):
            token = leg_token(server, "sip_caller", f"+1303555{number:04d}", phone.line.number, "active")
            token.with_grants(api.VideoGrants(room_join=True, room=f"call_{phone.line.id}_{number}"))
            token.with_room_config(sip_client.room_for(phone.line))
            await (room := rtc.Room()).connect(
                server.url, token.to_jwt(), rtc.RoomOptions(auto_subscribe=False)
            )
            stack.push_async_callback(room.disconnect)
            return room

        # As two runners do.
        for _ in range(2):
            stack.callback(
                asyncio.create_task(redispatch.keep_watching(phone.database, home.settings)).cancel
            )
        rooms = [await ring(0)]
        worker = home.start("worker", "--no-start")
        stack.push_async_callback(asyncio.to_thread, worker.wait, 120)
        stack.callback(worker.send_signal, signal.SIGINT)
        for number in range(1, CALLS + 1):
            # In bursts, the first of which is the one call that rang before there was a worker.
            if number in (1, CALLS):
                await eventually(lambda: all(map(answered, rooms)), 180)
            rooms.append(await ring(number))
        extra = rooms.pop()

        family = {process.pid: process for process in psutil.Process(worker.pid).children(recursive=True)}
        held = +crowd.connections(family, urlsplit(phone.database.url).port)
        listed = await home.json("call", "list", "--limit", "100")
        assert (len(held), len(listed), answered(extra)) == (CALLS, CALLS, False)
        assert max(held.values()) <= crowd.PER_CALL

        await rooms[0].disconnect()
        await eventually(lambda: answered(extra))
        assert all(map(answered, rooms[1:]))
