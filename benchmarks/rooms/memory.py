"""The memory that a call's process shares with no other."""

import asyncio
import itertools
import time

from benchmarks.targets import Target

# Until then a process still copies pages that it was forked with, and its context grows to its bound.
_SETTLING_SHARE = 1 / 3
_FLAT_MB = 5


def against(bare, plain):
    """After the same turns, with the same turn detector."""
    ours, theirs = private_mb(plain.call_process()), private_mb(bare.call_process())
    figure = f"{ours:.0f} MB; A {theirs:.0f}"
    return Target("Private memory per call", "at most A + 25 MB", figure, ours <= theirs + 25)


class LongCall:
    def __init__(self, caller, minutes):
        self._caller = caller
        self._process = caller.contender.call_process()
        self._ends = time.monotonic() + 60 * minutes
        self._minutes = minutes
        self._settled = asyncio.create_task(self._after(60 * minutes * _SETTLING_SHARE))

    async def finish(self, clips):
        """Talks for what is left of its time."""
        for clip in itertools.cycle(clips):
            answered = (await self._caller.say(clip)).latency is not None
            if time.monotonic() > self._ends or not answered:
                break
        before, now = await self._settled, await self._after(0)
        settled = self._minutes * _SETTLING_SHARE
        return Target(
            f"Private memory over a call of {self._minutes:g} minutes",
            f"flat: at most {_FLAT_MB} MB more than at minute {settled:.0f}",
            f"{before:.1f} MB, then {now:.1f}" + ("" if answered else "; the last turn got no reply"),
            answered and now - before <= _FLAT_MB,
        )

    async def _after(self, seconds):
        await asyncio.sleep(seconds)
        return private_mb(self._process)


def private_mb(process):
    return process.memory_full_info().uss / 1e6
