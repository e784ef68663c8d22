"""Agents' folders, read and checked whole before anything is stored."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from knowledge.fleet.declarations import DeclaredRole
from policy.errors import InvalidInputError, NotFoundError
from voice_agent.fleet import manifest
from voice_agent.fleet.role_files import RoleFiles
from voice_agent.runtime import env_files, user_paths
from voice_agent.runtime.text_files import read_text
from voice_agent.tools import entrypoint_tools, toolbox
from voice_agent.tools.builtin import BUILT_IN

_MANIFESTS = ("agent.yml", "agent.yaml")
_SOURCE_BYTES = 1024 * 1024
_DEEPEST = 4
_INSTALLATIONS = ("VOICE_AGENT_", "LIVEKIT_", "DATABASE_URL")


class Folder(NamedTuple):
    read: manifest.Read
    # None if there is no .env.
    variables: dict[str, str] | None
    sources: dict[str, str]
    roles: list[DeclaredRole]


def read_all(path: Path) -> list[Folder]:
    """The agent in this folder, and those in the folders under it."""
    path = user_paths.expanded(path)
    if path.is_file() and path.name.lower() in _MANIFESTS:
        return [_read(path)]
    if not path.is_dir():
        raise NotFoundError(f"{path} is not a folder.", "Name the folder that holds agent.yml.")
    if found := [_read(one) for one in _manifests(path, _DEEPEST)]:
        return found
    raise NotFoundError(
        f"There is no agent.yml in {path} or under it.", "`voice-agent docs` has a page on agents."
    )


def _manifests(folder: Path, depth: int) -> Iterator[Path]:
    entries = sorted(folder.iterdir())
    here = [one for one in entries if one.name.lower() in _MANIFESTS]
    if here[1:]:
        raise InvalidInputError(f"{folder} has both {here[0].name} and {here[1].name}.", "Keep one.")
    yield from here
    for one in entries if depth else ():
        if one.is_dir() and not one.name.startswith((".", "__")) and os.access(one, os.R_OK | os.X_OK):
            yield from _manifests(one, depth - 1)


def _read(path: Path) -> Folder:
    read, env, code = manifest.read(path), path.with_name(".env"), path.with_name("roles")
    variables = env_files.read(env) if env.is_file() else None
    for name in variables or ():
        if name.startswith(_INSTALLATIONS):
            read.warnings.append(
                f"{env}: {name} is a setting of the whole installation. Here only roles see it."
            )
    files = [one for one in sorted(code.glob("*.py")) if one.is_file() and not one.name.startswith(".")]
    for dotted in (one for one in files if "." in one.stem):
        read.warnings.append(f"{dotted} is ignored: Python cannot import a name with a dot in it.")
    sources = {one.stem: read_text(one, _SOURCE_BYTES) for one in files if "." not in one.stem}
    parsed, listed = RoleFiles(code, sources), read.manifest.roles
    taken = {
        *(one.tool.name for one in BUILT_IN),
        *entrypoint_tools.NAMES,
        toolbox.SEARCH,
        toolbox.DESCRIBE,
        toolbox.CALL,
    }
    names = [name for name in sources if not name.startswith("_")] if listed is None else listed
    return Folder(read, variables, sources, [parsed.role(name, taken) for name in names])
