"""A language is a folder under `data`, with one TOML file for each subject."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from pydantic import BaseModel

_DATA = files(__package__) / "data"
_Shape = TypeVar("_Shape", bound=BaseModel)
_loaded: dict[tuple[type[BaseModel], str, str], Any] = {}


@cache
def codes() -> tuple[str, ...]:
    return tuple(sorted(folder.name for folder in _DATA.iterdir() if folder.is_dir()))


def load(shape: type[_Shape], subject: str, code: str) -> _Shape:
    """The file is read once."""
    if (key := (shape, subject, code)) not in _loaded:
        _loaded[key] = shape.model_validate(
            tomllib.loads((_DATA / code / f"{subject}.toml").read_text("utf-8"))
        )
    pack: _Shape = _loaded[key]
    return pack
