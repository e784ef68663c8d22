"""Whether a call may be made or taken now, and what its result may hold."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, time
from typing import Any, NamedTuple

from policy.errors import InvalidInputError

UNKNOWN = "unknown"
_CLOSED = ("yes_no", "date", "number")


class Limits(NamedTuple):
    calls_at_once: int
    minutes_a_day: float
    dials_a_day: int
    dials_a_number: int
    quiet_from: time
    quiet_until: time


class Load(NamedTuple):
    """The line's calls now, and the account's today."""

    calls: int
    minutes: float
    dials: int
    dials_to_number: int


def why_not_take(load: Load, limits: Limits) -> str | None:
    if load.calls >= limits.calls_at_once:
        return f"The line has its limit of {limits.calls_at_once} calls at once (`line set --max-calls`)."
    if load.minutes >= limits.minutes_a_day:
        return f"Today's {limits.minutes_a_day:g} call minutes are used (VOICE_AGENT_DAILY_CALL_MINUTES)."
    return None


def why_not_dial(
    now: time, country: int, countries: Collection[int], load: Load, limits: Limits
) -> str | None:
    """`now` is in the owner's zone."""
    if country not in countries:
        return (
            f"This line does not dial +{country}. Allow it with `voice-agent line set --country {country}`."
        )
    begin, end = limits.quiet_from, limits.quiet_until
    if (begin <= now < end) if begin <= end else (now >= begin or now < end):
        return f"It is quiet hours, {begin:%H:%M} to {end:%H:%M} (VOICE_AGENT_QUIET_HOURS)."
    if load.dials >= limits.dials_a_day:
        return f"Today's {limits.dials_a_day} dials are used (VOICE_AGENT_DAILY_DIALS)."
    if load.dials_to_number >= limits.dials_a_number:
        return f"That number has had its {limits.dials_a_number} dials today (VOICE_AGENT_DAILY_DIALS_PER_NUMBER)."
    return why_not_take(load, limits)


@dataclass(frozen=True)
class ResultField:
    name: str
    # yes_no, date, number, choice or text.
    kind: str
    choices: tuple[str, ...] = ()

    @property
    def closed(self) -> bool:
        """Whether its value cannot carry speech, and so may be kept without consent."""
        return self.kind != "text"

    def value(self, given: object) -> bool | float | str | None:
        """What was reported, if it is a value of this field."""
        if self.kind == "yes_no":
            return given if isinstance(given, bool) else None
        if self.kind == "number":
            number = isinstance(given, int | float) and not isinstance(given, bool)
            return (
                given
                if number and isinstance(given, int | float) and abs(given) < 1e15 and math.isfinite(given)
                else None
            )
        if not isinstance(given, str) or given == UNKNOWN:
            return None
        if self.kind == "date":
            try:
                return date.fromisoformat(given).isoformat()
            except ValueError:
                return None
        return given[:1000] if self.kind == "text" or given in self.choices else None

    def schema(self) -> dict[str, Any]:
        schemas: dict[str, dict[str, Any]] = {
            "yes_no": {"type": "boolean"},
            "number": {"type": "number"},
            "date": {"type": "string", "pattern": r"^\d{4}-\d\d-\d\d$"},
            "choice": {"type": "string", "enum": list(self.choices)},
        }
        return schemas.get(self.kind, {"type": "string"})


def result_field(written: str) -> ResultField:
    """From `NAME:yes_no`, `NAME:date`, `NAME:number`, `NAME:text` or `NAME:one|other|third`."""
    name, _, kind = (part.strip() for part in written.partition(":"))
    plain = re.sub(r"[/ -]", "_", kind.lower())
    choices = tuple(dict.fromkeys(filter(None, (choice.strip() for choice in kind.split("|")))))
    if re.fullmatch(r"[A-Za-z][\w -]{0,39}", name) and len(written) <= 300:
        if plain in (*_CLOSED, "text"):
            return ResultField(name, plain)
        if len(choices) > 1:
            return ResultField(name, "choice", choices)
    raise InvalidInputError(
        f"{written[:60]!r} is not a result field.",
        "Write NAME:yes_no, NAME:date, NAME:number, NAME:text or NAME:a|b|c.",
    )


def result(fields: Collection[ResultField], reported: Mapping[str, Any]) -> dict[str, Any]:
    """What was not confirmed is unknown."""
    return {field.name: reported.get(field.name, UNKNOWN) for field in fields}
