"""Twice as many callers as a worker can serve: whether those it takes are served well, and the others told soon."""

import asyncio
import contextlib
import math
import random
import time
import uuid
from typing import NamedTuple

from livekit import api, rtc

from benchmarks.rooms.caller import PATIENCE_SECONDS, Caller
from benchmarks.rooms.contenders import Ours
from benchmarks.rooms.figures import percentile
from benchmarks.rooms.turns import latencies
from benchmarks.rooms.utterances import finished
from benchmarks.targets import Target
from knowledge import agents, lines
from voice_agent.conversation.sip_api import sip_api
from voice_agent.gateway.participant import leg_token
from voice_agent.runtime import addresses

_GROWTH = 1.3
_TOLD_MS = 3000
# Longer than the worker counts a call as joining.
_RAMP_SECONDS = 8
_AGAIN_SECONDS = 5
_RINGS = 3
_METHOD = (
    "\nOverload. The capacity is how many talking callers a worker with its default limit on processors takes, one "
    "after another.\nTwice as many then come together and talk for {seconds:.0f} s, and those who are refused keep "
    "calling. Idle is one call on the same worker."
)


class _Outcome(NamedTuple):
    turns: list
    # The ms from connecting until it was told, for a call that was refused.
    told: float | None = None
    dropped: bool = False


class _RefusableCaller(Caller):
    async def visit(self, clips, chance, goes_on, **how):
        """Talks for as long as `goes_on` is true of its turns so far."""
        turns, began, entering = [], time.monotonic(), asyncio.create_task(self.enter(**how))
        try:
            while not entering.done():
                if '"ended"' in self._room.metadata:
                    return _Outcome([], 1000 * (time.monotonic() - began))
                await asyncio.sleep(0.05)
            if entering.result() is None:
                return _Outcome([], dropped=True)
            while goes_on(turns):
                turns.append(await self.say(chance.choice(clips), after=chance.uniform(0, 1)))
            unanswered = any(turn.latency is None for turn in turns)
            return _Outcome(turns, dropped=unanswered or not self._room.remote_participants)
        finally:
            entering.cancel()
            await self.leave()


async def measure(arena, clips, idle_turns=20, seconds=60, seed=0):
    """No other worker of ours may be running, or it would take the calls."""
    clips = finished(clips)
    ours, chance = Ours("admitting", arena, minds_cpu=True), random.Random(seed)
    print(_METHOD.format(seconds=seconds))

    def visit(goes_on):
        return asyncio.create_task(_RefusableCaller(ours).visit(clips, chance, goes_on, agent=agent))

    async with _telephone(arena) as ring, ours.running():
        agent = await ours.on_fixed_models()
        # A worker's first turn is slow, and would flatter the ratio.
        _, *idle = (await visit(lambda turns: len(turns) <= idle_turns)).turns
        capacity = await _capacity(visit)
        await asyncio.sleep(_RAMP_SECONDS)
        outcomes, busy = await _overload(visit, ring, 2 * capacity, seconds)
        drained, busy_in_drain = await _drain(ours, visit, ring)
        await ours.stop()
        busy_without = [await ring() for _ in range(_RINGS)]

    taken = [one for one in outcomes if one.told is None]
    loaded = latencies([turn for one in taken for turn in one.turns])
    p95, idle_p95 = percentile(loaded, 95), percentile(latencies(idle), 95)
    dropped = sum(one.dropped for one in (*taken, drained[0]))
    return [
        Target(
            "Accepted calls dropped at twice the capacity, or in a drain",
            "none",
            f"{dropped} of {len(taken) + 1}; the capacity was {capacity}, and {2 * capacity} called",
            not dropped,
        ),
        Target(
            "Accepted calls' p95 reply time at twice the capacity",
            f"at most {_GROWTH} x idle",
            f"{p95:,.0f} ms over {len(loaded)} turns = {p95 / idle_p95:.2f} x {idle_p95:,.0f} ms over {idle_turns}",
            p95 <= _GROWTH * idle_p95,
        ),
        _told("under load", busy, [one.told for one in outcomes if one.told]),
        _told("in a drain", busy_in_drain, [one.told or math.inf for one in drained[1:]]),
        _told("with no worker", busy_without, []),
    ]


async def _capacity(visit):
    visits = []

    def has_room(*_):
        return not any(one.done() for one in visits)

    while has_room():
        visits.append(visit(has_room))
        await asyncio.wait(visits[-1:], timeout=_RAMP_SECONDS)
    return sum(one.told is None for one in await asyncio.gather(*visits))


async def _overload(visit, ring, callers, seconds):
    ends, outcomes, busy = time.monotonic() + seconds, [], []

    async def keep_calling():
        while time.monotonic() < ends:
            outcomes.append(await visit(lambda _: time.monotonic() < ends))
            await asyncio.sleep(random.uniform(0.5, 1.5) * _AGAIN_SECONDS)

    async def keep_ringing():
        # From when the others have taken what room there is.
        await asyncio.sleep(seconds / 3)
        while time.monotonic() < ends:
            busy.append(await ring())
            await asyncio.sleep(_AGAIN_SECONDS)

    await asyncio.gather(keep_ringing(), *(keep_calling() for _ in range(callers)))
    return outcomes, [ms for ms in busy if ms is not None]


async def _drain(ours, visit, ring):
    """The first outcome is of the call that keeps the worker from leaving."""
    over = False
    staying = visit(lambda _: not over)
    await asyncio.sleep(_AGAIN_SECONDS)
    ours.hold_back()
    await asyncio.sleep(0.5)
    owners = [await visit(lambda _: False) for _ in range(_RINGS)]
    busy = [await ring() or math.inf for _ in range(_RINGS)]
    over = True
    return [await staying, *owners], busy


@contextlib.asynccontextmanager
async def _telephone(arena):
    """Gives a function that rings a line, and returns the ms until the leg was dropped, or None if it was answered."""
    sealed = addresses.vault(arena.settings).seal(lines.Credentials().model_dump_json())
    async with arena.database.account(arena.account_id) as scope:
        line = await lines.put(scope, (await agents.find(scope)).id, "+12025550100", lines.Options(), sealed)
    async with sip_api(arena.database, arena.settings) as sip_client:
        configuration = sip_client.room_for(line)

    async def ring():
        token = leg_token(arena.livekit, "sip_caller", "+12025550143", line.number, "ringing")
        token.with_grants(api.VideoGrants(room_join=True, room=f"call-{uuid.uuid4().hex}"))
        room, news, began = rtc.Room(), asyncio.Queue(), time.monotonic()
        room.on("disconnected", lambda *_: news.put_nowait(1000 * (time.monotonic() - began)))
        room.on("track_published", lambda *_: news.put_nowait(None))
        await room.connect(arena.livekit.url, token.with_room_config(configuration).to_jwt())
        try:
            return await asyncio.wait_for(news.get(), PATIENCE_SECONDS)
        except TimeoutError:
            return math.inf
        finally:
            await room.disconnect()

    try:
        yield ring
    finally:
        async with arena.database.account(arena.account_id) as scope:
            await lines.remove(scope, line)


def _told(when, by_phone, owners):
    figures = [
        f"{len(times)} {who}: median {percentile(times, 50):,.0f} ms, at most {max(times):,.0f}"
        for who, times in (("by phone", by_phone), ("owners", owners))
        if times
    ]
    return Target(
        f"From calling until a refused caller knows, {when}",
        f"at most {_TOLD_MS:,} ms",
        "; ".join(figures) or "nobody was refused",
        max([*by_phone, *owners], default=math.inf) <= _TOLD_MS,
    )
