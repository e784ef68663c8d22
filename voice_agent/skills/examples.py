"""The curated examples: skills for the MCP presets, which become an account's own when it loads them."""

import re
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import yaml
from pydantic import BaseModel

from knowledge import mcp_servers, skills
from knowledge.database import Scope
from knowledge.mcp_servers import Server
from knowledge.skills import Document, Source
from policy.errors import InvalidInputError, NotFoundError, UnavailableError
from voice_agent.skills import files

_PACKAGE = Path(__file__).parents[1]
# In a wheel, and in a checkout.
_PLACES = (_PACKAGE / "examples" / "skills", _PACKAGE.parent / "examples" / "skills")
_CATALOG = "catalog.yaml"


class Result(StrEnum):
    CREATED = "created"
    EXISTING = "existing"
    BLOCKED = "blocked"
    # Created, and of no use until its server is connected again.
    RECONNECT_WARNING = "reconnect-warning"


class Outcome(BaseModel, frozen=True):
    group: str
    slug: str
    result: Result
    detail: str


class Selection(NamedTuple):
    groups: dict[str, list[Document]]
    # Each name that stood for several groups, with those.
    expanded: dict[str, list[str]]


def catalog(most_bytes: int) -> dict[str, list[Document]]:
    """The examples of each group. A group is named after its preset."""
    folder = next((place for place in _PLACES if (place / _CATALOG).is_file()), None)
    if folder is None:
        raise UnavailableError("The example skills are not installed.", "Run this in a checkout.")
    groups = yaml.safe_load((folder / _CATALOG).read_text("utf-8"))
    return {group: [_read(folder / slug, most_bytes) for slug in slugs] for group, slugs in groups.items()}


def select(wanted: Sequence[str], most_bytes: int) -> Selection:
    known = catalog(most_bytes)
    choices = f"Choose from: {', '.join(known)}."
    names = re.findall(r"[^\s,]+", " ".join(wanted).lower())
    if not names:
        raise InvalidInputError("No group is named, and there is no default.", choices)
    selection = Selection({}, {})
    for name in names:
        if not (groups := [group for group in known if name in (group, *group.split(":"))]):
            raise NotFoundError(f"There is no group of examples {name!r}.", choices)
        if groups != [name]:
            selection.expanded[name] = groups
        selection.groups.update({group: known[group] for group in groups})
    return selection


async def load(scope: Scope, selection: Selection, *, dry_run: bool = False) -> list[Outcome]:
    """It reads the account's MCP records, and neither reaches a server nor grants a tool."""
    servers = await mcp_servers.every(scope)
    outcomes = []
    for group, examples in selection.groups.items():
        readiness, advice = _readiness(group, [server for server in servers if server.preset == group])
        for example in examples:
            result, detail = readiness, advice
            if stored := await skills.with_slug(scope, example.slug):
                result, detail = Result.EXISTING, f"Yours is {stored.status}, and stays as it is. {advice}"
            elif result is not Result.BLOCKED and not dry_run and not await skills.add(scope, example):
                result = Result.EXISTING
            outcomes.append(Outcome(group=group, slug=example.slug, result=result, detail=detail.strip()))
    return outcomes


def _readiness(group: str, servers: Sequence[Server]) -> tuple[Result, str]:
    if not servers:
        return Result.BLOCKED, f"There is no such server: see `voice-agent mcp add {group}`."
    if not (enabled := [server for server in servers if server.enabled]):
        return Result.BLOCKED, f"Its server is disabled: see `voice-agent mcp enable {servers[0].name}`."
    if any(server.status is mcp_servers.Status.OK for server in enabled):
        return Result.CREATED, ""
    server = enabled[0]
    if server.status is mcp_servers.Status.NEEDS_LOGIN:
        return (
            Result.RECONNECT_WARNING,
            f"Its server needs a sign-in: see `voice-agent mcp login {server.name}`.",
        )
    return Result.RECONNECT_WARNING, f"Its server is not connected: see `voice-agent mcp test {server.name}`."


def _read(folder: Path, most_bytes: int) -> Document:
    reading = files.with_files(files.read(folder / files.MAIN, most_bytes), most_bytes)
    if reading.document is None:
        raise InvalidInputError(str(reading.problem))
    return reading.document.model_copy(update={"source": Source.EXAMPLE})
