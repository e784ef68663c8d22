"""When a schedule is due: once, by interval, or by cron, on the clocks of one zone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count, islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from policy import times, zones
from policy.errors import InvalidInputError, RefusedError

DAY_SECONDS = 86400
# More than a day of minutes, so that every time of day that a schedule has is among them.
_SAMPLE = 1500
_SAMPLE_SPAN = timedelta(days=800)
_CRON_CHARACTERS = 400
_FIELDS = "Write five fields: minute, hour, day of month, month, weekday. '0 9 * * mon-fri' is weekdays at 9."
_WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@dataclass(frozen=True)
class Timing:
    zone: str
    # The only time, or an interval's first.
    at: datetime | None = None
    every_seconds: int | None = None
    cron: str | None = None

    @property
    def repeats(self) -> bool:
        return bool(self.every_seconds or self.cron)

    def after(self, moment: datetime) -> Iterator[datetime]:
        """Its later times, in UTC: two times of one zone would be compared by what its clocks show."""
        latest = moment.astimezone(UTC)
        for candidate in self._from_about(latest):
            if (due := candidate.astimezone(UTC)) > latest:
                yield (latest := due)

    def following(self, moment: datetime) -> datetime | None:
        return next(self.after(moment), None)

    def sample(self, now: datetime) -> Iterator[datetime]:
        """Enough of its times to judge it by: through both of a year's clock changes, unless they are very many."""
        first = None
        for due in islice(self.after(now), _SAMPLE):
            yield due
            if due - (first := first or due) > _SAMPLE_SPAN:
                return

    def _from_about(self, moment: datetime) -> Iterator[datetime]:
        zone = ZoneInfo(self.zone)
        if self.cron:
            return CronSim(self.cron, moment.astimezone(zone))
        assert self.at
        if not self.every_seconds:
            return iter([self.at])
        step = timedelta(seconds=self.every_seconds)
        # Whole days are added on the zone's clocks, and so keep their time of day.
        first = self.at.astimezone(UTC if self.every_seconds % DAY_SECONDS else zone)
        return (first + step * n if n else first for n in count(max(0, (moment - self.at) // step - 1)))


def read(
    zone: str, now: datetime, at: str | None, every: str | None, cron: str | None, *, guess: bool = False
) -> Timing:
    if cron is not None:
        if at is not None or every is not None:
            raise InvalidInputError(
                "A cron expression says by itself when it is due.", "Give it without a time or an interval."
            )
        return Timing(zone, cron=_expression(cron, now))
    first = None if at is None else times.moment(at, now, ZoneInfo(zone), guess=guess)
    if every is not None:
        step = times.duration(every)
        start = first or (now + step).replace(microsecond=0)
        return Timing(zone, start, every_seconds=int(step.total_seconds()))
    if first is None:
        raise InvalidInputError("It does not say when.", "Give a time (at), an interval (every), or cron.")
    return Timing(zone, first)


def edited(
    old: Timing, zone: str, now: datetime, at: str | None, every: str | None, cron: str | None
) -> Timing:
    """A new time alone moves an interval's start. A new zone alone keeps the time of day."""
    if at is None and every is None and cron is None:
        if old.at is None or zone == old.zone:
            return replace(old, zone=zone)
        shown = old.at.astimezone(ZoneInfo(old.zone)).replace(tzinfo=None)
        return replace(old, zone=zone, at=times.on_the_clock(shown, ZoneInfo(zone)))
    new = read(zone, now, at, every, cron)
    return new if new.repeats else replace(new, every_seconds=old.every_seconds)


def check(timing: Timing, now: datetime, shortest_seconds: float) -> None:
    if timing.following(now) is None:
        assert timing.at
        shown = f"{timing.at.astimezone(ZoneInfo(timing.zone)):%Y-%m-%d %H:%M} in {zones.shown(timing.zone)}"
        raise InvalidInputError(f"{shown} has passed.", "Give a time that is still to come.")
    gap: float | None = timing.every_seconds
    if timing.cron and shortest_seconds > 60:
        # Without its zone, since a clock change shortens one gap of a schedule that is otherwise allowed.
        gaps = pairwise(replace(timing, zone="UTC").sample(now))
        gap = min(((later - earlier).total_seconds() for earlier, later in gaps), default=None)
    if gap is not None and gap < shortest_seconds:
        raise RefusedError(
            f"That is due {gap:.0f} seconds apart, and the shortest interval is {shortest_seconds:.0f} "
            "(VOICE_AGENT_SHORTEST_INTERVAL_SECONDS).",
            "Space it out.",
        )


def _expression(given: str, now: datetime) -> str:
    written = " ".join(given.split())
    cron = _NICKNAMES.get(written.lower(), written).replace("?", "*")
    wrong = f"{written[:60]!r} is not a cron expression"
    # A sixth field is seconds to some programs and the year to others.
    if (fields := len(cron.split())) != 5:
        raise InvalidInputError(f"{wrong}: it has {fields} field{'s' * (fields != 1)}.", _FIELDS)
    if len(cron) > _CRON_CHARACTERS:
        raise InvalidInputError(f"{wrong}: it has over {_CRON_CHARACTERS} characters.", "Use ranges.")
    *times_and_day, months, weekdays = cron.split()
    cron = " ".join([*times_and_day, _for_cronsim(months, _MONTHS, 1), _for_cronsim(weekdays, _WEEKDAYS, 0)])
    try:
        ever = next(CronSim(cron, now.astimezone(UTC)), None)
    except CronSimError as error:
        raise InvalidInputError(f"{wrong}: {str(error).lower()}.", _FIELDS) from None
    except (AssertionError, TypeError, ValueError):  # cronsim's, for a step after `L` or `#`
        raise InvalidInputError(f"{wrong}.", _FIELDS) from None
    if ever is None:
        raise InvalidInputError(f"{written[:60]!r} is never due.", "Check its days and months.")
    return cron


def _for_cronsim(field: str, names: tuple[str, ...], lowest: int) -> str:
    """It knows names by three letters only, and no range that runs over the end of the week or the year."""
    short = [name[:3] for name in names]
    values = {name: value for value, name in enumerate(short, lowest)}
    values |= {str(value): value for value in range(lowest, len(names) + 1)}

    def listed(term: str) -> str:
        found = re.fullmatch(r"(\w+)-(\w+)(?:/([1-9][0-9]?))?", term.lower())
        if not (found and {found[1], found[2]} <= values.keys()) or values[found[1]] <= values[found[2]]:
            return term
        first, last = values[found[1]] - lowest, values[found[2]] - lowest + len(names)
        return ",".join(short[one % len(names)] for one in range(first, last + 1, int(found[3] or 1)))

    field = re.sub("|".join(names), lambda found: found[0][:3], field, flags=re.I)
    return ",".join(map(listed, field.split(",")))
