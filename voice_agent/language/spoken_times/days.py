"""The days in a sentence's symbols. Each mention is replaced by `d` and its place in the list of those found."""

import calendar
import contextlib
import re
from collections.abc import Callable
from datetime import date, timedelta
from enum import Enum, auto
from typing import NamedTuple

from voice_agent.language.spoken_times.symbols import TimeWords

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
_AHEAD = {"THIS": 0, "COMING": 1, "NEXT": 1, "AFTERNEXT": 2}
_WHICH = "|".join(_AHEAD)
_PART = r"(?:(?P<part>START|EARLY|MIDDLE|END|LATE|LATER) (?:IN |FROM )?)?"
_NO_CLOCK = r"(?! (?:OCLOCK|AM|PM|MINUTES|HOURS|DAYS|WEEK|MONTH)\b)"
_YEAR = r"(?: (?:, )?(?P<year>20\d\d))?"
_Found = re.Match[str]


class Kind(Enum):
    DATE = auto()
    WEEKDAY = auto()
    DAY_OF_MONTH = auto()
    # "In two weeks" is a day, and with a weekday it is that day's week.
    WEEKS_AHEAD = auto()
    SPAN = auto()


class Days(NamedTuple):
    kind: Kind
    first: date
    last: date

    @property
    def dates(self) -> frozenset[date]:
        return between(self.first, self.last)


def between(first: date, last: date) -> frozenset[date]:
    return frozenset(first + DAY * number for number in range((last - first).days + 1))


def week_of(day: date) -> Days:
    monday = day - DAY * day.weekday()
    return Days(Kind.SPAN, monday, monday + 6 * DAY)


