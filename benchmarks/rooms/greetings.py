"""From joining a room to the greeting's first sound."""

import asyncio

from benchmarks.rooms.caller import Caller
from benchmarks.rooms.figures import percentile, with_spread
from benchmarks.targets import Target

# For the last call's process to end, and the next one's to be ready.
_SETTLE_SECONDS = 1.0


async def measure(bare, ours, count):
    ways = {"ours": (ours, {}), "A, generated": (bare, {}), "A, ready audio": (bare, {"variant": "ready"})}
    times = {name: [] for name in ways}
    for _ in range(count):
        for name, (contender, how) in ways.items():
            caller = Caller(contender)
            times[name].append(await caller.enter(**how) or float("inf"))
            await caller.leave()
            await asyncio.sleep(_SETTLE_SECONDS)
    print(
        f"\nJoin to first greeting audio in ms over {count} joins each, taken in turns and timed at the client"
    )
    for name, values in times.items():
        print(f"  {name:15} p50 {with_spread(values, 50)}")
    p50 = {name: percentile(values, 50) for name, values in times.items()}
    return [
        Target(
            f"Join to first greeting audio, against {name}",
            f"at most {most} x",
            f"{p50['ours']:,.0f} ms = {p50['ours'] / p50[name]:.2f} x {p50[name]:,.0f}",
            p50["ours"] <= most * p50[name],
        )
        for name, most in (("A, generated", 0.35), ("A, ready audio", 1.1))
    ]
