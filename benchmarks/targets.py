"""Targets beside their figures, as `make bench` and `make chaos` print them."""

from collections.abc import Sequence
from typing import NamedTuple


class Target(NamedTuple):
    measure: str
    target: str
    figure: str
    met: bool


def report(targets: Sequence[Target]) -> int:
    """Prints them, and gives the exit status."""
    for one in targets:
        print(f"{'met   ' if one.met else 'MISSED'}  {one.measure}")
        print(f"        target: {one.target}\n        figure: {one.figure}")
    missed = sum(not one.met for one in targets)
    print(f"\n{len(targets) - missed} of {len(targets)} targets met.")
    return 1 if missed else 0
