"""A language is a folder under `data`, with one TOML file for each subject."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from pydantic import BaseModel, model_validator

_DATA = files(__package__) / "data"
_Shape = TypeVar("_Shape", bound=BaseModel)
_loaded: dict[tuple[type[BaseModel], str, str], Any] = {}


@cache
def codes() -> tuple[str, ...]:
    return tuple(sorted(folder.name for folder in _DATA.iterdir() if folder.is_dir()))


def read(subject: str, code: str) -> dict[str, Any]:
    return tomllib.loads((_DATA / code / f"{subject}.toml").read_text("utf-8"))


def load(shape: type[_Shape], subject: str, code: str) -> _Shape:
    """The file is read once."""
    if (key := (shape, subject, code)) not in _loaded:
        _loaded[key] = shape.model_validate(read(subject, code))
    pack: _Shape = _loaded[key]
    return pack


class ByLanguage(Mapping[str, _Shape]):
    """A subject in every language that has it, English first. A file is read when its language is asked for."""

    def __init__(self, shape: type[_Shape], subject: str) -> None:
        self._shape, self._subject = shape, subject
        found = (code for code in codes() if (_DATA / code / f"{subject}.toml").is_file())
        self._codes = sorted(found, key=lambda code: code != "en")

    def __getitem__(self, code: str) -> _Shape:
        if code not in self._codes:
            raise KeyError(code)
        return load(self._shape, self._subject, code)

    def __iter__(self) -> Iterator[str]:
        return iter(self._codes)

    def __len__(self) -> int:
        return len(self._codes)


class Pack(BaseModel, frozen=True, extra="forbid", defer_build=True):
    """A file with regular expressions.

    One may go on over several lines, whose breaks and indents do not count. `{NAME}` in it stands for the entry of
    that name in the file's table `parts`.
    """

    @model_validator(mode="before")
    @classmethod
    def _put_together(cls, given: dict[str, Any]) -> dict[str, Any]:
        parts = given.get("parts", {})

        def whole(value: Any) -> Any:
            if isinstance(value, str):
                return re.sub(
                    r"\{([A-Z_]+)\}", lambda name: whole(parts[name[1]]), re.sub(r"\n *", "", value)
                )
            if isinstance(value, dict):
                return {key: whole(one) for key, one in value.items()}
            return list(map(whole, value)) if isinstance(value, list) else value

        return {key: whole(value) for key, value in given.items() if key != "parts"}
