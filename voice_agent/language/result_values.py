"""Times, dates and amounts in a call's result.

Each is written anew from the numbers that were read, so nothing else of what was said is kept. What holds two
different values, a range or a limit, or can be read in two ways, is none.
"""

import contextlib
import math
import re
from datetime import date, timedelta
from decimal import Decimal

from policy.call_rules import UNKNOWN, ResultField
from voice_agent.language.result_words import in_notation
from voice_agent.language.spoken_times.symbols import words_of

# Nine digits and more could be a telephone or card number.
_LARGEST_AMOUNT = 10**8


def value_of(
    field: ResultField, given: object, today: date | None = None, language: str = "en"
) -> bool | float | str | None:
    """What was reported, if it is a value of the field. A date without its year needs `today`."""
    if field.kind == "yes_no":
        return given if isinstance(given, bool) else None
    if isinstance(given, int | float) and not isinstance(given, bool):
        if not (abs(given) < 1e15 and math.isfinite(given)):
            return None
        if field.kind == "number":
            return given
        return _amount(f"{given:.2f}") if field.kind == "amount" else None
    if not isinstance(given, str) or given == UNKNOWN:
        return None
    match field.kind:
        case "date":
            return _day(in_notation(given, language), today)
        case "time":
            return _time_of_day(in_notation(given, language))
        case "amount":
            return _amount(in_notation(given, language))
    return given[:1000] if field.kind == "text" or given in field.choices else None


_MONTHS = {
    name: number
    for number, month in enumerate(words_of("en").months, 1)
    for name in (month.lower(), month[:3].lower())
} | {"sept": 9}
_WEEKDAYS = {name.lower(): number for number, name in enumerate(words_of("en").weekdays)}
_NEAR_DAYS = {"overmorrow": 2, "tomorrow": 1, "today": 0}
_MONTH = "|".join(_MONTHS)
_ISO_DAY = r"(?<!\d)(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)"
_AFTERNOON = r"(?<![a-z])(?:pm|night)\b"
_MORNING = r"(?<=\d) ?am\b|\bmorning\b"
_OPEN = r"\bor\b"
_JOINED = r" ?(?:[-\u2013\u2014/&]|\b(?:to|and)\b) ?"
_NO_EXACT_AMOUNT = r"\d ?(?:k|m|b|bn|p|ct|mil)\b|[%+<>]|\b(?:inexact|cents?|min|minutes to|past)\b|\d:\d"
_CURRENCIES = {
    **{
        f"{{}} {code}": code.lower()
        for code in (
            "USD",
            "CAD",
            "AUD",
            "NZD",
            "SEK",
            "NOK",
            "DKK",
            "PLN",
            "CZK",
            "CNY",
            "CHF",
            "JPY",
            "MXN",
        )
    },
    "{} INR": "inr|₹",
    "{} BRL": r"brl|r\$",
    "{} pesos": "pesos",
    "€{}": "€|eur",
    "£{}": "£|gbp",
    "${}": r"\$",
}


def _time_of_day(text: str) -> str | None:
    """`20:15`. An hour of which the half of the day was not given stays as it was said: `8:15`."""
    if stamp := re.fullmatch(rf"{_ISO_DAY}[t ](\d\d:\d\d)[\d:.]*(?:z|[+-][\d:]+)?", text):
        text = stamp[4]
    for pattern, written in (
        (rf"{_ISO_DAY}|\b(?:{_MONTH})\.? \d\d?(?:st|nd|rd|th)?\b(?![:.]\d| ?[ap]m| o'clock)", ""),
        (rf"(?<![:.])\b\d\d?(?:\.|st|nd|rd|th)? (?:of )?(?:{_MONTH})\b", ""),
        (r"\b(?:12 )?noon\b", "12:00 pm"),
        (r"\b(?:12 )?midnight\b", "00:00"),
        # Any other number before "to" may be an hour, as in "7 to 8".
        (r"(?<![:.])\b(2[05])(?= to (?:1[0-2]|[1-9])\b)", r"\1 minutes"),
    ):
        text = re.sub(pattern, written, text)
    clock = r"(?<![\d:.])(\d\d?)(?:[:.h ](\d\d)(?::\d\d)?)?(?!\d)"
    shift = 0
    minutes = r"(?<![:.])\b(\d\d?) (?:minutes? to|(?:minutes? )?(past)) (?=\d)"
    if near := re.search(minutes, text):
        shift, text = int(near[1]) * (1 if near[2] else -1), text.replace(near[0], "")
    two = rf"\d ?(?:[ap]m|o'clock|h)?(?:{_JOINED}|, )\d|\d.* to \d"
    if re.search(rf"{_OPEN}|{two}|\b(?:inexact|past|min(?:utes?|s)?|hours?)\b", text):
        return None
    text = re.sub(r"\b\d+ people\b", "", text)
    found = set(re.findall(clock, text))
    # Among other numbers, as in "8:15 for 2 people", only one that is written as a time.
    if len(found) > 1:
        found = {one for one in found if one[1] or re.search(rf"\b{one[0]} ?(?:[ap]m|o'clock)", text)}
    if len(found) != 1:
        return None
    [(written_hour, written_minute)] = found
    hour, minute = int(written_hour), int(written_minute or 0)
    if hour > 23 or minute > 59 or abs(shift) > 30 or (shift and minute):
        return None
    afternoon, morning = re.search(_AFTERNOON, text), re.search(_MORNING, text)
    if afternoon and morning and "night" not in afternoon[0]:
        return None
    if 1 <= hour <= 12 and (afternoon or morning):
        small_hours = afternoon and "night" in afternoon[0] and (morning or hour < 5 or hour == 12)
        hour = hour % 12 + 12 * bool(afternoon and not small_hours)
    hour, minute = divmod((60 * hour + minute + shift) % 1440, 60)
    if afternoon or morning or written_hour.startswith("0") or int(written_hour) > 12:
        return f"{hour:02}:{minute:02}"
    return f"{hour or 12}:{minute:02}"


