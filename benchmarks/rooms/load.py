"""More and more calls at once, all talking: what each costs, and how many fit."""

import asyncio
import contextlib
import math
import random
import time

import psutil

from benchmarks.rooms.caller import Caller
from benchmarks.rooms.figures import percentile
from benchmarks.rooms.turns import latencies
from benchmarks.targets import Target

_STEP = 2
_MOST_CALLS = 64
_LEAST_TURNS = 20
# The number of calls at which the processor time is compared.
_COSTED_CALLS = 4
_GROWTH = 1.25


async def measure(bare, ours, beside_ours, clips):
    """`beside_ours` gives the other processes that work for our calls."""
    print("\nCalls at once: p95 reply latency in ms, and % of a core for each call")
    their_calls, their_cost = await _ramp(bare, bare.processes, clips)
    our_calls, our_cost = await _ramp(ours, lambda: [*ours.processes(), *beside_ours()], clips)
    return [
        Target(
            "CPU per call",
            "at most 1.0 x A",
            f"{our_cost:.1f}% of a core = {our_cost / their_cost:.2f} x A's {their_cost:.1f}%",
            our_cost <= their_cost,
        ),
        Target(
            "Concurrent calls before p95 latency grows by a quarter",
            "no fewer than A",
            f"{our_calls}; A {their_calls}",
            our_calls >= their_calls,
        ),
    ]


async def _ramp(contender, processes, clips):
    chance, callers = random.Random(0), []
    base, held, cost = None, 0, math.nan

    async def talk(caller, count):
        return [await caller.say(chance.choice(clips), after=chance.uniform(0, 1)) for _ in range(count)]

    try:
        while len(callers) < _MOST_CALLS:
            joining = [Caller(contender) for _ in range(_STEP)]
            callers += joining
            if None in [await caller.enter() for caller in joining]:
                print(f"  {contender.name:6} {len(callers):2} calls: one got no greeting")
                break
            used, began = _processor_seconds(processes()), time.monotonic()
            count = max(math.ceil(_LEAST_TURNS / len(callers)), 4)
            talks = await asyncio.gather(*(talk(caller, count) for caller in callers))
            spent = sum(now - used.get(pid, 0) for pid, now in _processor_seconds(processes()).items())
            share = 100 * spent / (time.monotonic() - began) / len(callers)
            p95 = percentile(latencies([turn for turns in talks for turn in turns]), 95)
            print(f"  {contender.name:6} {len(callers):2} calls: {p95:,.0f} ms, {share:.1f}%")
            base = base or p95
            cost = share if len(callers) <= _COSTED_CALLS else cost
            if p95 > _GROWTH * base:
                break
            held = len(callers)
    finally:
        await asyncio.gather(*(caller.leave() for caller in callers))
    return held, cost


def _processor_seconds(processes):
    used = {}
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            used[process.pid] = sum(process.cpu_times()[:2])
    return used
