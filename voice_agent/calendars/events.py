"""iCalendar: bookings as events, and the time that other events take. Call these in a thread: they are slow to load."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple
from zoneinfo import ZoneInfo

from knowledge.bookings import Booking
from policy.hours import Period

if TYPE_CHECKING:
    import icalendar

# The start that we last wrote, which tells a move of ours from one of the owner's.
_WRITTEN_START = "X-VOICE-AGENT-START"
# A floating or all-day event is placed by a zone that the library and the server do not know.
MARGIN = timedelta(hours=26)
# Some calendar programs show a description as HTML.
_NO_MARKUP = str.maketrans("<>", "\u2039\u203a")


class UnreadableEventError(ValueError):
    """Its text is left out, since it may quote the event."""


class Event(NamedTuple):
    """One resource of a calendar, which is a single event or a series."""

    uid: str
    # As first planned, for a series. None if it is cancelled.
    period: Period | None
    start_is_ours: bool
    busy: list[Period]


def read(data: str, around: Period, zone: ZoneInfo) -> Event:
    import icalendar  # noqa: PLC0415
    import recurring_ical_events  # noqa: PLC0415

    try:
        calendar = icalendar.Calendar.from_ical(data.encode())
        if not (parts := calendar.events):
            return Event("", None, False, [])
        first: Any = min(parts, key=lambda part: "RECURRENCE-ID" in part)
        # Expanding such a rule from its start could take hours.
        if any(rule["FREQ"][0] in ("SECONDLY", "MINUTELY") for part in parts for rule in part.rrules):
            raise UnreadableEventError
        found = recurring_ical_events.of(calendar).between(around.start - MARGIN, around.end + MARGIN)
        busy = [
            _period(one, zone)
            for one in found
            if not _is(one, "STATUS", "CANCELLED") and not _is(one, "TRANSP", "TRANSPARENT")
        ]
        period = None if _is(first, "STATUS", "CANCELLED") else _period(first, zone)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise UnreadableEventError from None
    ours = period is not None and _is(first, _WRITTEN_START, _stamp(period.start))
    return Event(str(first.get("UID", "")), period, ours, [one for one in busy if one.start < one.end])


def written(bookings: Iterable[Booking], feed_name: str | None = None) -> bytes:
    import icalendar  # noqa: PLC0415

    calendar = icalendar.Calendar()
    calendar.add("PRODID", "-//voice-agent//bookings//EN")
    calendar.add("VERSION", "2.0")
    if feed_name:
        calendar.add("X-WR-CALNAME", _text(feed_name))
        calendar.add("REFRESH-INTERVAL", icalendar.vDuration(timedelta(minutes=15)), {"VALUE": "DURATION"})
    for booking in bookings:
        details = [("Phone", booking.number), ("Reference", booking.reference), *booking.fields.items()]
        event = icalendar.Event()
        event.add("UID", str(booking.id))
        event.add("SUMMARY", _title(booking.service, booking.name))
        event.add(
            "DESCRIPTION",
            "\n".join(_text(f"{label}: {value}") for label, value in details if value is not None),
        )
        event.add("STATUS", "CONFIRMED")
        _place(event, booking.period, booking.revision, booking.changed_at)
        calendar.add_component(event)
    return bytes(calendar.to_ical())


def moved(data: str, period: Period, now: datetime) -> bytes:
    """All else that the owner has added to the event stays."""
    import icalendar  # noqa: PLC0415

    calendar = icalendar.Calendar.from_ical(data.encode())
    event = min(calendar.walk("VEVENT"), key=lambda part: "RECURRENCE-ID" in part)
    _place(event, period, int(event.get("SEQUENCE", 0)) + 1, now)
    return bytes(calendar.to_ical())


def renamed(data: str, booking: Booking, name: str, now: datetime) -> bytes:
    """A title that the owner has changed keeps its other words."""
    import icalendar  # noqa: PLC0415

    calendar = icalendar.Calendar.from_ical(data.encode())
    for event in calendar.walk("VEVENT"):
        title = str(event.get("SUMMARY", ""))
        if title == _title(booking.service, booking.name):
            title = _title(booking.service, name)
        elif booking.name and title != _title(booking.service, name):
            title = _text(name).join(re.split(rf"(?<!\w){re.escape(_text(booking.name))}(?!\w)", title))
        for key, value in {"SUMMARY": title, "DTSTAMP": now, "LAST-MODIFIED": now}.items():
            event.pop(key, None)
            event.add(key, value)
    return bytes(calendar.to_ical())


def _title(service: str, name: str) -> str:
    return _text(": ".join(filter(None, (service, name))))


def _place(event: "icalendar.Component", period: Period, sequence: int, now: datetime) -> None:
    event.pop("DURATION", None)
    times = {"DTSTART": period.start, "DTEND": period.end, "DTSTAMP": now, "LAST-MODIFIED": now}
    values = {name: at.astimezone(UTC) for name, at in times.items()}
    for name, value in (values | {"SEQUENCE": sequence, _WRITTEN_START: _stamp(period.start)}).items():
        event.pop(name, None)
        event.add(name, value)


def _period(event: Any, zone: ZoneInfo) -> Period:
    start, end = _moment(event.start, zone), _moment(event.end, zone)
    if start == end and not isinstance(event.start, datetime):
        end = _moment(event.start + timedelta(days=1), zone)
    return Period(min(start, end), max(start, end))


def _moment(at: date, zone: ZoneInfo) -> datetime:
    at = at if isinstance(at, datetime) else datetime.combine(at, time())
    return (at if at.tzinfo else at.replace(tzinfo=zone)).astimezone(UTC)


def _is(event: Any, name: str, value: str) -> bool:
    return str(event.get(name, "")).upper() == value


def _stamp(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y%m%dT%H%M%SZ}"


def _text(said: str) -> str:
    """On one line. The library takes a backslash before an N for a new line."""
    plain = "".join(" " if unicodedata.category(one) in ("Cc", "Cs", "Cn") else one for one in said)
    return " ".join(plain.translate(_NO_MARKUP).replace("\\", "/").split())
