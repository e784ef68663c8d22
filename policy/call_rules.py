"""Whether a call may be made or taken now, and what its result may hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, NamedTuple

from policy.consent import Mode
from policy.errors import InvalidInputError

UNKNOWN = "unknown"
# In place of a text, when the other party has not agreed to a record.
NOT_KEPT = "not kept (no consent)"
_CLOSED = ("yes_no", "date", "time", "amount", "number")
_ONE_TARIFF = {"US", "CA"}
FIELD_TYPES = f"{', '.join(_CLOSED)}, text or a|b|c"


class Limits(NamedTuple):
    calls_at_once: int
    minutes_a_day: float
    dials_a_day: int
    dials_a_number: int
    quiet_from: time
    quiet_until: time

    def without_quiet_hours(self) -> "Limits":
        """For a call that the owner scheduled to their own number, and one that a person makes themselves."""
        return self._replace(quiet_until=self.quiet_from)


class Load(NamedTuple):
    """The line's calls now, and the account's today."""

    calls: int
    minutes: float
    dials: int
    dials_to_number: int


class Destination(NamedTuple):
    number: str
    # Such as 44 and GB.
    code: int
    region: str
    premium: bool


def why_not_take(load: Load, limits: Limits) -> str | None:
    if load.calls >= limits.calls_at_once:
        return f"The line has its limit of {limits.calls_at_once} calls at once (--max-calls)."
    if load.minutes >= limits.minutes_a_day:
        return f"Today's {limits.minutes_a_day:g} call minutes are used (VOICE_AGENT_DAILY_CALL_MINUTES)."
    return None


def why_not_reach(
    to: Destination, line: Destination, countries: Collection[int], *, premium: bool
) -> str | None:
    """Countries can share a code: +1 876 is Jamaica, and costs a line in Ohio what any call abroad does."""
    if to.premium and not premium:
        return (
            f"{to.number} is a premium or service number. Allow those with `voice-agent line set --premium`."
        )
    if to.code in countries or to.region == line.region or {to.region, line.region} == _ONE_TARIFF:
        return None
    where = f"+{to.code}" if to.code != line.code else f"{to.number}, which is abroad ({to.region})"
    return f"This line does not dial {where}. Allow it with `voice-agent line set --country {to.code}`."


def why_not_dial(now: time, load: Load, limits: Limits) -> str | None:
    """`now` is in the owner's zone."""
    if is_quiet(now, limits):
        return f"It is {_quiet_hours(limits)}."
    if load.dials >= limits.dials_a_day:
        return f"Today's {limits.dials_a_day} dials are used (VOICE_AGENT_DAILY_DIALS)."
    if load.dials_to_number >= limits.dials_a_number:
        return f"That number has had its {limits.dials_a_number} dials today (VOICE_AGENT_DAILY_DIALS_PER_NUMBER)."
    return why_not_take(load, limits)


def why_not_schedule(times: Iterable[datetime], limits: Limits) -> str | None:
    """What can be told beforehand about calls to one number at these times, which are in the owner's zone."""
    dials: Counter[date] = Counter()
    for at in times:
        day = f"{at:%A} {at.day} {at:%B}"
        if is_quiet(at.time(), limits):
            return f"It would ring at {at:%H:%M} on {day}, which is in {_quiet_hours(limits)}."
        dials[at.date()] += 1
        for most, setting in ((limits.dials_a_number, "DIALS_PER_NUMBER"), (limits.dials_a_day, "DIALS")):
            if dials[at.date()] > most:
                return f"It would ring more than the {most} times allowed on {day} (VOICE_AGENT_DAILY_{setting})."
    return None


def too_late(seconds: float) -> str:
    allowed = f"{seconds / 60:g} minutes" if seconds >= 120 else f"{seconds:g} seconds"
    return f"It could not be dialled within {allowed} of its time (VOICE_AGENT_LATE_DIAL_SECONDS)."


def is_quiet(now: time, limits: Limits) -> bool:
    begin, end = limits.quiet_from, limits.quiet_until
    return (begin <= now < end) if begin <= end else (now >= begin or now < end)


def _quiet_hours(limits: Limits) -> str:
    return f"quiet hours, {limits.quiet_from:%H:%M} to {limits.quiet_until:%H:%M} (VOICE_AGENT_QUIET_HOURS)"


@dataclass(frozen=True)
class ResultField:
    name: str
    # One of the closed types, choice or text.
    kind: str
    choices: tuple[str, ...] = ()

    @property
    def closed(self) -> bool:
        """Whether its value cannot carry speech, and so may be kept without consent."""
        return self.kind != "text"

    def schema(self, argument: str | None = None) -> dict[str, Any]:
        """With no pattern, by which one value's spelling would lose the others of its report."""
        schemas: dict[str, dict[str, Any]] = {
            "yes_no": {"type": "boolean"},
            "number": {"type": "number"},
            "date": {"type": "string", "description": "The day that they gave, like 2027-03-01."},
            "time": {"type": "string", "description": "The time that they gave, like 20:15 or 8:15 pm."},
            "amount": {"type": ["string", "number"], "description": "With its currency, like 12.50 EUR."},
            "choice": {"type": "string", "enum": list(self.choices)},
        }
        schema = schemas.get(self.kind, {"type": "string"})
        if argument not in (None, self.name):
            schema["description"] = f"{self.name} {schema.get('description', '')}".strip()
        return schema


def why_not_keep(fields: Iterable[ResultField], mode: Mode) -> str | None:
    names = [field.name for field in fields if not field.closed]
    if names and mode is Mode.OFF:
        return (
            f"The text of {', '.join(names)} could not be kept, since this call stores nothing that is said."
        )
    return None


def result_field(written: str) -> ResultField:
    """From `NAME:TYPE`, or `NAME:one|other|third`."""
    name, _, kind = (part.strip() for part in written.partition(":"))
    plain = re.sub(r"[/ -]", "_", kind.lower())
    choices = tuple(dict.fromkeys(filter(None, (choice.strip() for choice in kind.split("|")))))
    if re.fullmatch(r"[¿¡]?[^\W_].{0,79}", name) and name.isprintable() and len(written) <= 300:
        if plain in (*_CLOSED, "text"):
            return ResultField(name, plain)
        if len(choices) > 1:
            return ResultField(name, "choice", choices)
    raise InvalidInputError(
        f"{written[:60]!r} is not a result field.",
        f"Write NAME:TYPE, of {FIELD_TYPES}.",
    )


def by_argument(fields: Iterable[ResultField]) -> dict[str, ResultField]:
    """Each under a name for the model to report it by. Some providers take only a few characters of ASCII there."""
    named: dict[str, ResultField] = {}
    for field in fields:
        plain = unicodedata.normalize("NFKD", field.name).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(r"[\w-]+", plain))[:60] or "result"
        choices = (stem, *(f"{stem}_{number}" for number in range(2, len(named) + 2)))
        named[next(one for one in choices if one not in named)] = field
    return named


def result(
    fields: Collection[ResultField], reported: Mapping[str, Any], *, text_dropped: bool = False
) -> dict[str, Any]:
    """What was not confirmed is unknown."""
    return {
        field.name: reported.get(field.name, NOT_KEPT if text_dropped and not field.closed else UNKNOWN)
        for field in fields
    }
