"""Single values of a scenario file."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from voice_agent.fleet.yaml_fields import Field, folded, nearest
from voice_agent.runtime import user_paths

Choice = TypeVar("Choice", bound=StrEnum)


def written(field: Field) -> str:
    """As it was typed: `yes`, `007` and `off` are words here, whatever YAML would make of them."""
    if not (text := field.text(or_number=True)) or field.is_empty:
        raise field.error(f"{field.name} is empty.", "Give it some text, or remove it.")
    return text


def texts(field: Field) -> list[str]:
    return [written(one) for one in field.each()]


def beside(scenario: Path, file: str) -> Path:
    return scenario.parent / user_paths.expanded(file.replace("\\", "/"))


def one_of(field: Field, choices: Iterable[Choice]) -> Choice:
    known, text = {choice.value: choice for choice in choices}, written(field)
    if (choice := known.get(folded(text))) is None:
        raise field.error(f"{field.name} cannot be {text[:40]!r}.", nearest(folded(text), known))
    return choice
