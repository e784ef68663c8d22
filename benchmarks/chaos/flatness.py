"""What an installation holds at rest, and whether that grows.

The first quarter of the samples is warm-up. The rest is cut into thirds, and a measure is flat if the median of
the last third is no more than the largest sample of the first. Memory may be 2% above that.
"""

import contextlib
import statistics

import psutil

from benchmarks.targets import Target

MEMORY = "MB"
_MEMORY_ALLOWANCE = 0.02
_FEWEST_SAMPLES = 12


def held_by(family):
    """Memory is what is resident and has no file behind it, so a full page cache changes nothing."""
    held = dict.fromkeys((MEMORY, "connections", "open files", "threads", "processes"), 0)
    for process in family:
        with contextlib.suppress(psutil.Error), process.oneshot():
            memory = process.memory_info()
            held[MEMORY] += (memory.rss - memory.shared) / 2**20
            held["connections"] += len(process.net_connections("inet"))
            held["open files"] += process.num_fds()
            held["threads"] += process.num_threads()
            held["processes"] += 1
    return held | {MEMORY: round(held[MEMORY], 1)}


def ends(values):
    """The largest of the first third after the warm-up, and the median of the last."""
    settled = values[len(values) // 4 :]
    third = len(settled) // 3
    return max(settled[:third]), statistics.median(settled[-third:])


def targets(samples):
    """Each sample maps a part's name to its measures."""
    if len(samples) < _FEWEST_SAMPLES:
        return [Target("The soak's samples", f"at least {_FEWEST_SAMPLES}", str(len(samples)), False)]
    found = []
    for part, measures in samples[0].items():
        figures, flat = [], True
        for measure in measures:
            early, late = ends([sample[part][measure] for sample in samples])
            grew = late > early * (1 + _MEMORY_ALLOWANCE * (measure == MEMORY))
            figures.append(f"{early:g} to {late:g} {measure}{' (GREW)' * grew}")
            flat &= not grew
        found.append(Target(f"In the soak, {part}", "flat", ", ".join(figures), flat))
    return found
