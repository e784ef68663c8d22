"""When a list of people may ring its next, and who is rung again."""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from policy.call_rules import Limits, Load, why_not_dial

MOST_PEOPLE = 1000
TRIES, MOST_TRIES = 3, 10
RETRY_MINUTES, MOST_RETRY_MINUTES = 30, 7 * 24 * 60
# Whoever declined or answered is not rung again, and nor is anyone whose call may have been answered.
RETRIED = frozenset({"busy", "no_answer", "voicemail"})
_LINE_BUSY = timedelta(seconds=15)


class Wait(NamedTuple):
    reason: str
    until: datetime


def why_wait(now: datetime, load: Load, limits: Limits) -> Wait | None:
    """What holds up the whole list. `now` is in the owner's zone."""
    if not (reason := why_not_dial(now.time(), load._replace(dials_to_number=0), limits)):
        return None
    if load.dials >= limits.dials_a_day or load.minutes >= limits.minutes_a_day:
        return Wait(reason, tomorrow(now, limits))
    allowed = outside_quiet_hours(now, limits)
    return Wait(reason, allowed if allowed > now else now + _LINE_BUSY)


def tomorrow(now: datetime, limits: Limits) -> datetime:
    """When the daily limits have begun again, and it may dial."""
    return outside_quiet_hours(_next(now, time()), limits)


def outside_quiet_hours(at: datetime, limits: Limits) -> datetime:
    """That time, or the end of the quiet hours that it is in."""
    ends, begins = _next(at, limits.quiet_until), _next(at, limits.quiet_from)
    return ends if ends < begins else at


def _next(after: datetime, clock: time) -> datetime:
    days = 0 if clock > after.time() else 1
    return datetime.combine(after.date() + timedelta(days), clock, after.tzinfo)
