"""The sentences of a briefing, and how an owner asks for one: now, or at set times."""

import re
from datetime import datetime, time, timedelta
from enum import StrEnum
from typing import NamedTuple

from voice_agent.language import packs, spoken_times
from voice_agent.language.spoken_times.symbols import symbols, unaccented

_LONGEST = 200
# "At seven" is the morning's seven, and "at three" is not the night's.
_EARLIEST_MINUTE = 5 * 60
# Among the symbols of a time: an unknown word, or more than days of the week can express.
_MORE = re.compile(r" (?:_|NOT|OR|DAYS|OTHERDAY|WEEK|MONTH|\d+#) ")


class Heard(packs.Pack, frozen=True):
    """Regular expressions. They see lower case without accents, and a space for any punctuation."""

    briefing: str
    # What may stand around that in a request, and changes nothing.
    filler: str
    every_day: str
    weekdays: str
    # Before a day of the week or a part of the day.
    repeatedly: str
    by_call: str
    by_notification: str
    in_console: str
    # How a text begins that tells the agent what to do, and so is no message for the owner.
    instruction: str


class BriefingWords(packs.Pack, frozen=True):
    # The text of a schedule that gives the briefing in this language.
    request: str
    title: str
    inbox: str
    inbox_empty: str
    urgent: str
    # The kinds of item.
    message: str
    unconfirmed: str
    missed_call: str
    failed_transfer: str
    booking: str
    moved: str
    cancelled: str
    question: str
    withheld: str
    # `time` comes with its "at".
    today: str
    yesterday: str
    bookings: str
    bookings_empty: str
    booked: str
    reminders: str
    reminder: str
    overdue: str
    plans: str
    plan: str
    plans_by_phone: str
    more: str
    # On the call that delivers it, or any task's result. They are said to whoever answers.
    ask_pin: str
    wrong_pin: str
    not_now: str
    again: str
    heard: Heard


WORDS = packs.ByLanguage(BriefingWords, "briefing")


class Delivery(StrEnum):
    CALL = "call"
    NOTIFICATION = "notification"
    CONSOLE = "console"


class Request(NamedTuple):
    """With neither `at` nor `cron`, it is for now."""

    language: str
    at: str | None = None
    cron: str | None = None
    by: Delivery | None = None


def language_of(text: str, first: str = "en") -> str | None:
    """If the text asks for the briefing, and for nothing else."""
    return next((code for code in _codes(first) if _without(_rest(text, code), code) == ""), None)


def is_instruction(text: str) -> bool:
    """Whether it is addressed to the agent, as "Tell me the weather" is and "Take the cake out" is not."""
    said = _plain(text)
    return bool(language_of(text)) or any(
        re.match(rf"(?:{words.heard.instruction})\b", said) for words in WORDS.values()
    )


def read(said: str, now: datetime, first: str = "en") -> Request | None:
    """None unless every word is accounted for. `now` is in the owner's zone."""
    if code := language_of(said, first):
        return Request(code)
    return next(filter(None, (_scheduled(said, code, now) for code in _codes(first))), None)


def _scheduled(said: str, code: str, now: datetime) -> Request | None:
    if not (rest := _rest(said, code)):
        return None
    heard, found = WORDS[code].heard, set[str]()
    for name in ("by_call", "by_notification", "in_console", "weekdays", "every_day", "repeatedly"):
        rest, count = re.subn(rf"\b(?:{getattr(heard, name)})(?:\b|(?= ))", " ", rest)
        found |= {name} if count else set()
    rest = _without(" ".join(rest.split()), code) or ""
    wish = spoken_times.read(rest, code, now)
    # A time that may be before or after noon is still one.
    if len({minute % (12 * 60) for minute in wish.clocks}) != 1 or _MORE.search(symbols(rest, code)):
        return None
    daytime = [minute for minute in wish.clocks if minute >= _EARLIEST_MINUTE]
    clock = time(*divmod(min(daytime or wish.clocks), 60))
    ways = zip(("by_call", "by_notification", "in_console"), Delivery, strict=True)
    by = next((way for name, way in ways if name in found), None)
    if found & {"weekdays", "every_day", "repeatedly"}:
        days = sorted({day.isoweekday() % 7 for day in wish.days or ()})
        named = ",".join(map(str, days)) if "every_day" not in found and 0 < len(days) < 7 else "*"
        return Request(
            code, None, f"{clock.minute} {clock.hour} * * {'1-5' if 'weekdays' in found else named}", by
        )
    day = min(wish.days) if wish.days else now.date() + timedelta(days=clock <= now.time())
    return Request(code, f"{day} {clock:%H:%M}", None, by)


def _codes(first: str) -> list[str]:
    return sorted(WORDS, key=lambda code: code != first)


def _plain(text: str) -> str:
    joined = re.sub(r"\b([ap])\. ?m\b", r"\1m", unaccented(text))
    return " ".join(re.findall(r"\d+[:.]\d\d|\w+", joined))


def _rest(text: str, code: str) -> str | None:
    """What stands around the briefing's name. None if it is not named."""
    if len(text) > _LONGEST:
        return None
    rest, named = re.subn(rf"\b(?:{WORDS[code].heard.briefing})\b", " ", _plain(text), count=1)
    return " ".join(rest.split()) if named else None


def _without(rest: str | None, code: str) -> str | None:
    """Without its filler words."""
    return rest and " ".join(re.sub(rf"\b(?:{WORDS[code].heard.filler})\b", " ", rest).split())
