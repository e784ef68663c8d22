"""What can be booked on a line, and at which times."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import BaseModel, Field

from policy.errors import InvalidInputError, NotFoundError
from policy.hours import DAY_MINUTES, Period, Timetable

MAIN_CALENDAR = "main"
MOST_DAYS_AHEAD = 365
_DAY = timedelta(days=1)
_Buffer = Annotated[int, Field(ge=0, le=DAY_MINUTES)]


class Service(BaseModel, frozen=True):
    name: Annotated[str, Field(min_length=1, max_length=80)]
    minutes: Annotated[int, Field(ge=5, le=DAY_MINUTES)] = 30
    # Kept free around it. A buffer may lie outside the opening hours.
    buffer_before: _Buffer = 0
    buffer_after: _Buffer = 0
    notice_minutes: Annotated[int, Field(ge=0, le=MOST_DAYS_AHEAD * DAY_MINUTES)] = 60
    days_ahead: Annotated[int, Field(ge=1, le=MOST_DAYS_AHEAD)] = 60
    # Between the starts that are offered, counted from each opening time.
    step_minutes: Annotated[int, Field(ge=5, le=DAY_MINUTES)] = 15

    def period(self, start: datetime) -> Period:
        start = start.astimezone(UTC)
        return Period(start, start + timedelta(minutes=self.minutes))

    def with_buffers(self, start: datetime) -> Period:
        start, end = self.period(start)
        return Period(
            start - timedelta(minutes=self.buffer_before), end + timedelta(minutes=self.buffer_after)
        )


class BookingRules(BaseModel, frozen=True):
    services: Annotated[tuple[Service, ...], Field(max_length=50)] = ()
    # By its name. Lines with the same calendar share their time.
    calendar: str = MAIN_CALENDAR

    def find(self, name: str) -> Service | None:
        wanted = " ".join(name.split()).casefold()
        return next((one for one in self.services if one.name.casefold() == wanted), None)

    def service(self, name: str | None) -> Service:
        """Without a name, the only one."""
        if not self.services:
            raise NotFoundError("The line has no service to book.", "Add one with `voice-agent service add`.")
        choice = f"Choose from: {', '.join(one.name for one in self.services)}."
        if not name and len(self.services) > 1:
            raise InvalidInputError("The line has several services.", choice)
        if found := self.find(name) if name else self.services[0]:
            return found
        raise NotFoundError("The line has no such service.", choice)


def bookable(service: Service, timetable: Timetable, now: datetime) -> Period:
    """When an appointment may start: after the notice, and up to the end of the last day ahead."""
    last = now.astimezone(timetable.zone).date() + _DAY * service.days_ahead
    earliest = now.astimezone(UTC) + timedelta(minutes=service.notice_minutes)
    return Period(earliest, timetable.moment(last, DAY_MINUTES))


def is_within_hours(period: Period, timetable: Timetable) -> bool:
    first, last = (at.astimezone(timetable.zone).date() for at in period)
    opened = timetable.periods(first - _DAY, last)
    return any(one.start <= period.start and period.end <= one.end for one in opened)


def is_free(service: Service, start: datetime, busy: Iterable[Period]) -> bool:
    return not any(map(service.with_buffers(start).overlaps, busy))


def free_starts(
    service: Service, timetable: Timetable, busy: Sequence[Period], wanted: Period, now: datetime
) -> list[datetime]:
    """Those within `wanted`, in order and in UTC. `busy` includes the buffers of other bookings."""
    allowed = bookable(service, timetable, now)
    first = max(wanted.start.astimezone(UTC), allowed.start)
    end = min(wanted.end.astimezone(UTC), allowed.end)
    if timetable.hours.weekly is None or first >= end:
        return []
    day, last = first.astimezone(timetable.zone).date() - _DAY, end.astimezone(timetable.zone).date()
    opened, found = list(timetable.periods(day, last + _DAY)), set()
    while day <= last:
        for span in timetable.spans_on(day):
            # Stepping by the clock keeps the starts round on a day when it changes.
            starts = [timetable.moment(day, at) for at in range(span.start, span.end, service.step_minutes)]
            reach = Period(service.with_buffers(starts[0]).start, service.with_buffers(starts[-1]).end)
            near, open_near = list(filter(reach.overlaps, busy)), list(filter(reach.overlaps, opened))
            found |= {
                start
                for start in starts
                if first <= start < end
                and any(one.start <= start and service.period(start).end <= one.end for one in open_near)
                and is_free(service, start, near)
            }
        day += _DAY
    return sorted(found)
