"""Opening hours as people write them, such as "Mon-Fri 9-12, 14-18; Sat 9am-1pm". What has two readings is refused."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from itertools import groupby, pairwise
from typing import NamedTuple

from policy.errors import InvalidInputError
from policy.hours import DAY_MINUTES, Span

Week = tuple[tuple[Span, ...], ...]

DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_NAMES = (
    "monday montag lunes lundi lunedi segunda maandag",
    "tuesday dienstag martes mardi martedi terca dinsdag",
    "wednesday mittwoch miercoles mercredi mercoledi quarta woensdag",
    "thursday donnerstag jueves jeudi giovedi quinta donderdag",
    "friday freitag viernes vendredi venerdi sexta vrijdag",
    "saturday samstag sabado samedi sabato zaterdag",
    "sunday sonntag domingo dimanche domenica zondag",
)
# Two letters can begin the names of two days. These are the English and German ones.
_SHORT = {
    name: day
    for day, both in enumerate(("mo", "tu di", "we mi", "th do", "fr", "sa", "su so"))
    for name in both.split()
}
_SHORT |= {"m": 0, "w": 2, "f": 4, "weds": 2}
_GROUPS = {"daily": range(7), "weekdays": range(5), "weekend": (5, 6), "weekends": (5, 6)}
_REWRITES = (
    (r"[\u2010-\u2015\u2212~]|\b(?:to|till?|until|through|thru|bis|tot|t/m|au|al)\b", "-"),
    (r"(?<![a-z])([ap])\.? ?m\b\.?", r"\1m"),
    (r"\b24 ?[/x] ?7\b|\balways(?: open)?\b", " daily 0:00-24:00 "),
    (r"\b(?:every ?day|all week|7 days(?: a week)?)\b", "daily"),
    (r"(?<![-\d])(?<!- )\b24 ?(?:hours|hrs|h)\b|\ball day\b", "0:00-24:00"),
    (r"\b(?:12 ?)?(?:noon|midday)\b", "12pm"),
    (r"\b(?:12 ?)?midnight\b", "12am"),
    (r"\b(?:geschlossen|ruhetag|cerrado|ferme|chiuso|fechado|gesloten|off)\b", "closed"),
    (r"\b(?:open|from|on|and|von|und|van|et|du|de|uhr|uur|o'clock)\b|-feira\b", " "),
    (r" (?:a|as) ", " - "),
    (r"^ *closed +([a-z]+)[,.] (?=[a-z]+ *- *[a-z]+ +\d)", r"\1 closed; "),
)
_CLOCK = r"(\d\d?)(?:([:.h]?)(\d\d))?( ?h\b)? ?(am|pm|a\b|p\b)?"
_TOKEN = re.compile(
    rf"(?P<span>{_CLOCK} ?- ?{_CLOCK})(?!\d)|(?P<closed>closed\b)|(?P<days>[a-z]+(?:\.? ?- ?[a-z]+)?)"
)
_BETWEEN = re.compile(r"[\s,;:.&/+|-]*")
_EXAMPLE = "Write it like 'Mon-Fri 9-12, 14-18; Sat 9am-1pm'."
_NOON = 12 * 60
# A bare hour before this one is more often meant for the afternoon.
_EARLIEST_PLAIN_HOUR = 6
_LONGEST = 2000


class _Clock(NamedTuple):
    minutes: int
    # As written.
    half: str
    # Whether it can only be read one way: 14, 09:00, 9h or 9am.
    certain: bool


def weekly(text: str) -> Week:
    """A day that is not named is closed. One named by itself overrides a range: "Mon-Fri 9-17; Wed closed"."""
    groups = _groups(text)
    if not groups or not all(days for days, _ in groups):
        raise InvalidInputError("The hours do not say on which days they hold.", _EXAMPLE)
    week = []
    for day in range(7):
        rules = [(days, found) for days, found in groups if day in days]
        narrowest = [found for days, found in rules if not any(other < days for other, _ in rules)]
        if not all(narrowest) and any(narrowest):
            if len({days for days, _ in rules}) == 1:
                raise InvalidInputError(f"{DAYS[day]} is both open and closed.", "Name it once.")
            narrowest = []
        own = [span for found in narrowest for span in found]
        wider = [span for _, found in rules if found not in narrowest for span in found]
        if own and wider and not any(a.start < b.end and b.start < a.end for a in own for b in wider):
            raise InvalidInputError(
                f"{DAYS[day]} is named twice, and {written_spans(own)} may be in place of "
                f"{written_spans(wider)} or in addition.",
                f"Leave {DAYS[day]} out of the range, and give all of its hours together.",
            )
        week.append(_in_order(own, f" on {DAYS[day]}"))
    return tuple(week)


def spans(text: str) -> tuple[Span, ...]:
    """One day's hours, or "closed"."""
    try:
        groups = _groups(text)
    except InvalidInputError as error:
        # The example of a week would be refused here.
        if error.remedy != _EXAMPLE:
            raise
        groups = []
    if len(groups) != 1 or groups[0][0]:
        raise InvalidInputError("These are not the hours of one day.", "Write '9-12, 14-16' or 'closed'.")
    return _in_order(groups[0][1], "")


