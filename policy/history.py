"""The time that a search of history covers, and where its next page begins."""

import base64
import hashlib
import struct
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from policy.errors import InvalidInputError, RefusedError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_DAY = timedelta(days=1)
_TIMES = struct.Struct(">qqq")
_SEAL_BYTES = 4


class Limits(NamedTuple):
    days: int
    most_days: int
    page: int


class Window(NamedTuple):
    since: datetime
    # Not included.
    until: datetime


class Cursor(NamedTuple):
    """It holds a record's place, not a count, and the first page's window: no write can shift what follows."""

    window: Window
    at: datetime
    citation: str

    def written(self, search: str) -> str:
        ticks = ((moment - _EPOCH) // _TICK for moment in (*self.window, self.at))
        body = _TIMES.pack(*ticks) + self.citation.encode()
        return base64.urlsafe_b64encode(body + _seal(body, search)).decode().rstrip("=")

    @classmethod
    def read(cls, written: str, search: str) -> Self:
        try:
            packed = base64.urlsafe_b64decode(written.strip() + "==")
            body = packed[:-_SEAL_BYTES]
            if packed[-_SEAL_BYTES:] == _seal(body, search):
                since, until, at = (_EPOCH + ticks * _TICK for ticks in _TIMES.unpack_from(body))
                return cls(Window(since, until), at, body[_TIMES.size :].decode())
        except (ValueError, OverflowError, struct.error):
            pass
        raise InvalidInputError(
            "The cursor is not one of this search.", "Give it unchanged, with the filters of the first page."
        )


def window(
    now: datetime, zone: ZoneInfo, limits: Limits, days: int | None, since: str | None, until: str | None
) -> Window:
    """Dates are the owner's, and both ends' days count. Days go by the calendar, whatever the clocks did."""
    if days is not None and since and until:
        raise InvalidInputError("Days, since and until cannot all be given.", "Leave one out.")
    if days is not None and not 1 <= days <= limits.most_days:
        raise _too_long(days, limits)
    span = _DAY * (days or min(limits.days, limits.most_days))
    end = _moment(until, zone, ending=True) if until else now.astimezone(zone)
    start = _moment(since, zone, ending=False) if since else end - span
    if since and days:
        end = start + span
    if start >= end:
        raise InvalidInputError("The window ends before it begins.", "Give an earlier date for since.")
    if end - start > _DAY * limits.most_days:
        raise _too_long(-((start - end) // _DAY), limits)
    return Window(start.astimezone(UTC), end.astimezone(UTC))


def _moment(given: str, zone: ZoneInfo, *, ending: bool) -> datetime:
    written = given.strip()
    try:
        if len(written) <= len("2026-03-01"):
            at = datetime.combine(date.fromisoformat(written) + _DAY * ending, time(), zone)
        else:
            at = datetime.fromisoformat(written)
        if 1000 <= at.year <= 9000:
            return at.astimezone(zone) if at.tzinfo else at.replace(tzinfo=zone)
    except (ValueError, OverflowError):
        pass
    raise InvalidInputError(
        f"{given!r} is not a date or time.", "Write it like 2026-03-01 or 2026-03-01T09:30."
    )


def _too_long(days: int, limits: Limits) -> RefusedError:
    return RefusedError(
        f"The window is {days:,} days, and a search covers 1 to {limits.most_days}.",
        "For an earlier time, give since and until.",
    )


def _seal(body: bytes, search: str) -> bytes:
    """Against slips in copying, not against forgery: a cursor opens nothing that a search does not."""
    return hashlib.sha256(body + search.encode(errors="replace")).digest()[:_SEAL_BYTES]
