"""The processors and memory that this process may use, within a container's or a service's limits."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil


class Processors(NamedTuple):
    cores: float
    # Of all that run on them, since some fixed moment.
    busy_seconds: float


def processors(root: Path = Path("/")) -> list[Processors]:
    """The machine's, and then each quota that this process is under."""
    times = psutil.cpu_times(percpu=True)
    if hasattr(os, "sched_getaffinity"):
        allowed = os.sched_getaffinity(0)
        # A container may be shown its own processors alone, numbered from 0.
        if len(allowed) < len(times) and max(allowed) < len(times):
            times = [times[number] for number in allowed]
    kinds = ("user", "nice", "system", "irq", "softirq", "steal")
    found = [Processors(len(times), sum(getattr(one, kind, 0) for one in times for kind in kinds))]
    for group in _groups(root, "cpu"):
        # Version 2 of cgroups, and then version 1. Without a limit they say "max" and -1.
        with contextlib.suppress(OSError, ValueError):
            quota, period = map(int, (group / "cpu.max").read_text().split())
            found.append(Processors(quota / period, _entry(group / "cpu.stat", "usage_usec") / 1e6))
        with contextlib.suppress(OSError, ValueError):
            if (quota := _number(group / "cpu.cfs_quota_us")) > 0:
                cores = quota / _number(group / "cpu.cfs_period_us")
                found.append(Processors(cores, _number(group / "cpuacct.usage") / 1e9))
    return found


def free_bytes(root: Path = Path("/")) -> int:
    free = [psutil.virtual_memory().available]
    for group in _groups(root, "memory"):
        for limit, used, cache in (
            ("memory.max", "memory.current", "inactive_file"),
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ):
            with contextlib.suppress(OSError, ValueError):
                # What counts as used includes cached files, which the kernel gives up on demand.
                free.append(
                    _number(group / limit) - _number(group / used) + _entry(group / "memory.stat", cache)
                )
    return min(free)


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """This process's cgroup and those above it. In a container, only the topmost may exist."""
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                mount, own = root / "sys/fs/cgroup" / (controllers and controller), Path(path.lstrip("/"))
                yield from (mount / group for group in (own, *own.parents))


def _number(file: Path) -> int:
    return int(file.read_text())


def _entry(file: Path, name: str) -> int:
    return int(dict(line.split() for line in file.read_text().splitlines()).get(name, 0))
