"""Times, dates and amounts in a call's result, in English or German.

Each is written anew from the numbers that were read, so nothing else of what was said is kept. What holds two
different values, a range or a limit, or can be read in two ways, is none.
"""

import contextlib
import math
import re
from datetime import date, timedelta
from decimal import Decimal

from policy.call_rules import UNKNOWN, ResultField

_LONGEST = 200
# Nine digits and more could be a telephone or card number.
_LARGEST_AMOUNT = 10**8


def value_of(field: ResultField, given: object, today: date | None = None) -> bool | float | str | None:
    """What was reported, if it is a value of the field. A date without its year needs `today`."""
    if field.kind == "yes_no":
        return given if isinstance(given, bool) else None
    if isinstance(given, int | float) and not isinstance(given, bool):
        if not (abs(given) < 1e15 and math.isfinite(given)):
            return None
        if field.kind == "number":
            return given
        return amount(f"{given:.2f}") if field.kind == "amount" else None
    if not isinstance(given, str) or given == UNKNOWN:
        return None
    match field.kind:
        case "date":
            return day(given, today)
        case "time":
            return time_of_day(given)
        case "amount":
            return amount(given)
    return given[:1000] if field.kind == "text" or given in field.choices else None


def _numbered(*languages: str, first: int = 1, step: int = 1) -> dict[str, int]:
    return {word: first + step * place for words in languages for place, word in enumerate(words.split())}


_SMALL = _numbered(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn "
    "siebzehn achtzehn neunzehn",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth",
)
_TENS = _numbered(
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig",
    "twentieth thirtieth",
    first=20,
    step=10,
)
_MONTHS = _numbered(
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "januar februar märz april mai juni juli august september oktober november dezember",
) | {"sept": 9, "okt": 10, "dez": 12}
_WEEKDAYS = _numbered(
    "monday tuesday wednesday thursday friday saturday sunday",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    first=0,
)
_NEAR_DAYS = {"übermorgen": 2, "tomorrow": 1, "morgen": 1, "today": 0, "tonight": 0, "heute": 0}
_MONTH = "|".join(_MONTHS)
_ISO_DAY = r"(?<!\d)(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)"
_AFTERNOON = r"(?<![a-z])(?:pm|afternoon|evening|tonight|night|nachmittags?|abends?)\b"
_MORNING = r"(?<=\d) ?am\b(?! (?:abend|\w+tag|mittwoch))|\b(?:morning|morgens|vormittags?|früh)\b"
# Words of a range, a choice, a limit or a denial.
_OPEN = (
    r"\b(?:or|between|from|until|till?|through|thru|before|after|not|except|earliest|latest|onwards?"
    r"|oder|zwischen|ab|bis|vor|nach|nicht|außer|frühestens|spätestens)\b"
)
_JOINED = r" ?(?:[-\u2013\u2014/&]|\b(?:to|and|und)\b) ?"
_NO_EXACT_AMOUNT = (
    r"\d ?(?:k|m|b|bn|p|ct|mil|mio|mrd|grand|lakh|crore)\b|[%+<>]|illion|illiard|hundert|tausend|halb|viertel"
    r"|\b(?:half|halves|quarters?|dozen|couple|few|several|something|odd|cents?|pence|percent|under|over|above|below"
    r"|up to|than|least|most|max\w*|min|minimum|plus|paar|mehrere|dutzend|prozent"
    r"|unter|über|als|mindestens|höchstens)\b"
)
_CURRENCIES = {
    "{} USD": r"usd|us ?\$|us dollars?",
    **{
        f"{{}} {code}": code.lower()
        for code in ("CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK", "CNY")
    },
    "{} CHF": "chf|francs?|franken",
    "{} JPY": "jpy|yen",
    "{} INR": "inr|₹|rupees?",
    "€{}": "€|eur|euros?",
    "£{}": "£|gbp|pounds?|pfund",
    "${}": r"\$|dollars?|bucks",
}


