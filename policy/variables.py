"""A call's variables: their names, what a line declares of them, and the `{{NAME}}`s that stand for them."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated

from pydantic import BaseModel, Field

from policy.errors import InvalidInputError

# A label such as "Is it booked?", with nothing that JSON, a template or `NAME=VALUE` gives a meaning to.
NAME = r"(?:[^\W\d]|¿)(?:[\w '\u2019?-]{0,38}[\w?])?"
MOST = 30
VALUE_CHARACTERS = 200
# Of all of a call's variables, as JSON.
TOTAL_CHARACTERS = 4000
LONGEST_DEADLINE_SECONDS = 5
_PLACEHOLDER = re.compile(rf"\{{\{{ *({NAME}) *\}}\}}")


class LineVariables(BaseModel, frozen=True):
    defaults: dict[str, str] = {}
    """The variables that the line's greeting and persona may name, each with its value if none is supplied."""
    deadline_seconds: Annotated[float, Field(ge=0.1, le=LONGEST_DEADLINE_SECONDS)] = 1.5
    """How long a call waits for its variables, while the phone rings."""


def assigned(written: Iterable[str]) -> dict[str, str]:
    """From `NAME=VALUE`s."""
    given: dict[str, str] = {}
    for one in written:
        name, separator, value = one.partition("=")
        if not separator:
            raise InvalidInputError("A variable has no value.", "Write it as NAME=VALUE, like name=Ann.")
        if name.strip() in given:
            raise InvalidInputError(f"The variable {name.strip()[:40]} is given twice.", "Keep one.")
        given[name.strip()] = value
    return checked(given)


def checked(given: Mapping[str, str]) -> dict[str, str]:
    """Each on one line. No error repeats a value."""
    values = {name: " ".join(value.split()) for name, value in given.items()}
    for name, value in values.items():
        if not re.fullmatch(NAME, name):
            raise InvalidInputError(
                "A variable's name begins with a letter, and has up to 40 letters, digits, spaces and _ - ' ?",
                "Choose one like first_name, or First name.",
            )
        if len(value) > VALUE_CHARACTERS or not value.isprintable():
            raise InvalidInputError(
                f"The variable {name} has over {VALUE_CHARACTERS} characters, or one that cannot be spoken.",
                "Give it a short text.",
            )
    if len(values) > MOST or len(as_json(values)) > TOTAL_CHARACTERS:
        raise InvalidInputError(
            f"There are at most {MOST} variables, of {TOTAL_CHARACTERS:,} characters in all.", "Give fewer."
        )
    return values


def as_json(value: object) -> str:
    """On one line and quoted, so that no value can pose as a section of the prompt."""
    return " ".join(json.dumps(value, ensure_ascii=False, allow_nan=False).splitlines())


def as_text(value: object) -> str:
    """Empty for what is not a short text or a number, and so cannot stand in a sentence."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    text = " ".join(str(value).split())
    return text if len(text) <= VALUE_CHARACTERS and text.isprintable() else ""


def named_in(text: str) -> list[str]:
    return list(dict.fromkeys(_PLACEHOLDER.findall(text)))


def filled(text: str, values: Mapping[str, str], written: Callable[[str], str] = str) -> str:
    """In one pass, so that a value is never read as a placeholder. Any other braces stay as they are."""
    return _PLACEHOLDER.sub(lambda found: written(values[found[1]]) if found[1] in values else found[0], text)


def spoken(text: str, values: Mapping[str, str]) -> str:
    """As `filled`, without the gap that an empty value leaves in "Hello, {{name}}." """
    said = filled(text, values)
    if all(values.get(name, True) for name in named_in(text)):
        return said
    return re.sub(r",? *([,.!?])", r"\1", " ".join(said.split())).lstrip(", ")
