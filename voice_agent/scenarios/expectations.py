"""Reading what a scenario expects."""

import re
from collections.abc import Mapping

from knowledge.journal.entries import ToolStatus
from knowledge.sessions import EndReason
from policy import consent
from voice_agent.fleet.yaml_fields import Field, folded
from voice_agent.scenarios.scenario import At, Expected, Open, ToolUse, Wanted, Words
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
}
KEYS = {
    **_OF_A_STEP,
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


def of_step(field: Field | None) -> Expected:
    elsewhere = dict.fromkeys(KEYS, "It is checked at the end: put it in the scenario's own `expect`.")
    return _expected(field.strictly(_OF_A_STEP, elsewhere) if field else {})


def of_whole(field: Field | None, *, is_call: bool) -> Expected:
    known = [key for key in KEYS if is_call or key not in _OF_A_CALL]
    elsewhere = dict.fromkeys(_OF_A_CALL, "Only a call has that: add `as: caller`.")
    return _expected(field.strictly(known, elsewhere) if field else {})


def _expected(parts: Mapping[str, Field]) -> Expected:
    latency, status, end, message = map(parts.get, ("max_latency_ms", "consent", "end_reason", "message"))
    return Expected(
        _words(parts),
        tuple(_use(one, ("name", "arguments", "status")) for one in _each(parts, "tools")),
        tuple(_use(one, ("name", "arguments")) for one in _each(parts, "no_tools")),
        At(latency.place, latency.number(_LONGEST_MS)) if latency else None,
        At(status.place, one_of(status, consent.Status)) if status else None,
        At(end.place, one_of(end, EndReason)) if end else None,
        At(message.place, _message(message)) if message else None,
    )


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
