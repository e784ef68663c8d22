"""When someone would like to come. It is in dates and clock times, so a change of the clocks does not move it."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum, auto

WHOLE_DAY = frozenset(range(24 * 60))


class Shift(Enum):
    """From the times that were just offered."""

    EARLIER = auto()
    LATER = auto()
    OTHER_DAY = auto()


@dataclass(frozen=True)
class Wish:
    """A time of day is in minutes from midnight. None is what they have not spoken of."""

    # Empty for "any day".
    days: frozenset[date] | None = None
    not_days: frozenset[date] = frozenset()
    minutes: frozenset[int] | None = None
    # The exact times that they named, the likeliest first: "at seven" is two.
    clocks: tuple[int, ...] = ()
    shift: Shift | None = None

    def __bool__(self) -> bool:
        return self != Wish()

    def then(self, newer: "Wish") -> "Wish":
        """In "Tuesday at three", "no, Wednesday", the three stays."""
        not_days = (self.not_days - (newer.days or frozenset())) | newer.not_days
        days = self.days if newer.days is None else newer.days
        hours = self if newer.minutes is None else newer
        return Wish(days and days - not_days, not_days, hours.minutes, hours.clocks, newer.shift)

    def fits(self, local: datetime) -> bool:
        return self.fits_day(local) and self.fits_time(local)

    def fits_day(self, local: datetime) -> bool:
        return local.date() not in self.not_days and (not self.days or local.date() in self.days)

    def fits_time(self, local: datetime) -> bool:
        return self.minutes is None or minute_of(local) in self.minutes


def minute_of(local: datetime) -> int:
    return 60 * local.hour + local.minute