def _day(text: str, today: date | None) -> str | None:
    """`2027-03-01`. Without a year it is the next such day, which takes `today`."""
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:the|of)\b|,", " ", text)
    text = " ".join(text.split())
    undated = re.sub(rf"{_ISO_DAY}(?:t\S+)?|\b\d\d?/\d\d?(?:/\d+)?", "0", text)
    two = rf"(?:\d\.?|{_MONTH}){_JOINED}(?:\d|{_MONTH})|(?:{_MONTH}) \d\d? \d\d?(?![\d:.]| ?[ap]m| o'clock)"
    if re.search(rf"{_OPEN}|{two}", undated):
        return None
    weekdays = {number for name, number in _WEEKDAYS.items() if name in text}
    near = {days for name, days in _NEAR_DAYS.items() if re.search(rf"\b{name}\b", text)}
    if written := _written_days(text):
        meant = _next_such_day(*written[0], today) if len(set(written)) == 1 else None
    else:
        meant = _relative_day(text, weekdays, near, today) if today else None
    # In "tomorrow, Friday, March 5" all three have to be the same day.
    if not meant or weekdays - {meant.weekday()} or (today and near - {(meant - today).days}):
        return None
    return meant.isoformat()


def _written_days(text: str) -> list[tuple[str, int, int]]:
    """Each with its year, if it has one, its month and its day."""
    year = r"(?: (\d{4}))?"
    written = [(y, int(m), int(d)) for y, m, d in re.findall(_ISO_DAY, text)]
    written += [(y, int(m), int(d)) for d, m, y in re.findall(r"\b(\d\d?)\.(\d\d?)\.(\d{4})?(?!\d)", text)]
    written += [
        (y, _MONTHS[m], int(d)) for d, m, y in re.findall(rf"\b(\d\d?)\.? ({_MONTH})\b\.?{year}", text)
    ]
    if not written:
        written = [
            (y, _MONTHS[m], int(d)) for m, d, y in re.findall(rf"\b({_MONTH})\.? (\d\d?)\b{year}", text)
        ]
    for first, second, y in re.findall(r"(?<![\d/])(\d\d?)/(\d\d?)(?:/(\d{4}))?(?![\d/])", text):
        orders = ((int(first), int(second)), (int(second), int(first)))
        written += [(y, m, d) for m, d in orders if m <= 12]
    return written


def _next_such_day(given_year: str, month: int, day_of_month: int, today: date | None) -> date | None:
    for one in [int(given_year)] if given_year else range(today.year, today.year + 5) if today else ():
        with contextlib.suppress(ValueError):
            meant = date(one, month, day_of_month)
            if given_year or (today and meant >= today):
                return meant
    return None


def _amount(text: str) -> str | None:
    """`$12.50`, `12.50 CHF`, or `12.50` if no currency was named."""
    text = re.sub(r"(?<![\w.])\.(?=\d)", "0.", text)
    text = re.sub(r"(\d+) ?([a-z]+|[$€£]) ?(?:and )?(\d\d?)(?: cents?)?$", _with_cents, text)
    text = re.sub(r"^(\d\d?) cents?$", lambda found: f"0.{int(found[1]):02}", text)
    figures = re.findall(r"\d+(?:[.,']\d+| \d{3}\b)*", text)
    # $3.499 may be a price of fuel or of a car.
    if len(figures) != 1 or re.search(rf"{_OPEN}|{_NO_EXACT_AMOUNT}|[$£]\d+\.\d{{3}}", text):
        return None
    parts = re.fullmatch(r"(\d+|[1-9]\d{0,2}(?:[.,' ]\d{3})+)(?:[.,](\d\d?))?", figures[0])
    if (
        not parts
        or (value := Decimal(f"{re.sub(r'[^0-9]', '', parts[1])}.{parts[2] or 0}")) >= _LARGEST_AMOUNT
    ):
        return None
    form = next(
        (form for form, names in _CURRENCIES.items() if re.search(rf"(?<![a-z])(?:{names})(?![a-z])", text)),
        "{}",
    )
    return "-" * bool(re.match(r"[$€£]?-|minus ", text)) + form.format(f"{value:.2f}")


def _with_cents(found: re.Match[str]) -> str:
    is_currency = any(re.fullmatch(names, found[2]) for names in _CURRENCIES.values())
    return f"{found[1]}.{int(found[3]):02} {found[2]}" if is_currency else found[0]


def _relative_day(text: str, weekdays: set[int], near: set[int], today: date) -> date | None:
    # "Friday the 12th" and "Friday next week" need not be the coming Friday.
    if re.search(rf"\b(?:next|{_MONTH})\b", text) or re.search(r"\d", re.split(r"\bat\b", text)[0]):
        return None
    # On a Thursday, "Thursday" alone may be today or in a week.
    ahead = near or {(number - today.weekday()) % 7 for number in weekdays} - {0}
    return today + timedelta(days=min(ahead)) if ahead else None
