"""Times and lengths of time, as people write them. What has two readings is refused, with both."""

import contextlib
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from policy import zones
from policy.errors import InvalidInputError

_DAY = timedelta(days=1)
_YEARS = range(1970, 2200)
_LONGEST = timedelta(days=3660)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_HOURS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBERS = {word: number for number, word in enumerate(_HOURS, 1)}
_NUMBERS |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
_UNITS = {
    name: seconds
    for names, seconds in (
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hrs hour hours hourly", 3600),
        ("d day days daily", 86400),
        ("w wk week weeks weekly", 7 * 86400),
    )
    for name in names.split()
}
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d+)?|an? )? ?([a-z]+)[ ,]*(?:and )?")
_CLOCK = re.compile(
    r"(?P<hour>\d\d?)(?:(?P<mark>[:.h ])(?P<minute>\d\d)(?::(?P<second>\d\d))?)?(?: o'?clock)? ?(?P<half>am|pm)?"
)
_PART_OF_DAY = re.compile(r"\b(?:in the |this )?(morning|afternoon|evening|night)\b|\b(tonight)\b")
_EXAMPLES = "Write it like 'tomorrow 9am', 'Friday 17:30', 'in 20 minutes' or 2027-03-01T09:30."


def duration(given: str) -> timedelta:
    text = _plain(given).removeprefix("every ").replace("half an hour", "30 minutes")
    if re.fullmatch(r"[\d.]+", text):
        raise InvalidInputError(f"{text[:20]!r} has no unit.", "Write it like 90s, 15m, 2h, 1d or 1w.")
    seconds, place = 0.0, 0
    while (found := _AMOUNT.match(text, place)) and found[2] in _UNITS:
        amount = float(found[1]) if found[1] and found[1][0].isdigit() else 1
        seconds, place = seconds + amount * _UNITS[found[2]], found.end()
    if place < len(text) or not 1 <= seconds <= _LONGEST.total_seconds():
        raise InvalidInputError(
            f"{given[:60]!r} is not a length of time between a second and ten years.",
            "Write it like 90s, 15m, 1h30m or 2 days. Weekdays and months need a cron expression.",
        )
    return timedelta(seconds=round(seconds))


def moment(given: str, now: datetime, zone: ZoneInfo, *, guess: bool = False) -> datetime:
    """In UTC. `guess` takes "nine" for the likelier of its two hours, for a caller that says back which."""
    text = _plain(given)
    if found := re.fullmatch(r"(?:in |\+ ?)(\d.*|an? .*|half .*)|(.+) from now", text):
        return (now.astimezone(UTC) + duration(found[1] or found[2])).replace(microsecond=0)
    if re.match(r"\d{4}-?\d\d-?\d\d(?:t| \d\d:)", text):
        with contextlib.suppress(ValueError):
            if (exact := datetime.fromisoformat(text.upper())).year in _YEARS:
                return exact.astimezone(UTC) if exact.tzinfo else on_the_clock(exact, zone)
    local = now.astimezone(zone).replace(tzinfo=None)
    return on_the_clock(_in_words(given, text, local, guess), zone)


def instant(given: str, now: datetime, zone: ZoneInfo) -> datetime:
    """As `moment`, for where counting starts: a day alone will do, as will an hour that a clock change touches."""
    with contextlib.suppress(ValueError):
        if (exact := datetime.fromisoformat(given.strip().upper())).year in _YEARS:
            return (exact if exact.tzinfo else exact.replace(tzinfo=zone)).astimezone(UTC)
    return now if _plain(given) == "now" else moment(given, now, zone)


