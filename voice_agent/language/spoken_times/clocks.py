"""The times of day in symbols whose days have been read. Each is replaced by `c` and its place among those found."""

import re
from collections.abc import Callable
from typing import NamedTuple

_HALF_DAY = 12 * 60
_PARTS = {"MORNING": (5, 12), "LUNCH": (11.5, 14), "AFTERNOON": (12, 18), "EVENING": (17, 24)}
_EARLY_OR_LATE = {
    "EARLY MORNING": (5, 10), "LATE MORNING": (10, 12), "MIDDLE MORNING": (9.5, 11.5),
    "EARLY AFTERNOON": (12, 15), "LATE AFTERNOON": (15.5, 18), "MIDDLE AFTERNOON": (14, 16),
    "EARLY EVENING": (17, 19.5), "LATE EVENING": (19.5, 24), "EARLY": (5, 10), "LATE": (16, 24),
}  # fmt: skip
_PART = "|".join(_PARTS)
_HOUR = r"(?P<hour>[01]?\d|2[0-4])"
_MINUTES = r"(?P<minutes>QUARTER|HALF|[0-5]?\d)(?P<unit> MINUTES)?"
_END = r"(?: OCLOCK)?(?: (?P<half>AM|PM))?(?! (?:MINUTES|HOURS|DAYS|WEEK|MONTH)\b)"
_OPENS_RANGE = (" BETWEEN ", " FROM ", " BETWEEN AT ", " FROM AT ")
_CUE_BEFORE = re.compile(r" (?:AT|BEFORE|AFTER|BETWEEN|FROM|UNTIL|c\d+ (?:AND|PLUS|OR|TO|NOT)) $")
_CUE_BEHIND = re.compile(
    rf" (?:(?:IN |THIS )?(?:{_PART}|d\d+)|(?:TO|UNTIL|OR) (?:c\d+|\d+ (?:AM|PM|OCLOCK))) "
)
_Found = re.Match[str]


class Clock(NamedTuple):
    """In minutes from midnight."""

    # Of an exact time, what it may be, the likeliest first. Of a part of the day, all of its minutes.
    minutes: tuple[int, ...]
    exact: bool