def dates(text: str) -> tuple[date, date]:
    """A day, or the first and the last."""
    try:
        if not (
            found := re.fullmatch(r"(\d{4}-\d\d-\d\d)(?: ?(?:\.\.|to|-|/) ?(\d{4}-\d\d-\d\d))?", text.strip())
        ):
            raise ValueError
        first, last = date.fromisoformat(found[1]), date.fromisoformat(found[2] or found[1])
    except ValueError:
        raise InvalidInputError(
            f"{text[:40]!r} is not a date or a range of dates.",
            "Write it like 2027-12-24 or 2027-12-24..2027-12-31.",
        ) from None
    if last < first:
        raise InvalidInputError("The last day is before the first.", "Swap them.")
    return first, last


def runs(week: Week) -> list[tuple[int, int, tuple[Span, ...]]]:
    """The first and the last of each run of days with the same hours, for the days that have any."""
    grouped = [(list(days), same) for same, days in groupby(range(7), week.__getitem__)]
    return [(days[0], days[-1], same) for days, same in grouped if same]


def written(week: Week) -> str:
    """In a form that `weekly` reads back."""
    parts = [
        f"{DAYS[first]}{'' if first == last else f'-{DAYS[last]}'} {written_spans(same)}"
        for first, last, same in runs(week)
    ]
    return "; ".join(parts) or "Mon-Sun closed"


def written_spans(some: Sequence[Span]) -> str:
    return ", ".join(map(_written_span, some)) or "closed"


def _written_span(span: Span) -> str:
    # An end from 10:00 to 12:59 on the next day has no leading zero to show that it is not in the evening.
    if 10 <= (span.end - DAY_MINUTES) // 60 <= 12:
        ends = (divmod(minutes % DAY_MINUTES, 60) for minutes in (span.start, span.end))
        return "-".join(f"{hour % 12 or 12}:{minute:02}{'ap'[hour // 12]}m" for hour, minute in ends)
    return f"{_shown(span.start)}-{_shown(span.end)}"


def _shown(minutes: int) -> str:
    hour, minute = divmod(minutes if minutes <= DAY_MINUTES else minutes - DAY_MINUTES, 60)
    return f"{hour:02}:{minute:02}"


def _groups(text: str) -> list[tuple[frozenset[int], list[Span]]]:
    """Days with their spans. The days stand before the hours or after them, the same way throughout a part."""
    if len(text) > _LONGEST:
        raise InvalidInputError(f"The hours are longer than {_LONGEST} characters.", _EXAMPLE)
    plain = "".join(
        one for one in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(one)
    )
    plain = re.sub(r"[^\S\n]+", " ", plain.replace("\ufeff", ""))
    for pattern, replacement in _REWRITES:
        plain = re.sub(pattern, replacement, plain)
    tokens = _tokens(re.sub(" +", " ", plain))
    groups: list[tuple[frozenset[int], list[Span]]] = []
    parts: list[list[re.Match[str]]] = []
    for previous, token in zip([None, *tokens], tokens, strict=False):
        # "Mon-Fri 9-17. Closed Sundays" turns the order round.
        turns_round = previous and previous["span"] and token["closed"]
        if previous is None or turns_round or _ends_part(parts[-1], token):
            parts.append([])
        parts[-1].append(token)
    for part in parts:
        stretches = [list(same) for _, same in groupby(part, lambda token: bool(token["days"]))]
        for index in range(0, len(stretches), 2):
            pair = [token for stretch in stretches[index : index + 2] for token in stretch]
            days = frozenset(day for token in pair if token["days"] for day in _days(token["days"]))
            found = [_span(token) for token in pair if token["span"]]
            if bool(found) == any(token["closed"] for token in pair):
                named = ", ".join(DAYS[day] for day in sorted(days)) or "A day"
                raise InvalidInputError(f"{named} needs either hours or the word 'closed'.", _EXAMPLE)
            if not days and groups and found and groups[-1][1] and len(stretches) == 1:
                groups[-1][1].extend(found)
            else:
                groups.append((days, found))
    return groups


