"""A worker that is full. Its callers send and take no audio, so that a small machine carries them."""

import asyncio
import contextlib
import signal
from urllib.parse import urlsplit

import psutil
from livekit import api, rtc

from benchmarks.chaos import crowd
from knowledge import calls, metrics, notices
from knowledge.journal import wrap_up
from policy.capacity import Full
from tests.rig.fixtures import health, registered
from tests.rig.phone import phone_of
from tests.rig.waiting import eventually
from voice_agent.conversation import invitation
from voice_agent.conversation.sip_api import sip_api
from voice_agent.gateway.participant import leg_token
from voice_agent.runs import redispatch
from voice_agent.runtime import addresses
from voice_agent.worker.declined import Declined

# `make chaos` holds 25.
CALLS = 3


def answered(room):
    return any(invitation.SESSION in agent.attributes for agent in room.remote_participants.values())


async def test_c11_calls_keep_to_their_connections_and_one_that_no_worker_can_take_is_dropped_unanswered(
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

        async def turned_away(number):
            room = await ring(number)
            await eventually(lambda: not room.isconnected())
            assert not answered(room)

            async def row():
                async with phone.scope() as scope:
                    return await calls.recent(scope, number=f"+1303555{number:04d}")

            [call] = await eventually(row)
            return call.end_reason, call.problem

        # As two runners do.
        runners = [
            asyncio.create_task(redispatch.keep_watching(phone.database, home.settings)) for _ in range(2)
        ]
        for runner in runners:
            stack.callback(runner.cancel)
        assert await turned_away(100) == ("no_worker", wrap_up.NO_WORKER)
        for runner in runners:
            runner.cancel()

        worker = home.start("worker", "--no-start")
        stack.push_async_callback(asyncio.to_thread, worker.wait, 120)
        stack.callback(worker.send_signal, signal.SIGINT)
        await eventually(lambda: registered(home), 120)
        rooms = await asyncio.gather(*map(ring, range(CALLS)))
        await eventually(lambda: all(map(answered, rooms)), 180)
        family = {process.pid: process for process in psutil.Process(worker.pid).children(recursive=True)}
        held = +crowd.connections(family, urlsplit(phone.database.url).port)
        assert (len(held), max(held.values()) <= crowd.PER_CALL) == (CALLS, True)

        # As another worker does, which declined a call before this one took it.
        async with contextlib.aclosing(Declined(home.settings, phone.database, sip_client.livekit)) as other:
            other.follow(rooms[1].name, sip_client.room_for(phone.line).agents[0].metadata, Full.DRAINING)
            assert await turned_away(101) == ("no_worker", Full.SESSIONS.problem)
        await eventually(lambda: "turned away (sessions)" in home.output("worker"))
        body = {"state": "registered", "sessions": CALLS, "full": "sessions", "turned_away": 1}
        assert (await health(home), other.turned_away) == ((200, body), 0)
        assert "1303555" not in home.output("worker")
        async with phone.scope() as scope:
            assert (await metrics.gauge(scope, "day_sessions")).samples == [(["phone", "no_worker"], 2)]
            assert any("was turned away" in notice.text for notice in await notices.recent(scope))

        async def has_room():
            return (await health(home))[1]["full"] is None

        await rooms.pop().disconnect()
        await eventually(has_room)
        rooms.append(await ring(102))
        await eventually(lambda: all(map(answered, rooms)))
