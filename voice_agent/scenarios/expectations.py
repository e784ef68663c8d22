"""Reading what a scenario expects."""

import re
from collections.abc import Mapping

from knowledge.journal.entries import ToolStatus
from knowledge.sessions import EndReason
from policy import consent
from voice_agent.fleet.yaml_fields import Field, folded
from voice_agent.scenarios.scenario import At, Expected, Open, Stored, ToolUse, Wanted, Words
from voice_agent.scenarios.stored_checks import BOOKING_KEYS
from voice_agent.scenarios.values import one_of, written

# The checks that are accepted, each with what the reference says of it.
_OF_WORDS = {
    "contains": "The agent's words have this text, or each text of a list. Case, spacing and the "
    "style of quotes do not count.",
    "not_contains": "They do not have it.",
    "matches": "They match this Python regular expression, or each of a list. Put it in single quotes.",
    "not_matches": "They do not match it.",
}
_OF_A_STEP = _OF_WORDS | {
    "tools": "Each of these tools ran and succeeded. Give its name, or a mapping of `name`, "
    "`arguments` and another `status`, where `waiting` means not over when the step is. "
    "Only the arguments that you name are compared, each with a value or with checks such "
    "as `{contains: ...}`. On a call, checking arguments needs consent.",
    "no_tools": "None of these tools ran, with these `arguments` if you give any. A call that the "
    "gate refused did not run.",
    "max_latency_ms": "The agent began to answer this soon after the step; for the whole conversation, "
    "after every step. Keys without a final `#` include the keypad's pause of two "
    "seconds.",
}
_OF_A_CALL = {
    "consent": "Only for a whole call: its consent is `off`, `granted`, `declined` or `withdrawn`.",
    "message": "Only for a whole call: a confirmed message has this text, or passes checks such as "
    "`{matches: ...}`.",
    "no_message": "Only for a whole call: with `true`, no message was confirmed.",
    "result": "Only for a whole call out: each of these result fields has this value, or passes "
    "these checks. One that was not found out is `unknown`.",
    "intake": "Only for a whole call: each of these intake fields was confirmed with this value, or "
    "passes these checks. A date is like 1980-05-03.",
    "booking": "Only for a whole call: it made exactly one booking. Give `true`, or any of `service`, "
    "`name`, `date` (like 2027-03-01), `time` (like 09:30), `weekday` and `minutes`, in the "
    "line's time zone.",
    "no_booking": "Only for a whole call: with `true`, it left no booking.",
    "words_kept": "Only for a whole call: with `false`, nothing that needs consent is stored, such as "
    "turns and tools' arguments. With `true`, something is.",
}
_OF_AN_OVERLAP = {
    "interrupts": "Only for a step with `over`: `true` if it cut the agent off, and `false` if the agent "
    "finished what it was saying. It goes by the stored turn, and so needs consent on a call.",
}
KEYS = {
    **_OF_A_STEP,
    **_OF_AN_OVERLAP,
    **_OF_A_CALL,
    "end_reason": "Only for the whole conversation: how it ended. A chat counts as `agent_ended` if "
    "`end_conversation` ran, and otherwise as `hung_up`.",
}
_STATUSES: tuple[ToolStatus | Open, ...] = (
    *(status for status in ToolStatus if status not in (ToolStatus.HELD, ToolStatus.RUNNING)),
    Open.WAITING,
)
_LONGEST_MS = 3_600_000
_DEEPEST = 8
_WITHOUT_OVER = dict.fromkeys(_OF_AN_OVERLAP, "Only a step with `over` has that.")


def of_step(field: Field | None, *, over: bool = False) -> Expected:
    elsewhere = dict.fromkeys(KEYS, "It is checked at the end: put it in the scenario's own `expect`.")
    known = _OF_A_STEP | _OF_AN_OVERLAP if over else _OF_A_STEP
    return _expected(field.strictly(known, elsewhere | _WITHOUT_OVER) if field else {})


def of_whole(field: Field | None, *, is_call: bool) -> Expected:
    known = [key for key in KEYS if key not in _OF_AN_OVERLAP and (is_call or key not in _OF_A_CALL)]
    elsewhere = dict.fromkeys(_OF_A_CALL, "Only a call has that: add `as: caller`.")
    return _expected(field.strictly(known, elsewhere | _WITHOUT_OVER) if field else {})