def on_the_clock(shown: datetime, zone: ZoneInfo) -> datetime:
    """The one moment at which the zone's clocks show this."""
    first, second = (shown.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.utcoffset() == second.utcoffset():
        return first.astimezone(UTC)
    named = f"{shown:%H:%M} on {shown:%Y-%m-%d}"
    if first.astimezone(UTC) > second.astimezone(UTC):
        raise InvalidInputError(
            f"The clocks in {zones.shown(zone.key)} skip {named}.", "Choose another time."
        )
    raise InvalidInputError(
        f"The clocks in {zones.shown(zone.key)} show {named} twice.",
        f"Write {first.isoformat()} or {second.isoformat()}.",
    )


def _plain(given: str) -> str:
    text = re.sub(r"\b([ap])\.m\b\.?|(?<=\d)([ap])\.m\b\.?", r"\1\2m", " ".join(given[:200].lower().split()))
    text = re.sub(
        rf"\b(twenty|thirty|forty|fifty)[ -]({'|'.join(_HOURS[:9])})\b",
        lambda found: str(_NUMBERS[found[1]] + _NUMBERS[found[2]]),
        text.rstrip("."),
    )
    return re.sub(r"[a-z]+", lambda word: str(_NUMBERS.get(word[0], word[0])), text)


def _in_words(given: str, text: str, now: datetime, guess: bool) -> datetime:
    if "midnight" in text:
        if set(text.split()) <= {"midnight", "at", "tonight", "today"}:
            return datetime.combine(now.date() + _DAY, time())
        raise InvalidInputError(
            f"{given[:60]!r} may be the start of that day or its end.", "Write 00:00 and the day that begins."
        )
    half = None
    if part := _PART_OF_DAY.search(text):
        half = "am" if part[1] == "morning" else "pm"
        text = text.replace(part[0], "today" if part[2] or part[0].startswith("this") else "")
    text = re.sub(r"\b(?:noon|midday)\b", "12pm", text)
    text = " ".join(re.sub(r",|\b(?:on|the|of)\b", " ", text).split())
    if text and _day(text, now.date()):
        raise InvalidInputError(f"{given[:60]!r} has no time of day.", "Add one, like 9am or 17:30.")
    for day_text, clock_text in _splits(text.split()):
        found = _CLOCK.fullmatch(clock_text.removeprefix("at "))
        if not found or not (days := _day(day_text, now.date())):
            continue
        at_night = bool(part and "night" in part[0] and not found["half"])
        if not (clocks := _clocks(found, found["half"] or half, at_night)):
            continue
        if len(clocks) > 1 and not guess:
            raise InvalidInputError(
                f"{given[:60]!r} may be {clocks[0]:%H:%M} or {clocks[1]:%H:%M}.", "Write one of those."
            )
        if now.date() not in days:
            clocks = [clock for clock in clocks if 7 <= clock.hour < 19] or clocks
        readings = sorted(datetime.combine(day, clock) for day in days for clock in clocks)
        return next((reading for reading in readings if reading > now), readings[-1])
    raise InvalidInputError(f"{given[:60]!r} cannot be read as a time.", _EXAMPLES)


def _clocks(found: re.Match[str], half: str | None, at_night: bool) -> list[time]:
    hour, minute, second = (int(found[name] or 0) for name in ("hour", "minute", "second"))
    if hour > 23 or minute > 59 or second > 59 or (half == "am" and hour > 12):
        return []
    # "Tonight at one" is on the next day, and "Friday night at one" on either.
    if at_night and (hour < 6 or hour == 12):
        return []
    if half and 1 <= hour <= 12:
        hours = [hour % 12 + 12 * (half == "pm")]
    elif hour > 12 or found["hour"].startswith("0") or found["mark"] in (":", ".", "h"):
        hours = [hour]
    else:
        hours = [hour % 12, hour % 12 + 12]
    return [time(one, minute, second) for one in hours]


def _splits(words: list[str]) -> Iterator[tuple[str, str]]:
    """Each way to take the words for a day and a time of day, the day first if it can be."""
    halves = [(" ".join(words[:place]), " ".join(words[place:])) for place in range(len(words))]
    yield from halves
    yield from ((tail, head) for head, tail in halves)


def _day(text: str, today: date) -> list[date]:
    """The dates that it may mean, of which the first that is still to come is taken."""
    if not text:
        return [today, today + _DAY]
    if text in (near := ("today", "tomorrow", "day after tomorrow")):
        return [today + _DAY * near.index(text)]
    first, _, rest = text.removeprefix("next ").removeprefix("this ").partition(" ")
    if (weekday := _named(first, _WEEKDAYS)) is None:
        return _dates(text, today)
    if not rest:
        coming = today + _DAY * ((weekday - today.weekday()) % 7)
        return [day for day in (coming, coming + 7 * _DAY) if day > today or not text.startswith("next")]
    dates = _dates(rest, today)
    if dates and (meant := next((day for day in dates if day >= today), dates[0])).weekday() != weekday:
        raise InvalidInputError(f"{meant} is a {meant:%A}, not a {first.title()}.", "Give one of the two.")
    return dates


def _dates(text: str, today: date) -> list[date]:
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text)
    if found := re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", text):
        year, month, day = found[1], int(found[2]), int(found[3])
    elif found := re.fullmatch(r"(\d\d?)\.(\d\d?)\.(\d{4})?", text):
        year, month, day = found[3], int(found[2]), int(found[1])
    elif found := re.fullmatch(r"(\d\d?)/(\d\d?)(?:/(\d{4}))?", text):
        year, (month, day) = found[3], sorted((int(found[1]), int(found[2])))
        if 0 < month < day <= 12:
            readings = f"'{day} {_MONTHS[month - 1].title()}' or '{month} {_MONTHS[day - 1].title()}'"
            raise InvalidInputError(f"{text!r} may have the day or the month first.", f"Write {readings}.")
    elif found := re.fullmatch(r"(?:(\d\d?)\.? ([a-z]+)|([a-z]+)\.? (\d\d?))(?: (\d{4}))?", text):
        if (named := _named(found[2] or found[3], _MONTHS)) is None:
            return []
        year, month, day = found[5], named + 1, int(found[1] or found[4])
    else:
        return []
    dates = []
    for one in [int(year)] if year else range(today.year, today.year + 5):
        with contextlib.suppress(ValueError):
            dates += [date(one, month, day)] if one in _YEARS else []
    return dates


def _named(word: str, names: tuple[str, ...]) -> int | None:
    return next((place for place, name in enumerate(names) if len(word) > 2 and name.startswith(word)), None)
