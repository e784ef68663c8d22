"""The variables of a home's `.env`, on their way into a backup and out of it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, get_args

from pydantic import SecretStr

from voice_agent.runtime import env_files
from voice_agent.runtime.home import Home
from voice_agent.runtime.settings import Settings, variable
from voice_agent.runtime.text_files import read_text

# These say where a home is, and would lead a restored one away from its data. The keys travel by themselves.
# A backup must not choose which code is run.
_KEYS = {"VOICE_AGENT_SECRET_KEY", "VOICE_AGENT_SECOND_SECRET_KEY"}
_NEVER = {"DATABASE_URL", "VOICE_AGENT_HOME", "VOICE_AGENT_CACHE", "VOICE_AGENT_APP", *_KEYS}
# LIVEKIT_URL without its secret would stop every command.
_HARMLESS = {
    variable(name)
    for name, field in Settings.model_fields.items()
    if SecretStr not in get_args(field.annotation) and not name.startswith("livekit_")
}
_FILE_BYTES = 1024 * 1024


class Sorted(NamedTuple):
    taken: dict[str, str]
    left_out: list[str]


class Merged(NamedTuple):
    # None if the file has them all.
    text: str | None
    # Those to which the file gives another value, which stays.
    differing: list[str]


def path_in(home: Home) -> Path:
    return home.root / ".env"


def for_backup(home: Home, with_keys: bool) -> Sorted:
    """A variable that is not one of our settings may be anybody's key."""
    found = _read(home)
    taken = {
        name: value
        for name, value in found.items()
        if name not in _NEVER and (with_keys or (name in _HARMLESS and not _may_hold_a_key(value)))
    }
    carried = {*taken, *_KEYS} if with_keys else set(taken)
    return Sorted(taken, sorted(set(found) - carried))


def merged(home: Home, restored: Mapping[str, str]) -> Merged:
    """The home's file with what it lacks added."""
    present = _read(home)
    restored = {name: value for name, value in restored.items() if name not in _NEVER}
    differing = sorted(name for name, value in restored.items() if present.get(name, value) != value)
    added = {name: value for name, value in restored.items() if name not in present}
    return Merged(with_added(home, added) if added else None, differing)


def with_added(home: Home, added: Mapping[str, str]) -> str:
    path = path_in(home)
    before = [read_text(path, _FILE_BYTES).rstrip()] if path.is_file() else []
    return "\n".join([*before, *(f"{name}={_quoted(value)}" for name, value in added.items()), ""])


def missing(home: Home, names: list[str]) -> list[str]:
    return sorted(set(names) - set(_read(home)) - _NEVER)


def _read(home: Home) -> dict[str, str]:
    path = path_in(home)
    return {name: value for name, value in env_files.read(path).items() if value} if path.is_file() else {}


def _may_hold_a_key(value: str) -> bool:
    return "://" in value and ("@" in value or "?" in value)


def _quoted(value: str) -> str:
    return "'{}'".format(value.replace("\\", "\\\\").replace("'", "\\'"))