def time_of_day(given: str) -> str | None:
    """`20:15`. An hour of which the half of the day was not given stays as it was said: `8:15`."""
    text = re.sub(r"(?<![a-z])([ap])\.m\b\.?", r"\1m", _plain(given))
    if stamp := re.fullmatch(rf"{_ISO_DAY}[t ](\d\d:\d\d)[\d:.]*(?:z|[+-][\d:]+)?", text):
        text = stamp[4]
    for pattern, written in (
        (rf"{_ISO_DAY}|\b(?:{_MONTH})\.? \d\d?(?:st|nd|rd|th)?\b(?![:.]\d| ?[ap]m| uhr)", ""),
        (rf"(?:\bam )?(?<![:.])\b\d\d?(?:\.|st|nd|rd|th)? (?:of )?(?:{_MONTH})\b", ""),
        (r"\b(?:12 )?(?:noon|midday)\b|^mittags?$", "12:00 pm"),
        (r"\b(?:12 )?(?:midnight|mitternacht)\b", "00:00"),
        (r"\b(?:a )?(?:quarter|viertel)(?= (?:past|after|to|before|nach|vor))", "15 minutes"),
        (r"\bhalf(?: past)?\b", "30 past"),
        (r"\bhalb\b", "30 minutes to"),
        # Any other number before "to" may be an hour, as in "7 to 8".
        (r"(?<![:.])\b(2[05])(?= to (?:1[0-2]|[1-9])\b)", r"\1 minutes"),
        (r"(?<=\d) oh? (?=\d\b)", ":0"),
    ):
        text = re.sub(pattern, written, text)
    clock = r"(?<![\d:.])(\d\d?)(?:(?:[:.h ]| uhr )(\d\d)(?::\d\d)?)?(?!\d)"
    shift = 0
    minutes = r"(?<![:.])\b(\d\d?) (?:minutes? to|(?:minute[sn]? )?(?:(past|after|nach)|before|vor)) (?=\d)"
    if near := re.search(minutes, text):
        shift, text = int(near[1]) * (1 if near[2] else -1), text.replace(near[0], "")
    two = rf"\d ?(?:[ap]m|uhr|o'?clock|h)?(?:{_JOINED}|, )\d|\d.* to \d"
    if re.search(rf"{_OPEN}|{two}|viertel|quarter|\b(?:past|min(?:ute[sn]?|s)?|hours?|stunden?)\b", text):
        return None
    text = re.sub(r"\b\d+ (?:people|persons?|guests|personen|gäste)\b", "", text)
    found = set(re.findall(clock, text))
    # Among other numbers, as in "8:15 for 2 people", only one that is written as a time.
    if len(found) > 1:
        found = {one for one in found if one[1] or re.search(rf"\b{one[0]} ?(?:[ap]m|uhr|o'?clock)", text)}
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


def day(given: str, today: date | None) -> str | None:
    """`2027-03-01`. Without a year it is the next such day, which takes `today`."""
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:the|of)\b|,", " ", _plain(given))
    text = " ".join(text.split())
    text = re.sub(
        r"\b(heute|\w+tag|mittwoch) morgen\b", r"\1", text.replace("day after tomorrow", "übermorgen")
    )
    undated = re.sub(rf"{_ISO_DAY}(?:t\S+)?|\b\d\d?/\d\d?(?:/\d+)?", "0", text)
    two = rf"(?:\d\.?|{_MONTH}){_JOINED}(?:\d|{_MONTH})|(?:{_MONTH}) \d\d? \d\d?(?![\d:.]| ?[ap]m| uhr)"
    if re.search(rf"{_OPEN}|{two}|\b(?:every|jeden)\b", undated):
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


def amount(given: str) -> str | None:
    """`$12.50`, `12.50 CHF`, or `12.50` if no currency was named."""
    text = re.sub(
        r"^(?:an?|ein|einen) (?=(?:dollar|buck|euro|pound|pfund|franc|franken)\b)", "1 ", _plain(given)
    )
    text = re.sub(r"(\d) and a half\b", r"\1.50", text)
    text = re.sub(r"(?<![\w.])\.(?=\d)", "0.", text)
    text = re.sub(r"(\d+) ([a-z]+) (?:and |und )?(\d\d?)(?: cents?| pence)?$", _with_cents, text)
    text = re.sub(r"^(\d\d?) (?:cents?|pence)$", lambda found: f"0.{int(found[1]):02}", text)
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
    other_week = (
        rf"\b(?:next|last|following|weeks?|yesterday|\w*nächste\w*|letzte\w*|wochen?|gestern|{_MONTH})\b"
    )
    if re.search(other_week, text) or re.search(r"\d", re.split(r"\b(?:at|um)\b", text)[0]):
        return None
    # On a Thursday, "Thursday" alone may be today or in a week.
    ahead = near or {(number - today.weekday()) % 7 for number in weekdays} - {0}
    return today + timedelta(days=min(ahead)) if ahead else None


def _plain(given: str) -> str:
    """In lower case, and with figures for numbers that are written out."""
    text = " ".join(given.lower().split()) if len(given) <= _LONGEST else ""
    units, tens = "|".join(word for word, n in _SMALL.items() if n < 10), "|".join(_TENS)
    text = re.sub(rf"\b({tens})[ -]({units})\b", lambda found: str(_TENS[found[1]] + _SMALL[found[2]]), text)
    text = re.sub(
        rf"\b(ein|{units})und({tens})\b", lambda found: str(_SMALL.get(found[1], 1) + _TENS[found[2]]), text
    )
    text = re.sub(r"[^\W\d]+", lambda word: str((_SMALL | _TENS).get(word[0], word[0])), text)
    for name, size in (("hundred|hundert", 100), ("thousand|tausend", 1000)):
        while found := re.search(rf"\b(?:(\d+) |a )?(?:{name})\b(?: (?:and )?(\d{{1,3}})\b)?", text):
            text = text.replace(found[0], str(int(found[1] or 1) * size + int(found[2] or 0)), 1)
    return text