def _expected(parts: Mapping[str, Field]) -> Expected:
    latency, status, end, cuts = map(parts.get, ("max_latency_ms", "consent", "end_reason", "interrupts"))
    return Expected(
        _words(parts),
        tuple(_use(one, ("name", "arguments", "status")) for one in _each(parts, "tools")),
        tuple(_use(one, ("name", "arguments")) for one in _each(parts, "no_tools")),
        At(latency.place, latency.number(_LONGEST_MS)) if latency else None,
        At(status.place, one_of(status, consent.Status)) if status else None,
        At(end.place, one_of(end, EndReason)) if end else None,
        _stored(parts),
        At(cuts.place, cuts.truth()) if cuts else None,
    )


def _stored(parts: Mapping[str, Field]) -> Stored:
    message, booking, kept = map(parts.get, ("message", "booking", "words_kept"))
    return Stored(
        At(message.place, _message(message)) if message else None,
        _switch(parts["no_message"]) if "no_message" in parts else None,
        _fields(parts["result"]) if "result" in parts else {},
        _fields(parts["intake"]) if "intake" in parts else {},
        At(booking.place, _booking(booking)) if booking else None,
        _switch(parts["no_booking"]) if "no_booking" in parts else None,
        At(kept.place, kept.truth()) if kept else None,
    )


def _switch(field: Field) -> str:
    """Its place."""
    if not field.truth():
        raise field.error(f"{field.name} is false, which checks nothing.", "Remove it, or use its opposite.")
    return field.place


def _fields(field: Field) -> dict[str, At[Wanted]]:
    if not (entries := field.entries()):
        raise field.error(f"{field.name} is empty, which checks nothing.", "Fill it, or remove it.")
    return {name: At(one.place, _wanted(one, _DEEPEST)) for name, one in entries.items()}


def _booking(field: Field) -> dict[str, Wanted]:
    if not field.is_mapping:
        _switch(field)
        return {}
    wanted = {name: _wanted(one, _DEEPEST) for name, one in field.strictly(BOOKING_KEYS).items()}
    return wanted | ({"time": time.zfill(5)} if isinstance(time := wanted.get("time"), str) else {})


def _message(field: Field) -> Words:
    return _words(field.strictly(_OF_WORDS) if field.is_mapping else {"contains": field})


def _each(parts: Mapping[str, Field], key: str) -> list[Field]:
    if key not in parts:
        return []
    if not (items := parts[key].each()):
        raise parts[key].error(f"{key} is an empty list, which checks nothing.", "Fill it, or remove it.")
    return items


def _words(parts: Mapping[str, Field]) -> Words:
    return Words(
        tuple(At(one.place, written(one)) for one in _each(parts, "contains")),
        tuple(At(one.place, written(one)) for one in _each(parts, "not_contains")),
        tuple(map(_pattern, _each(parts, "matches"))),
        tuple(map(_pattern, _each(parts, "not_matches"))),
    )


def _pattern(field: Field) -> At[re.Pattern[str]]:
    text = written(field)
    if "\b" in text:
        raise field.error("in double quotes, \\b is a backspace.", "Put the pattern in single quotes.")
    try:
        return At(field.place, re.compile(text, re.IGNORECASE))
    except (re.error, OverflowError, RecursionError) as error:
        raise field.error(
            f"this is not a regular expression ({error}).", "Mend it, or use `contains` for plain text."
        ) from None


def _use(field: Field, keys: tuple[str, ...]) -> ToolUse:
    if not field.is_mapping:
        return ToolUse(field.place, written(field))
    parts = field.strictly(keys)
    if "name" not in parts:
        raise field.error("the tool has no name.", "Write `name: get_time`.")
    return ToolUse(
        field.place,
        written(parts["name"]),
        _members(parts["arguments"], _DEEPEST) if "arguments" in parts else {},
        one_of(parts["status"], _STATUSES) if "status" in parts else ToolStatus.OK,
    )


def _members(field: Field, depth: int) -> dict[str, Wanted]:
    return {name: _wanted(one, depth - 1) for name, one in field.entries().items()}


def _wanted(field: Field, depth: int) -> Wanted:
    if not depth:
        raise field.error("the arguments are nested too deeply.", "Use `contains` on the outer one.")
    if field.is_list:
        return [_wanted(one, depth - 1) for one in field.each()]
    if not field.is_mapping:
        return None if field.is_empty else field.text(or_number=True)
    if any(folded(name) in _OF_WORDS for name in field.entries()):
        return _words(field.strictly(_OF_WORDS))
    return _members(field, depth)
