"""What English wording gives away beside its words: the kind of a turn, and the days that a question is about."""

import re
from datetime import date, timedelta
from enum import IntFlag
from typing import NamedTuple

_MONTHS = re.findall(
    r"\w+", "january february march april may june july august september october november december"
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ORDINAL = r"(?:st|nd|rd|th)?"
_NAMED_MONTH = re.compile(
    rf"(?:\b(?P<before>\d\d?){_ORDINAL} (?:of )?)?\b(?P<month>{'|'.join(_MONTHS)})\b(?P<owns>['\u2019]s)?,? ?"
    rf"(?:(?P<after>\d\d?)(?P<ordinal>st|nd|rd|th)?\b)?,? ?(?P<year>(?:19|20)\d\d\b)?"
)
# These are also people, or verbs. They are a date only where the words around them make them one.
_ALSO_NAMES = ("march", "april", "may", "june", "august")
_BEFORE_MONTH = re.compile(
    r"\b(in|last|this|during|since|until|throughout|early|late|mid"
    r"|(month|start|beginning|middle|end|week|half) of)[ -]$"
)
_BEFORE_NUMBERED_MONTH = re.compile(
    r"\b(on|of|from|by|before|after|around|between|the|my|our|his|her|their|\w+day,?) $"
)
_BEFORE_PERSON = re.compile(
    r"\b(interest(ed)?|believes?|believed|faith|trust|confiden(ce|t)|confided?|disappointed|sees?) in $"
)
_FIRST_PERSON = re.compile(r"\b(i|my|me|we|our)\b", re.I)
_TIME = re.compile(
    r"\b(yesterday|today|tonight|tomorrow|ago|recently|since|20\d\d"
    r"|(last|next|this) (week|month|year|night|weekend|summer|winter|\w+day))\b",
    re.I,
)
_ASKS_WHEN = re.compile(r"\W*(when|how long|wh\w+ (year|month|day))\b", re.I)
# For a month that is named without its year.
_YEARS_BACK = 8


class Trait(IntFlag):
    """Stored with each passage."""

    ASKS = 1
    ENDS_ASKING = 2
    FIRST_PERSON = 4
    TELLS_TIME = 8
    OPENS = 16


class Days(NamedTuple):
    first: date
    # The day after the last.
    end: date


def traits(text: str, *, opens: bool = False) -> int:
    shown = ("?" in text, text.endswith("?"), _FIRST_PERSON.search(text), _TIME.search(text), opens)
    return sum(trait for trait, has in zip(Trait, shown, strict=True) if has)


def asks_when(question: str) -> bool:
    return bool(_ASKS_WHEN.match(question))


def days_meant(question: str, today: date) -> list[Days]:
    """Several for a date without a year."""
    text = question.lower()
    if found := re.search(r"\b((?:19|20)\d\d)-(\d\d)-(\d\d)\b", text):
        return _days([int(found[1])], int(found[2]), int(found[3]))
    for found in _NAMED_MONTH.finditer(text):
        day = int(found["before"] or found["after"] or 0)
        if found["month"] not in _ALSO_NAMES or _is_a_date(found):
            years = [int(found["year"])] if found["year"] else range(today.year - _YEARS_BACK, today.year + 1)
            return _days(list(years), _MONTHS.index(found["month"]) + 1, day)
    return _looking_back(text, today)


def _is_a_date(found: re.Match[str]) -> bool:
    preceding, following = found.string[: found.start()], found.string[found.end() :]
    if found["owns"]:
        return preceding.endswith(("last ", "this "))
    if found["before"] or found["ordinal"] or (found["after"] and found["year"]):
        return True
    if _BEFORE_MONTH.search(preceding):
        return not _BEFORE_PERSON.search(preceding)
    # In "Did I lend April 20 dollars?" the number counts what follows it.
    counts = found[0].rstrip()[-1].isdigit() and re.match(r" ?[^\W\d]", following)
    return bool(
        (found["after"] or found["year"]) and (not counts or _BEFORE_NUMBERED_MONTH.search(preceding))
    )


def _days(years: list[int], month: int, day: int) -> list[Days]:
    meant = []
    for year in years:
        try:
            first = date(year, month, day or 1)
        except ValueError:
            continue
        meant.append(Days(first, first + timedelta(1) if day else (first + timedelta(31)).replace(day=1)))
    return meant


def _looking_back(text: str, today: date) -> list[Days]:
    def back(days: int, length: int = 1) -> list[Days]:
        return [Days(today - timedelta(days), today - timedelta(days - length))]

    if re.search(r"\bday before yesterday\b", text):
        return back(2)
    if re.search(r"\b(yesterday|last night)\b", text):
        return back(1)
    if re.search(r"\bearlier today\b", text):
        return back(0)
    if re.search(r"\blast week\b", text):
        return back(today.weekday() + 7, 7)
    if re.search(r"\blast month\b", text):
        before = today.replace(day=1) - timedelta(1)
        return _days([before.year], before.month, 0)
    if found := re.search(rf"\blast ({'|'.join(_WEEKDAYS)})\b", text):
        return back((today.weekday() - _WEEKDAYS.index(found[1]) - 1) % 7 + 1)
    return []
