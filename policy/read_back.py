"""What the owner hears before they approve a call. Composed from the exact arguments, by code."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from policy.tools import Offered

QUESTION = "Shall I go ahead?"
_SPOKEN_CHARACTERS = 600
_WRITTEN_CHARACTERS = 8000
# Built-in tools that are asked for too often to be read back as a form.
_PLAIN = {
    "remember": "I will remember this{lasting}: {text}.",
    "correct_memory": "I remember this: {memory}. I will replace it with: {text}.",
    "forget_memory": "I will forget this: {memory}.",
}


class ReadBack(NamedTuple):
    statement: str
    # False if the statement leaves arguments out. A yes to it then approves nothing.
    complete: bool

    @property
    def text(self) -> str:
        return f"{self.statement} {QUESTION}" if self.complete else self.statement

    def was_said_in(self, played: str) -> bool:
        return self.complete and _letters(self.statement) in _letters(played)


def read_back(tool: Offered, arguments: Mapping[str, Any], *, written: bool = False) -> ReadBack:
    action = f"I am about to use {title(tool)}"
    details = _spoken(arguments)
    if len(details) > (_WRITTEN_CHARACTERS if written else _SPOKEN_CHARACTERS) or not details.isprintable():
        where = "Please look at them with the command: voice-agent approval list."
        return ReadBack(f"{action}, but its details cannot be read out in full. {where}", complete=False)
    if not tool.server and (plain := _PLAIN.get(tool.tool)):
        said = {key: _spoken(value).rstrip(".") for key, value in arguments.items()}
        lasting = ", as a standing instruction" if arguments.get("kind") == "instruction" else ""
        return ReadBack(plain.format(**said, lasting=lasting), complete=True)
    return ReadBack(f"{action}, with {details}." if arguments else f"{action}.", complete=True)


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


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
