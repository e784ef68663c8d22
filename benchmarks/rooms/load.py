"""More and more calls at once, all talking: what each costs, and how many fit."""

import asyncio
import contextlib
import math
import random
import time
from collections import Counter
from functools import partial
from statistics import fmean

import psutil

from benchmarks.rooms.caller import Caller
from benchmarks.rooms.figures import percentile
from benchmarks.rooms.turns import latencies
from benchmarks.rooms.utterances import finished
from benchmarks.targets import Target

_STEP = 2
_MOST_CALLS = 64
_LEAST_TURNS = 20
# The number of calls at which the processor time is compared.
_COSTED_CALLS = 4
_CPU_RATIO = 0.6
_GROWTH = 1.25
_WINDING_UP_SECONDS = 3
_THEIR_WAY = {"variant": "unheld"}


async def cpu_per_call(bare, ours, beside_ours, clips):
    """`beside_ours` gives the other processes that work for our calls, by name."""
    print(
        f"\nCPU in % of a core for each of {_COSTED_CALLS} calls, over {_LEAST_TURNS} turns and without joining. "
        "What the calls share is divided among them."
    )
    theirs = partial(_cost, bare, dict, finished(clips), _THEIR_WAY)
    our = partial(_cost, ours, beside_ours, finished(clips), {})
    # In this order, a machine that is getting slower or faster favours neither.
    first, *between, last = [await cost() for cost in (theirs, our, our, theirs)]
    their_cost, our_cost = fmean([first, last]), fmean(between)
    return Target(
        "CPU per call",
        f"at most {_CPU_RATIO:.2f} x A",
        f"{our_cost:.1f}% of a core = {our_cost / their_cost:.3f} x A's {their_cost:.1f}%",
        our_cost <= _CPU_RATIO * their_cost,
    )


async def calls_at_once(bare, ours, clips):
    print("\nCalls at once: p95 reply latency in ms")
    theirs, our = await _ramp(bare, finished(clips), _THEIR_WAY), await _ramp(ours, finished(clips), {})
    measure = "Concurrent calls before p95 latency grows by a quarter"
    return Target(measure, "no fewer than A", f"{our}; A {theirs}", our >= theirs)


async def _cost(contender, beside, clips, how):
    async with contextlib.AsyncExitStack() as calls:
        if not (callers := await _join(calls, contender, _COSTED_CALLS, how)):
            return math.nan
        used, began = _processor_seconds(contender, beside()), time.monotonic()
        turns = await _talk(callers, clips)
        call_seconds, shares = (time.monotonic() - began) * len(callers), Counter()
        for (part, pid), now in _processor_seconds(contender, beside()).items():
            shares[part] += 100 * (now - used.get((part, pid), 0)) / call_seconds
    parts = ", ".join(f"{part} {share:.2f}" for part, share in shares.most_common())
    print(f"  {contender.name:6} {shares.total():.1f}: {parts}")
    await asyncio.sleep(_WINDING_UP_SECONDS)
    # Waiting in vain is cheap.
    if unanswered := sum(turn.latency is None for turn in turns):
        print(f"  {contender.name:6} left {unanswered} turns unanswered, so that figure does not count")
        return math.nan
    return shares.total()


async def _ramp(contender, clips, how):
    callers, base, held = [], None, 0
    async with contextlib.AsyncExitStack() as calls:
        while len(callers) < _MOST_CALLS and (joined := await _join(calls, contender, _STEP, how)):
            callers += joined
            p95 = percentile(latencies(await _talk(callers, clips)), 95)
            print(f"  {contender.name:6} {len(callers):2} calls: {p95:,.0f}")
            base = base or p95
            if p95 > _GROWTH * base:
                break
            held = len(callers)
    return held


async def _join(calls, contender, count, how):
    callers = [Caller(contender) for _ in range(count)]
    for caller in callers:
        calls.push_async_callback(caller.leave)
        if await caller.enter(**how) is None:
            print(f"  {contender.name:6} a call got no greeting")
            return []
    return callers


async def _talk(callers, clips):
    """Every contender is told the same."""
    count = max(math.ceil(_LEAST_TURNS / len(callers)), 4)

    async def talk(caller, chance):
        return [await caller.say(chance.choice(clips), after=chance.uniform(0, 1)) for _ in range(count)]

    talks = await asyncio.gather(*(talk(caller, random.Random(n)) for n, caller in enumerate(callers)))
    return [turn for turns in talks for turn in turns]


def _processor_seconds(contender, beside):
    """By part and process. Most of a job's other threads are WebRTC's."""
    worker, *jobs = contender.processes()
    used = {}
    for part, processes in {"worker": [worker], "jobs' other threads": jobs, **beside}.items():
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                seconds = sum(process.cpu_times()[:2])
                if process in jobs:
                    main = min(process.threads(), key=lambda thread: thread.id != process.pid)
                    used["jobs' event loops", process.pid] = in_loop = main.user_time + main.system_time
                    seconds -= in_loop
                used[part, process.pid] = seconds
    return used
