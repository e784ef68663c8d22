"""Targets beside their figures, as `make bench` and `make chaos` print them."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Target(NamedTuple):
    measure: str
    target: str
    figure: str
    met: bool


def with_interval(count: int, total: int) -> str:
    """With Wilson's 95% interval."""
    middle = (count + 1.92) / (total + 3.84)
    half = 1.96 * math.sqrt(count * (total - count) / total + 0.96) / (total + 3.84)
    return f"{count} of {total} ({count / total:.1%}; {max(middle - half, 0):.0%} to {middle + half:.0%})"


def report(targets: Sequence[Target]) -> int:
    """Prints them, and gives the exit status."""
    for one in targets:
        print(f"{'met   ' if one.met else 'MISSED'}  {one.measure}")
        print(f"        target: {one.target}\n        figure: {one.figure}")
    missed = sum(not one.met for one in targets)
    print(f"\n{len(targets) - missed} of {len(targets)} targets met.")
    return 1 if missed or not targets else 0