class DayReader:
    def __init__(self, words: TimeWords, today: date, near: date | None) -> None:
        """`near` is the day that is being talked of, whose week a bare "Wednesday" is in."""
        self._words, self._today, self._near = words, today, near
        self.found: list[Days] = []

    def read(self, symbols: str) -> str:
        which = rf"(?P<which>{_WHICH})"
        rules: tuple[tuple[str, Callable[[_Found], Days | None]], ...] = (
            (r"(?P<year>20\d\d)/(?P<month>\d\d?)/(?P<day>\d\d?)", self._date),
            (
                rf"(?<!AT )(?P<the>THE )?(\d\d?)([./])(\d\d?)(?:\3(?P<year>20\d\d|\d\d))?{_NO_CLOCK}",
                self._figures,
            ),
            (rf"(?:THE )?(?P<day>\d\d?)# (?:FROM )?M(?P<month>\d+){_YEAR}", self._date),
            (rf"M(?P<month>\d+) (?:THE )?(?P<day>\d\d?)#{_YEAR}", self._date),
            (rf"(?<!AT )(?:THE )?(?P<day>\d\d?) (?:FROM )?M(?P<month>\d+){_YEAR}", self._date),
            (rf"M(?P<month>\d+) (?:THE )?(?P<day>\d\d?){_NO_CLOCK}{_YEAR}", self._date),
            (r"(?:IN |(?<!IN ))(\d\d?) (DAYS|WEEK) (?:FROM|AFTER) ([DW]\d)", self._counted_from),
            (r"(?<!IN )(\d\d?) (WEEK) ([DW]\d)", self._counted_from),
            (r"(?:D0 )?IN (\d\d?) (DAYS|WEEK|MONTH)", self._counted),
            (r"(\d\d?) (DAYS|WEEK|MONTH) FROM NOW", self._counted),
            (rf"{_PART}{which} (?P<unit>WEEKEND|WEEK|MONTH)", self._period),
            (rf"{_PART}(?P<unit>WEEKEND|WEEK|MONTH) {which}", self._period),
            (r"(?P<unit>DAYS|WEEK) FOLLOWING|FOLLOWING (?P<before>DAYS|WEEK)", self._following),
            (r"(?P<part>START|MIDDLE|END) (?:FROM )?(?P<unit>WEEK|MONTH)|WEEKEND", self._period),
            (rf"(?:(?P<part>START|EARLY|MIDDLE|END|LATE)|IN|{_WHICH}) (?:IN )?M(?P<month>\d+)", self._month),
            (r"(?:THE )?([1-4])# W(\d) (?:IN |FROM )?(?:M(\d+)|d(\d+))", self._weekday_of_month),
            (r"(?:THE )?(\d\d?)#", self._day_of_month),
            (rf"THE (\d\d?){_NO_CLOCK}(?! [0-5]\d )", self._day_of_month),
            (rf"(?:{which} )?W(?P<weekday>\d)(?: (?P<behind>{_WHICH})(?! W\d))?", self._weekday),
            (r"D(\d)", lambda found: _one(self._today + DAY * int(found[1]))),
            ("SAMEDAY", lambda _: _one(self._near) if self._near else None),
        )
        for pattern, rule in rules:
            symbols = self._replaced(symbols, pattern, rule)
        return symbols

    def _replaced(self, symbols: str, pattern: str, rule: Callable[[_Found], Days | None]) -> str:
        def replace(found: _Found) -> str:
            if (days := rule(found)) is None:
                return found[0]
            self.found.append(days)
            return f"d{len(self.found) - 1}"

        return re.sub(rf"(?<= )(?:{pattern})(?= )", replace, symbols)

    def _date(self, found: _Found) -> Days | None:
        return self._next_such(found["year"], int(found["month"]), int(found["day"]))

    def _figures(self, found: _Found) -> Days | None:
        day, month = int(found[2]), int(found[4])
        # "14.10" is a time of day, unless something shows that it is a date.
        is_date = found["year"] or len(found[4]) == 1 or (found["the"] and not self._words.month_first)
        if found[3] == "." and not is_date:
            return None
        if month > 12 or (self._words.month_first and day <= 12):
            day, month = month, day
        return self._next_such(found["year"], month, day)

    def _next_such(self, year: str | None, month: int, day: int) -> Days | None:
        for one in [2000 + int(year) % 100] if year else range(self._today.year, self._today.year + 5):
            with contextlib.suppress(ValueError):
                if (meant := date(one, month, day)) >= self._today or year:
                    return _one(meant)
        return None

    def _counted(self, found: _Found) -> Days:
        count = int(found[1])
        if found[2] == "MONTH":
            month = _month_of(self._today, count)
            return _one(month.first.replace(day=min(self._today.day, month.last.day)), Kind.WEEKS_AHEAD)
        if found[2] == "WEEK":
            return _one(self._today + WEEK * count, Kind.WEEKS_AHEAD)
        return _one(self._today + DAY * count)

    def _counted_from(self, found: _Found) -> Days:
        number = int(found[3][1])
        start = self._today + DAY * number if found[3][0] == "D" else self._coming(number)
        return _one(start + int(found[1]) * (WEEK if found[2] == "WEEK" else DAY))

    def _period(self, found: _Found) -> Days:
        which = found.groupdict().get("which") or "THIS"
        if found["unit"] == "MONTH":
            return _part_of(_month_of(self._today, _AHEAD[which]), found["part"])
        if found["unit"] == "WEEK":
            week = week_of(self._today + WEEK * _AHEAD[which])
            if found["part"] == "LATER" and which == "THIS":
                return week._replace(first=min(self._today + DAY, week.last))
            part = _part_of(week, found["part"])
            return part if part.last >= self._today else Days(Kind.SPAN, part.first + WEEK, part.last + WEEK)
        week = week_of(self._today + WEEK * (0 if which == "COMING" else _AHEAD[which]))
        return week._replace(first=week.last - DAY)

    def _following(self, found: _Found) -> Days:
        day = self._near or self._today
        return week_of(day + WEEK) if "WEEK" in found[0] else _one(day + DAY)

    def _month(self, found: _Found) -> Days:
        return _part_of(_month_of(self._today, (int(found["month"]) - self._today.month) % 12), found["part"])

    def _weekday_of_month(self, found: _Found) -> Days | None:
        today = self._today
        month = (
            self.found[int(found[4])] if found[4] else _month_of(today, (int(found[3]) - today.month) % 12)
        )
        such = sorted(day for day in month.dates if day.weekday() == int(found[2]))
        return _one(such[int(found[1]) - 1]) if len(such) >= 4 else None

    def _day_of_month(self, found: _Found) -> Days | None:
        number = int(found[1])
        start = max(self._today, (self._near or self._today) - 2 * WEEK)
        coming = (start + DAY * ahead for ahead in range(62))
        return next((_one(day, Kind.DAY_OF_MONTH) for day in coming if day.day == number), None)

    def _weekday(self, found: _Found) -> Days:
        weekday, which, today = int(found["weekday"]), found["which"] or found["behind"], self._today
        day, in_next_week = self._coming(weekday), week_of(today + WEEK).first + DAY * weekday
        if which == "THIS" and weekday == today.weekday():
            day = today
        elif which == "AFTERNEXT":
            day += WEEK
        # Whoever means tomorrow says so.
        elif which == "NEXT" and (self._words.next_is_next_week or day == today + DAY):
            day = in_next_week
        elif not which and self._near:
            day = max(day, week_of(self._near).first + DAY * weekday)
        return _one(day, Kind.WEEKDAY)

    def _coming(self, weekday: int) -> date:
        return self._today + DAY * ((weekday - self._today.weekday()) % 7 or 7)


def _one(day: date, kind: Kind = Kind.DATE) -> Days:
    return Days(kind, day, day)


def _month_of(day: date, ahead: int) -> Days:
    year, month = divmod(12 * day.year + day.month - 1 + ahead, 12)
    first = date(year, month + 1, 1)
    return Days(Kind.SPAN, first, first.replace(day=calendar.monthrange(year, month + 1)[1]))


def _part_of(whole: Days, part: str | None) -> Days:
    if part is None:
        return whole
    thirds = ((0, 1), (1, 3), (3, 6)) if whole.last - whole.first < WEEK else ((0, 9), (10, 19), (20, 30))
    first, last = thirds[0 if part in ("START", "EARLY") else 1 if part == "MIDDLE" else 2]
    return Days(Kind.SPAN, whole.first + DAY * first, min(whole.first + DAY * last, whole.last))
