"""What becomes of a schedule whose time has come."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from policy.timing import Timing

# A task that is found within this has not been missed.
ON_TIME_SECONDS = 60
MISSED = "no runner was up"
BUSY = "its previous run was not over"
# So that no limit can cost a daily schedule the day that a clock change shortens.
_SHORT_DAY_SECONDS = 22 * 3600
_TICK = timedelta(microseconds=1)


class CatchUp(StrEnum):
    SKIP = "skip"
    ONCE = "once"


class Firing(NamedTuple):
    # The time that this is about.
    due_at: datetime
    # Why it gets no run, if so.
    skipped: str | None
    next_at: datetime | None


def decide(
    timing: Timing,
    due_at: datetime,
    now: datetime,
    catch_up: CatchUp,
    *,
    busy: bool,
    on_time_seconds: float,
    shortest_seconds: float,
) -> Firing:
    """However many times have passed since `due_at`, there is one run at most, and the next is in the future."""
    assert due_at <= now
    since, missed = now - timedelta(seconds=on_time_seconds), False
    if due_at < since:
        recent = timing.following(since)
        if recent and recent <= now:
            due_at = recent
        else:
            missed = True
    skipped = None
    if missed and catch_up is CatchUp.SKIP:
        skipped = MISSED
    elif busy and timing.repeats:
        skipped = BUSY
    # The limit may have been raised since the schedule was made.
    rested = due_at + timedelta(seconds=min(shortest_seconds, _SHORT_DAY_SECONDS)) - _TICK
    return Firing(due_at, skipped, timing.following(max(now, rested)))
