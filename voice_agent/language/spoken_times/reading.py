"""What a turn says about when: its days and times, each with the "not", "before" or "after" that governs it."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from voice_agent.language.spoken_times.clocks import Clock, ClockReader
from voice_agent.language.spoken_times.days import DAY, WEEK, DayReader, Days, Kind, between, week_of
from voice_agent.language.spoken_times.symbols import plain, symbols, unaccented, words_of
from voice_agent.language.spoken_times.wish import WHOLE_DAY, Shift, Wish, minute_of

_YEAR = timedelta(days=366)
_SHIFTS = {"OTHERDAY": Shift.OTHER_DAY, "EARLIER": Shift.EARLIER, "LATER": Shift.LATER}
_MENTION = re.compile(
    r"(?:(?P<bound>BEFORE|AFTER|FROM|UNTIL|BETWEEN) (?:AT |THE )?)?(?P<kind>[dc])(?P<first>\d+)"
    r"(?: (?(bound)(?:TO|UNTIL|AND|PLUS|(?=AT))|(?:TO|UNTIL)) ?(?:AT )?(?P=kind)(?P<last>\d+))?(?P<on> ONWARDS)?"
)
_OPPOSITE = {"BEFORE": "FROM", "UNTIL": "FROM", "AFTER": "UNTIL", "FROM": "BEFORE"}


class _Mention(NamedTuple):
    first: int
    # Of a range.
    last: int | None
    bound: str | None
    denied: bool


def read(
    said: str, language: str, now: datetime, *, near: date | None = None, answering: bool = False
) -> Wish:
    """`now` is in the zone that is meant, and `near` the day that is being talked of.

    `answering` is for the answer to a question about when, in which "three" alone is a time.
    """
    text, today = symbols(said, language), now.date()
    if soon := re.search(r" IN (\d\d?|HALF) (HOURS|OCLOCK|MINUTES) ", text):
        minutes = 30 if soon[1] == "HALF" else int(soon[1]) * (1 if soon[2] == "MINUTES" else 60)
        then = datetime.fromtimestamp(now.timestamp() + 60 * minutes, now.tzinfo)
        return Wish(frozenset({then.date()}), minutes=frozenset(range(minute_of(then), 24 * 60)))
    day_reader, clock_reader = DayReader(words_of(language), today, near), ClockReader(answering=answering)
    text = clock_reader.read(day_reader.read(text))
    days, not_days = _days(list(_mentions(text, "d")), day_reader.found, today)
    allowed, clocks = _minutes(list(_mentions(text, "c")), clock_reader.found)
    has = set(text.split())
    if days is None and has & {"SOONEST", "ANYDAY"}:
        days = frozenset()
    if allowed is None and has & {"SOONEST", "ANYTIME"}:
        allowed = WHOLE_DAY
    shift = next((shift for name, shift in _SHIFTS.items() if name in has), None)
    return Wish(days, not_days, allowed, clocks, shift if days is None and allowed is None else None)


def picked(said: str, language: str, count: int) -> int | None:
    """The place of "the first one" or "the last" among so many that were offered."""
    if re.search(r" (?:M\d+|MONTH|WEEK|NOT|SOONEST|EARLY|W\d (?:THE )?\d+#) ", symbols(said, language)):
        return None
    text = plain(said, language)
    places = {
        place
        for place, phrases in zip((0, 1, 2, count - 1), words_of(language).picks, strict=True)
        if re.search(rf"(?<!\S)(?:{unaccented(phrases)})(?!\S)", text)
    }
    return places.pop() if len(places) == 1 and max(places) < count else None


def _mentions(text: str, kind: str) -> Iterator[_Mention]:
    for clause in re.split(r",|\bBUT\b", text):
        found = list(_MENTION.finditer(clause))
        denied = _denied(clause, found)
        for one in found:
            if one["kind"] == kind:
                bound = "FROM" if one["on"] else None if one["bound"] == "BETWEEN" else one["bound"]
                yield _Mention(
                    int(one["first"]), int(one["last"]) if one["last"] else None, bound, one in denied
                )


def _denied(clause: str, found: list[re.Match[str]]) -> list[re.Match[str]]:
    """A "not" governs what follows it, and otherwise what stands before it, as in "Monday does not work"."""
    denied: list[re.Match[str]] = []
    for word in re.finditer(r"\bNOT\b", clause):
        behind = [one for one in found if one.start() > word.start()]
        if behind and clause[word.end() : behind[0].start()].count("_") <= 4:
            run = behind
        else:
            run = [one for one in reversed(found) if one.start() < word.start()]
        governed = run[:1]
        for one in run[1:]:
            left, right = sorted((governed[-1], one), key=lambda mention: mention.start())
            gap = set(clause[left.end() : right.start()].split())
            is_listed = gap & {"OR", "AND", "PLUS"} or left["kind"] != right["kind"]
            if not is_listed or gap - {"OR", "AND", "PLUS", "AT", "IN"}:
                break
            governed.append(one)
        # "Not Monday morning" leaves the other mornings, and "not on Monday before ten" leaves Monday.
        bounded = [one for one in governed if one["bound"]]
        denied += bounded or [one for one in governed if one["kind"] == "d"] or governed
    return denied


def _days(
    mentions: list[_Mention], found: list[Days], today: date
) -> tuple[frozenset[date] | None, frozenset[date]]:
    wanted: list[Days] = []
    limits: list[frozenset[date]] = []
    unwanted: set[date] = set()
    dated = {
        found[one.first].first.weekday() for one in mentions if found[one.first].kind is not Kind.WEEKDAY
    }
    for first, last, bound, denied in mentions:
        days = found[first]
        if last is not None:
            end = found[last].last
            days, bound = Days(Kind.SPAN, days.first, end if end >= days.first else end + WEEK), None
        if bound:
            start, end = {
                "BEFORE": (today, days.first - DAY),
                "UNTIL": (today, days.last),
                "AFTER": (days.last + DAY, today + _YEAR),
                "FROM": (days.first, today + _YEAR),
            }[_OPPOSITE[bound] if denied else bound]
            limits.append(between(start, end))
        elif not denied:
            wanted.append(days)
        elif days.kind is Kind.WEEKDAY and days.first.weekday() not in dated:
            unwanted |= {
                day for day in between(today, today + _YEAR) if day.weekday() == days.first.weekday()
            }
        else:
            unwanted |= days.dates
    chosen = _together(wanted)
    for limit in limits:
        weekdays = {one.first.weekday() for one in wanted if one.kind is Kind.WEEKDAY}
        chosen = chosen & limit or frozenset(
            day for day in limit if not weekdays or day.weekday() in weekdays
        )
    return (chosen - unwanted if wanted or limits else None), frozenset(unwanted)


def _together(wanted: list[Days]) -> frozenset[date]:
    """There is one day in "Tuesday next week" and in "Tuesday the 14th", and two in "Tuesday or Thursday"."""

    def firsts(*kinds: Kind) -> set[date]:
        return {one.first for one in wanted if one.kind in kinds}

    weekdays = {day.weekday() for day in firsts(Kind.WEEKDAY)}
    numbers = {day.day for day in firsts(Kind.DAY_OF_MONTH)}
    spans = [one for one in wanted if one.kind is Kind.SPAN]
    spans += [week_of(day) for day in firsts(Kind.WEEKS_AHEAD)] if weekdays else []
    spanned = frozenset().union(*(span.dates for span in spans))
    if numbers:
        return frozenset(
            {day for day in spanned if day.day in numbers} or firsts(Kind.DAY_OF_MONTH, Kind.DATE)
        )
    if weekdays and (within := frozenset(day for day in spanned if day.weekday() in weekdays)):
        return within
    dates = firsts(Kind.DATE, Kind.WEEKS_AHEAD)
    named = {day.weekday() for day in dates}
    return spanned | dates | {day for day in firsts(Kind.WEEKDAY) if day.weekday() not in named}


def _minutes(mentions: list[_Mention], found: list[Clock]) -> tuple[frozenset[int] | None, tuple[int, ...]]:
    clocks: list[int] = []
    parts: set[int] = set()
    allowed = WHOLE_DAY
    for first, last, bound, denied in mentions:
        minutes, exact = found[first]
        start, end = minutes[0], minutes[0 if exact else -1]
        if last is not None:
            span = range(start, min((one for one in found[last].minutes if one > start), default=24 * 60))
            allowed = allowed - set(span) if denied else allowed & set(span)
        elif bound:
            allowed &= set(
                {
                    "BEFORE": range(start),
                    "UNTIL": range(end + 1),
                    "AFTER": range(end, 24 * 60),
                    "FROM": range(start, 24 * 60),
                }[_OPPOSITE[bound] if denied else bound]
            )
        elif denied:
            allowed -= set(minutes)
        elif exact:
            clocks += minutes
        else:
            parts |= set(minutes)
    if clocks:
        return frozenset(clocks), tuple(clocks)
    return (allowed & parts or allowed if mentions else None), ()
