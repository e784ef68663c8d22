"""Saying a line's opening hours, and noticing a question about them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import groupby

from pydantic import BaseModel

from policy import hours_text
from policy.hours import DAY_MINUTES, Span, Timetable
from voice_agent.language import packs
from voice_agent.language.answers import words
from voice_agent.language.spoken_times import say_day, say_time
from voice_agent.language.spoken_times.symbols import words_of as time_words_of

_ALL_DAY = (Span(start=0, end=DAY_MINUTES),)


class HoursWords(BaseModel, frozen=True):
    closed: str
    closed_until: str
    today: str
    tomorrow: str
    on_day: str
    no_transfer: str
    open: str
    open_until: str
    weekly: str
    always: str
    day: str
    days: str
    every_day: str
    span: str
    all_day: str
    and_word: str
    full_hour: str
    with_minutes: str
    halves: tuple[str, ...]
    closed_on: str
    closed_from: str
    different_on: str
    asks: tuple[str, ...]


def words_of(language: str) -> HoursWords:
    return packs.load(HoursWords, "hours", language)


def is_asked_for(said: str, language: str) -> bool:
    return any(re.search(pattern, words(said)) for pattern in words_of(language).asks)


def say_state(timetable: Timetable, now: datetime, language: str) -> str:
    """Whether it is open, and until when."""
    own, (is_open, until) = words_of(language), timetable.state(now)
    if until is None:
        return own.open if is_open else own.closed
    near = {0: own.today, 1: own.tomorrow}.get((until.date() - now.astimezone(timetable.zone).date()).days)
    day = near or own.on_day.format(day=say_day(until.date(), language))
    return (own.open_until if is_open else own.closed_until).format(
        day=day, time=say_time(until.time(), language)
    )


def say_hours(timetable: Timetable, now: datetime, language: str, *, days: int = 14, most: int = 3) -> str:
    """The week, at `most` so many departures from it in the coming `days`, and the state."""
    unusual = list(_unusual(timetable, now.astimezone(timetable.zone).date(), days, language))
    week = _week(timetable.hours.weekly or (), language)
    return " ".join(filter(None, [week, *unusual[:most], say_state(timetable, now, language)]))


def _week(week: hours_text.Week, language: str) -> str:
    own, names = words_of(language), time_words_of(language).weekdays
    if set(week) == {_ALL_DAY}:
        return own.always
    parts = []
    for first, last, spans in hours_text.runs(week):
        wording = own.day if first == last else own.every_day if (first, last) == (0, 6) else own.days
        parts.append(
            wording.format(day=names[first], first=names[first], last=names[last], spans=_spans(spans, own))
        )
    return own.weekly.format(hours=", ".join(parts)) if parts else ""


def _unusual(timetable: Timetable, today: date, days: int, language: str) -> Iterator[str]:
    """A closure is one sentence, over its weekends and to its end."""
    own, unusual = words_of(language), timetable.unusual_days(today, days + 90)
    ahead = (today + timedelta(days=count) for count in range(days + 90))
    for spans, run in groupby(ahead, timetable.spans_on):
        named = [day for day in run if day in unusual]
        soon = [say_day(day, language) for day in named if (day - today).days < days]
        if spans:
            yield from (own.different_on.format(day=day, spans=_spans(spans, own)) for day in soon)
        elif soon:
            wording = own.closed_on if len(named) == 1 else own.closed_from
            yield wording.format(day=soon[0], first=soon[0], last=say_day(named[-1], language))


def _spans(spans: Sequence[Span], own: HoursWords) -> str:
    if spans == _ALL_DAY:
        return own.all_day
    said = (own.span.format(start=_clock(span.start, own), end=_clock(span.end, own)) for span in spans)
    return f" {own.and_word} ".join(said)


def _clock(minutes: int, own: HoursWords) -> str:
    hour, minute = divmod(minutes % DAY_MINUTES, 60)
    shown = (hour % 12 or 12) if own.halves else hour
    said = (own.with_minutes if minute else own.full_hour).format(hour=shown, minute=f"{minute:02}")
    return f"{said} {own.halves[hour // 12]}" if own.halves else said