class ClockReader:
    def __init__(self, *, answering: bool) -> None:
        """In an answer to the question when, a number alone is a time."""
        self._answering = answering
        self._parts: list[str] = []
        self.found: list[Clock] = []

    def read(self, symbols: str) -> str:
        symbols = re.sub(r"(?<= )(?:12 (?:OCLOCK )?)?NOON(?= )", "12 OCLOCK", symbols)
        self._parts = re.findall(rf"(?<!NOT )\b(?:{_PART})\b", symbols)
        rules: tuple[tuple[str, Callable[[_Found], Clock | None]], ...] = (
            (rf"(?:{_MINUTES} (?P<way>BEFORE|AFTER) )?HALFTO {_HOUR}{_END}", self._half_to),
            (rf"{_MINUTES} (?P<way>PAST|AFTER|TO|BEFORE|UNTIL) (?:AT )?{_HOUR}{_END}", self._minutes_first),
            (rf"{_HOUR}(?: OCLOCK)? (?P<way>PLUS|MINUS) {_MINUTES}(?! OCLOCK){_END}", self._hour_first),
            (rf"{_HOUR}(?: OCLOCK)? (?P<minutes>QUARTER|HALF){_END}", self._exact),
            (rf"(?P<minutes>HALF) {_HOUR}{_END}", self._exact),
            (rf"{_HOUR}[:.](?P<minutes>[0-5]\d)(?::00)?{_END}", self._exact),
            (rf"(?<!\d ){_HOUR} OCLOCK (?P<minutes>[0-5]?\d)(?: MINUTES)?(?! OCLOCK){_END}", self._exact),
            (rf"(?<!\d ){_HOUR} (?P<minutes>[0-5]\d|0 \d){_END}(?! \d)", self._exact),
            (rf"(?<!\d ){_HOUR}(?P<minutes>[0-5]\d)?{_END}(?! \d)", self._with_cue),
            # Again, for the second of "between two and four".
            (rf"(?<!\d ){_HOUR}(?P<minutes>[0-5]\d)?{_END}(?! \d)", self._with_cue),
            (rf"(?:(EARLY|START|LATE|END|MIDDLE) (?:IN |THIS )?(d\d+ )?)?({_PART})|EARLY|LATE", self._part),
        )
        for pattern, rule in rules:
            symbols = self._replaced(symbols, pattern, rule)
        return symbols

    def _replaced(self, symbols: str, pattern: str, rule: Callable[[_Found], Clock | None]) -> str:
        def replace(found: _Found) -> str:
            if (clock := rule(found)) is None:
                return found[0]
            self.found.append(clock)
            return " ".join([*re.findall(r"d\d+", found[0]), f"c{len(self.found) - 1}"])

        return re.sub(rf"(?<= )(?:{pattern})(?= )", replace, symbols)

    def _half_to(self, found: _Found) -> Clock:
        return self._at(found, -30 + _minutes(found) * (-1 if found["way"] == "BEFORE" else 1))

    def _minutes_first(self, found: _Found) -> Clock | None:
        # "Ten to twelve" is one time, and "nine to twelve" and "from ten to twelve" are two.
        is_round = not found["minutes"].isdigit() or found["minutes"] in ("5", "10", "15", "20", "25")
        is_range = found["way"] in ("TO", "UNTIL") and found["minutes"].isdigit() and _opens_range(found)
        if not (found["unit"] or found["way"] == "PAST" or (is_round and not is_range)):
            return None
        return self._at(found, _minutes(found) * (1 if found["way"] in ("PAST", "AFTER") else -1))

    def _hour_first(self, found: _Found) -> Clock | None:
        if found["way"] == "PLUS" and found["minutes"].isdigit() and _opens_range(found):
            return None
        return self._at(found, _minutes(found) * (1 if found["way"] == "PLUS" else -1))

    def _exact(self, found: _Found) -> Clock:
        return self._at(found, _minutes(found))

    def _with_cue(self, found: _Found) -> Clock | None:
        before, behind = found.string[: found.start()], found.string[found.end() :]
        ends = not behind.startswith(" _")
        follows_day = re.search(rf" (?:d\d+|{_PART}) (?:, )?$", before) and ends
        cued = (
            not found[0].isdigit() or _CUE_BEFORE.search(before) or _CUE_BEHIND.match(behind) or follows_day
        )
        # "One" is seldom a time: "that one", "the later one".
        is_answer = self._answering and (found[0] != "1" or not (before + behind).strip(" ,"))
        return self._exact(found) if cued or is_answer else None

    def _part(self, found: _Found) -> Clock:
        which = {"START": "EARLY", "END": "LATE"}.get(found[1], found[1])
        first, last = _EARLY_OR_LATE.get(f"{which} {found[3]}" if found[3] else found[0]) or _PARTS[found[3]]
        return Clock(tuple(range(int(60 * first), int(60 * last))), exact=False)

    def _at(self, found: _Found, offset: int) -> Clock:
        hour = int(found["hour"])
        if hour > 12 or found["hour"].startswith("0"):
            return Clock(((60 * hour + offset) % (2 * _HALF_DAY),), exact=True)
        if found["half"]:
            minute = 60 * (hour % 12) + _HALF_DAY * (found["half"] == "PM") + offset
            return Clock((minute % (2 * _HALF_DAY),), exact=True)
        early = (60 * hour + offset) % _HALF_DAY
        both = (early, early + _HALF_DAY) if early >= 7 * 60 else (early + _HALF_DAY, early)
        if len(set(self._parts)) == 1:
            middle = 30 * sum(_PARTS[self._parts[0]])
            return Clock((min(both, key=lambda minute: abs(minute - middle)),), exact=True)
        return Clock(both, exact=True)


def _minutes(found: _Found) -> int:
    said = (found["minutes"] or "0").replace(" ", "")
    return {"QUARTER": 15, "HALF": 30}.get(said) or int(said)


def _opens_range(found: _Found) -> bool:
    return found.string[: found.start()].endswith(_OPENS_RANGE)
