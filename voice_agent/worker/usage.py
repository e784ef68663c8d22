"""Measures what a worker's sessions cost, and how busy everything else keeps its processors."""

import contextlib
import time
from collections import deque
from collections.abc import Mapping
from statistics import fmean

import psutil

from policy.capacity import Usage
from voice_agent.runtime import resources

SAMPLE_SECONDS = 1
# What the others use is averaged over this many samples, and what a session costs over the second number.
WINDOW = 5
_SESSION_WINDOW = 30
# In cores, until sessions have been measured.
_FIRST_GUESS = 0.12


class UsageMeter:
    def __init__(self) -> None:
        self._at = time.monotonic()
        self._processors = resources.processors()
        self._spent: dict[int, float] = {}
        self._per_session = deque([_FIRST_GUESS], _SESSION_WINDOW)
        self._by_others = deque[float](maxlen=WINDOW)

    @property
    def cores(self) -> float:
        return min(one.cores for one in self._processors)

    def usage(self) -> Usage:
        return Usage(
            self.cores, fmean(self._per_session), fmean(self._by_others or [0]), resources.free_bytes()
        )

    def sample(self, joined: Mapping[int, bool]) -> None:
        """For the id of each job's process, whether its session is past joining."""
        now, processors, spent = time.monotonic(), resources.processors(), {}
        for pid in joined:
            with contextlib.suppress(psutil.Error):
                spent[pid] = sum(psutil.Process(pid).cpu_times()[:2])
        seconds = now - self._at
        used = {pid: (total - self._spent.get(pid, 0)) / seconds for pid, total in spent.items()}
        if steady := [cores for pid, cores in used.items() if joined[pid] and pid in self._spent]:
            self._per_session.append(fmean(steady))
        idle = min(
            after.cores - (after.busy_seconds - before.busy_seconds) / seconds
            # A quota can be set or lifted at any time.
            for before, after in zip(self._processors, processors, strict=False)
        )
        self._at, self._processors, self._spent = now, processors, spent
        self._by_others.append(min(max(self.cores - idle - sum(used.values()), 0), self.cores))
