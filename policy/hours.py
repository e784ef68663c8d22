"""A line's opening hours: whether it is open at a moment, and when that changes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, NamedTuple, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, model_validator

DAY_MINUTES = 24 * 60
_DAY = timedelta(days=1)
# A line that does not open within this time is closed until further notice.
LOOK_AHEAD = timedelta(days=400)


class Span(BaseModel, frozen=True):
    """Minutes after midnight on the clock. An end beyond 1440 is on the next day."""

    start: Annotated[int, Field(ge=0, lt=DAY_MINUTES)]
    end: int

    @model_validator(mode="after")
    def _lasts_up_to_a_day(self) -> Self:
        if not self.start < self.end <= self.start + DAY_MINUTES:
            raise ValueError("a span ends after it starts, and within a day")
        return self


Spans = Annotated[tuple[Span, ...], Field(max_length=12)]


class DatedHours(BaseModel, frozen=True):
    """In place of the weekly hours and of a holiday, from the first day to the last. No spans means closed."""

    first: date
    last: date
    spans: Spans = ()


class Hours(BaseModel, frozen=True):
    # Monday first. None for a line without opening hours.
    weekly: Annotated[tuple[Spans, ...], Field(min_length=7, max_length=7)] | None = None
    # None for the account's.
    time_zone: str | None = None
    # Whose public holidays it is closed on: a country such as DE, or a region such as DE-BY.
    holidays: str | None = None
    exceptions: Annotated[tuple[DatedHours, ...], Field(max_length=200)] = ()
    # In place of the line's greeting while it is closed. Code adds when it opens.
    closed_greeting: Annotated[str, Field(max_length=500)] = ""
    # Whether contacts who go straight through do so while it is closed.
    straight_through_when_closed: bool = False
    # The names of transfer targets that can be reached at any hour, such as an emergency service.
    always_reachable: Annotated[tuple[str, ...], Field(max_length=50)] = ()


class Period(NamedTuple):
    """In UTC, since Python compares and adds the times of one zone by the clock. The end is not part of it."""

    start: datetime
    end: datetime

    def overlaps(self, other: "Period") -> bool:
        return self.start < other.end and other.start < self.end


class State(NamedTuple):
    open: bool
    # When it closes or opens next, in the line's zone. None if it does not within LOOK_AHEAD.
    until: datetime | None


@dataclass(frozen=True)
class Timetable:
    """Hours with their zone and their holidays. A span belongs to the day on which it starts."""

    hours: Hours
    zone: ZoneInfo
    holidays: Mapping[date, str] = field(default_factory=dict)

    def spans_on(self, day: date) -> tuple[Span, ...]:
        """Of two exceptions the shorter holds, so that one day of a long closure can be opened."""
        if self.hours.weekly is None:
            return (Span(start=0, end=DAY_MINUTES),)
        if dated := [one for one in reversed(self.hours.exceptions) if one.first <= day <= one.last]:
            return min(dated, key=lambda one: one.last - one.first).spans
        return () if day in self.holidays else self.hours.weekly[day.weekday()]

    def unusual_days(self, first: date, days: int) -> list[date]:
        """Those whose hours are not the weekly ones."""
        weekly, ahead = self.hours.weekly, (first + _DAY * count for count in range(days))
        return [day for day in ahead if weekly and self.spans_on(day) != weekly[day.weekday()]]

    def periods(self, first: date, last: date) -> Iterator[Period]:
        """When it is open, by the spans of these days. Spans that touch are one period."""
        current = None
        for day in (first + _DAY * count for count in range((last - first).days + 1)):
            for span in sorted(self.spans_on(day), key=lambda span: span.start):
                period = Period(self.moment(day, span.start), self.moment(day, span.end))
                if current and period.start <= current.end:
                    current = Period(current.start, max(current.end, period.end))
                elif period.start < period.end:
                    if current:
                        yield current
                    current = period
        if current:
            yield current

    def state(self, now: datetime) -> State:
        if self.hours.weekly is None:
            return State(True, None)
        today, now = now.astimezone(self.zone).date(), now.astimezone(UTC)
        for period in self.periods(today - _DAY, today + LOOK_AHEAD + 2 * _DAY):
            if now < period.end:
                is_open = period.start <= now
                change = period.end if is_open else period.start
                return State(is_open, change.astimezone(self.zone) if change - now < LOOK_AHEAD else None)
        return State(False, None)

    def moment(self, day: date, minutes: int) -> datetime:
        """The first at which the clocks show this time or a later one, also where they skip or repeat it."""
        shown = datetime.combine(day, time()) + timedelta(minutes=minutes)
        at = shown.replace(tzinfo=self.zone).astimezone(UTC)
        while (earlier := at - timedelta(minutes=1)).astimezone(self.zone).replace(tzinfo=None) >= shown:
            at = earlier
        return at


def may_transfer(timetable: Timetable, target: str, now: datetime) -> bool:
    return target in timetable.hours.always_reachable or timetable.state(now).open
