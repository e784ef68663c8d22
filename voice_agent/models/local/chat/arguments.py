"""Decisions about a routed tool and its arguments that need no model."""

import re
from typing import Any

from voice_agent.language import packs
from voice_agent.models.local.chat.request import Function

_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an and are can could current currently day do does for give have hey i in is it know me my now of "
        "ok okay on please right s so tell thanks the to today us was what which would you",
    )
)
_SAID_OUTRIGHT = ("remember", "correct", "forget")


class _Cues(packs.Pack, frozen=True):
    tools: dict[str, str]


_CUES = packs.ByLanguage(_Cues, "tool_cues")


def properties(function: Function) -> dict[str, dict[str, Any]]:
    declared = (function.parameters or {}).get("properties")
    if not isinstance(declared, dict):
        return {}
    return {name: schema if isinstance(schema, dict) else {} for name, schema in declared.items()}


def needed(function: Function) -> list[str]:
    """Parameters that must have a value. A strict schema marks the others as required but nullable."""
    return [
        name
        for name, schema in properties(function).items()
        if _required(function, name) and not _nullable(schema)
    ]


def may_be_meant(function: Function, said: str) -> bool:
    """A misheard question such as "For is my dentist?" is otherwise taken for a wish to forget."""
    verb = function.name.split("_")[0]
    return verb not in _SAID_OUTRIGHT or any(word.startswith(verb) for word in _words(said))


def is_cued(function: Function, said: str) -> bool:
    """If no tool is, the model need not read the turn a second time. One that is not built in always is."""
    # In any language, since an owner's conversation has no set one.
    cues = "|".join(one.tools.get(function.name, "") for one in _CUES.values())
    return bool(re.search(rf"\b(?:{cues})", said, re.IGNORECASE))


def worth_asking(function: Function, said: str) -> bool:
    """Whether there is any argument to find: asking the model takes longer than choosing the tool did."""
    if needed(function):
        return True
    return bool(properties(function) and _particulars(function, said))


def settled(function: Function, said: str, proposed: dict[str, Any]) -> dict[str, Any]:
    """Small models fill every blank. Text that shares no word with what was said is dropped, or if needed, replaced."""
    particulars, kept = _particulars(function, said), {}
    for name, value in proposed.items():
        if not isinstance(value, str) or _words(value) & particulars:
            kept[name] = value
        elif name in needed(function):
            is_free = not properties(function)[name].keys() & {"enum", "const", "pattern", "format"}
            kept[name] = _after_the_request(function, said) if is_free and particulars else value
    return {name: None for name in properties(function) if _required(function, name)} | kept


def _after_the_request(function: Function, said: str) -> str:
    verb = re.escape(function.name.split("_")[0])
    rest = re.sub(rf"^.{{0,30}}?\b{verb}\b(?:\s+(?:that|this|for))?[\s,:]*", "", said, flags=re.I) or said
    return rest[:1].upper() + rest[1:]


def _particulars(function: Function, said: str) -> set[str]:
    """The words that do more than ask for the tool."""
    return _words(said) - _words(f"{function.name} {function.description or ''}")


def _required(function: Function, name: str) -> bool:
    required = (function.parameters or {}).get("required")
    return isinstance(required, list) and name in required


def _nullable(schema: dict[str, Any]) -> bool:
    options = [schema, *(schema.get("anyOf") or [])]
    return any(isinstance(option, dict) and "null" in str(option.get("type")) for option in options)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower())) - _FILLER