def _ends_part(part: Sequence[re.Match[str]], token: re.Match[str]) -> bool:
    """A semicolon or a new line does, once the part has both days and hours."""
    complete = bool(part[0]["days"]) != bool(part[-1]["days"])
    return complete and bool(re.search(r"[;\n|]", token.string[part[-1].end() : token.start()]))


def _tokens(plain: str) -> list[re.Match[str]]:
    tokens, place = [], 0
    while (gap := _BETWEEN.match(plain, place)) and gap.end() < len(plain):
        # "Sunday - closed" is no range of days.
        closed = re.compile(r" ?- ?closed\b").search(plain, gap.end())
        ends = closed.start() if closed else len(plain)
        if not (token := _TOKEN.match(plain, gap.end(), ends)):
            raise InvalidInputError(
                f"The hours cannot be read from {plain[gap.end() :][:20].strip()!r} on.", _EXAMPLE
            )
        tokens.append(token)
        place = token.end()
    return tokens


def _days(word: str) -> Sequence[int]:
    if word in _GROUPS:
        return _GROUPS[word]
    ends = [_day(name) for name in re.findall("[a-z]+", word)]
    return [(ends[0] + count) % 7 for count in range((ends[-1] - ends[0]) % 7 + 1)]


def _day(word: str) -> int:
    if word in _SHORT:
        return _SHORT[word]
    fitting = [
        day
        for day, names in enumerate(_NAMES)
        if any(name.startswith(word) or f"{name}s" == word for name in names.split())
    ]
    if len(fitting) > 1:
        raise InvalidInputError(
            f"{word!r} may be {' or '.join(DAYS[day] for day in fitting)}.", "Write it out."
        )
    if not fitting:
        raise InvalidInputError(f"{word[:20]!r} is not a day of the week.", _EXAMPLE)
    return fitting[0]


def _clock(hour: str, mark: str | None, minute: str | None, suffix: str | None, half: str | None) -> _Clock:
    hours, minutes = int(hour), int(minute or 0)
    if minutes > 59 or hours * 60 + minutes > DAY_MINUTES or (half and not 1 <= hours <= 12):
        raise InvalidInputError(f"{hour}:{minute or '00'}{half or ''} is not a time of day.", _EXAMPLE)
    if half:
        return _Clock(hours % 12 * 60 + minutes + _NOON * half.startswith("p"), half, True)
    return _Clock(hours * 60 + minutes, "", hours > 12 or hour.startswith("0") or mark == "h" or bool(suffix))


def _span(token: re.Match[str]) -> Span:
    parts = token.groups()
    opens, closes = _clock(*parts[1:6]), _clock(*parts[6:11])
    start, end = opens.minutes % DAY_MINUTES, closes.minutes
    if closes.half and not opens.certain:
        # "2-6pm" and "9-5pm": the later start that is still before the end.
        start = max(
            (at for at in (start % _NOON, start % _NOON + _NOON) if at < (end or DAY_MINUTES)), default=start
        )
        if end < _NOON and not opens.minutes % _NOON < end:
            raise _ambiguous(token, (opens.minutes % _NOON, end), (opens.minutes % _NOON + _NOON, end))
    elif opens.half and not closes.certain:
        # "9am-5" and "6pm-2": the next time that the clock shows it.
        end = start + ((end - start) % _NOON or _NOON)
    elif not closes.certain and start <= _NOON + 59 and end <= start:
        raise _ambiguous(token, (start, end % _NOON + _NOON), (start, end))
    elif not (opens.certain or closes.certain) and start < _EARLIEST_PLAIN_HOUR * 60:
        raise _ambiguous(token, (start + _NOON, end + _NOON), (start, end))
    elif not closes.certain and start > _NOON and start < end + _NOON <= DAY_MINUTES:
        raise _ambiguous(token, (start, end + _NOON), (start, end))
    return Span(start=start, end=end if end > start else end + DAY_MINUTES)


def _ambiguous(token: re.Match[str], *readings: tuple[int, int]) -> InvalidInputError:
    both = " or ".join(f"{_shown(start)}-{_shown(end)}" for start, end in readings)
    return InvalidInputError(f"{token[0].strip()!r} may mean {both}.", "Add am and pm to both times.")


def _in_order(some: Sequence[Span], where: str) -> tuple[Span, ...]:
    ordered = sorted(set(some), key=lambda span: span.start)
    for earlier, later in pairwise(ordered):
        if later.start < earlier.end:
            raise InvalidInputError(
                f"{written_spans([earlier])} and {written_spans([later])} overlap{where}.",
                "Give each time once.",
            )
    if len(ordered) > 12:
        raise InvalidInputError(f"There are more than 12 spans{where}.", "Join some of them.")
    return tuple(ordered)
