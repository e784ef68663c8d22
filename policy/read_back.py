"""What the owner hears before they approve a call. Composed from the exact arguments, by code."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from cronsim import CronSim

from policy import zones
from policy.timing import DAY_SECONDS, Timing
from policy.tools import Offered

QUESTION = "Shall I go ahead?"
_SPOKEN_CHARACTERS = 600
_WRITTEN_CHARACTERS = 8000
_BRIEF = (
    "The objective: {objective}.[ I may tell them: {facts_to_disclose}.][ I will find out: {result_fields}.]"
)
# Built-in tools that are asked for too often to be read back as a form.
_PLAIN = {
    "remember": "I will remember this{lasting}: {text}.",
    "correct_memory": "I remember this: {memory}. I will replace it with: {text}.{public}",
    "forget_memory": "I will forget this: {memory}.[ And this, from earlier conversations: {said_alike}.]",
    "set_reminder": "I will remind you {when}: {text}.",
    "schedule_task": "I will do this {when}: {task}.",
    "schedule_call": "I will ring {to}, {when}. Whoever answers will hear this: {wording}.",
    "schedule_briefing": "I will give you your briefing {when}, {how}.",
    "update_inbox": "I will {change}.",
    "call_back": "I will ring back {to}, for this: {objective}.",
    "cancel_schedule": "I will cancel {schedule}.",
    "erase_person": "I will erase {person} for good: {held}.",
    "place_call": "I will ring [{to}, on ]{number}. " + _BRIEF,
    "start_call_list": "I will ring these people in turn, each up to {tries} times: {people}. " + _BRIEF,
    "manage_call_list": "I will {action} the list with {left} left to ring, whose objective is: {objective}.",
}
# A part in brackets is left out if its argument is empty.
_OPTIONAL = re.compile(r"\[([^\]]*\{(\w+)\}[^\]]*)\]")
_LENGTHS = ((7 * DAY_SECONDS, "week"), (DAY_SECONDS, "day"), (3600, "hour"), (60, "minute"), (1, "second"))


class ReadBack(NamedTuple):
    statement: str
    # False if the statement leaves arguments out. A yes to it then approves nothing.
    complete: bool

    @property
    def text(self) -> str:
        return f"{self.statement} {QUESTION}" if self.complete else self.statement

    @property
    def again(self) -> str:
        """After an answer that was neither yes nor no."""
        return f"Sorry, I need a clear answer. {self.statement} Please say yes or no."

    def was_said_in(self, played: str) -> bool:
        return self.complete and letters(self.statement) in letters(played)


def read_back(tool: Offered, arguments: Mapping[str, Any], *, written: bool = False) -> ReadBack:
    action = f"I am about to use {title(tool)}"
    plain = None if tool.server else _PLAIN.get(tool.tool)
    plain = plain and _OPTIONAL.sub(lambda part: part[1] if arguments.get(part[2]) else "", plain)
    # A plain sentence may have in words what other arguments have as data.
    details = _spoken({key: value for key, value in arguments.items() if not plain or f"{{{key}}}" in plain})
    if len(details) > (_WRITTEN_CHARACTERS if written else _SPOKEN_CHARACTERS) or not details.isprintable():
        where = "Please look at them with the command: voice-agent approval list."
        return ReadBack(f"{action}, but its details cannot be read out in full. {where}", complete=False)
    if plain:
        said = {key: _spoken(value).rstrip(".") for key, value in arguments.items()}
        lasting = ", as a standing instruction" if arguments.get("kind") == "instruction" else ""
        public = " Callers can be told this." if arguments.get("callers_are_told") else ""
        return ReadBack(
            re.sub(r"(?<=[!?])\.$", "", plain.format(**said, lasting=lasting, public=public)), complete=True
        )
    return ReadBack(f"{action}, with {details}." if arguments else f"{action}.", complete=True)


def when(timing: Timing, now: datetime, own_zone: str) -> str:
    """With the real day and time, and with the zone if that is not the owner's."""
    zone = ZoneInfo(timing.zone)
    first = timing.following(now) or timing.at
    assert first
    at, today = first.astimezone(zone), now.astimezone(zone).date()
    near = {0: "today,", 1: "tomorrow,"}.get((at.date() - today).days, "on")
    day = f"{near} {at:%A} {at.day} {at:%B}{'' if at.year == today.year else f' {at.year}'}"
    said = f"{day}, at {_clock(at.hour, at.minute)}"
    if timing.zone != own_zone:
        said += f", {zones.shown(timing.zone).rpartition('/')[2].replace('_', ' ')} time"
    if timing.cron:
        days = CronSim(timing.cron, now).explain()
        days = re.sub(r"\b(\d\d):(\d\d)\b", lambda found: _clock(int(found[1]), int(found[2])), days)
        return f"{days[0].lower()}{days[1:]}, next {said}"
    return f"{interval(timing.every_seconds)}, next {said}" if timing.every_seconds else said


def repetition(timing: Timing, now: datetime) -> str:
    """For the eye, and without its zone."""
    if timing.cron:
        return CronSim(timing.cron, now).explain()
    return interval(timing.every_seconds).capitalize() if timing.every_seconds else "Once"


def interval(seconds: int) -> str:
    length, unit = next((length, unit) for length, unit in _LENGTHS if seconds % length == 0)
    return f"every {unit}" if seconds == length else f"every {seconds // length} {unit}s"


def _clock(hour: int, minute: int) -> str:
    """A voice reads 09:00 and 21:00 badly, and a listener has to be sure which was meant."""
    part = "in the morning" if hour < 12 else "in the afternoon" if hour < 18 else "in the evening"
    if hour in (0, 12) and not minute:
        return "noon" if hour else "midnight, as the day begins"
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''} {part}"


def title(tool: Offered) -> str:
    return " on ".join(_words(part) for part in (tool.tool, tool.server) if part)


def _spoken(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{_words(key)}: {_nested(inner)}" for key, inner in value.items()) or "nothing"
    if isinstance(value, list):
        return ", ".join(map(_nested, value)) or "an empty list"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return re.sub(r"[ \t\r\n]+", " ", value).strip() or "empty"
    return "nothing" if value is None else str(value)


def _nested(value: Any) -> str:
    return f"({_spoken(value)})" if isinstance(value, Mapping) else _spoken(value)


def _words(identifier: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[_-]+", " ", identifier).strip()


def letters(text: str) -> str:
    """What is left to compare of a text that has been spoken."""
    return "".join(filter(str.isalnum, text.casefold()))
