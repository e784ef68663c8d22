"""What a server says of a tool, as it is kept: with a legal name, a fingerprint, and any reason it is unusable."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from knowledge.mcp_servers import Listed
from knowledge.text import storable
from policy.errors import InvalidInputError
from voice_agent.tools import schemas

SEPARATOR = "__"
_SERVER_NAME = re.compile(r"[a-z](?:[a-z0-9]|[_-](?=[a-z0-9])){0,31}")
_NAME_CHARACTERS = 64
_DEFINITION_CHARACTERS = 100_000


class Described(NamedTuple):
    tool: str
    description: str
    schema: dict[str, Any]


def server_name(given: str) -> str:
    """It never holds the separator, so a tool's name says whose it is."""
    name = given.strip().lower()
    if not _SERVER_NAME.fullmatch(name):
        raise InvalidInputError(
            "A server's name starts with a letter, and has up to 32 letters and digits, joined by single - or _.",
            "Choose one like `files` or `work-mail`.",
        )
    return name


def model_name(server: str, tool: str) -> str:
    """Legal for every provider, never a built-in's, and the same whatever other tools there are."""
    whole = f"{server}{SEPARATOR}{tool}"
    legal = re.sub(r"[^A-Za-z0-9_-]", "_", whole)
    if legal == whole and len(whole) <= _NAME_CHARACTERS:
        return whole
    return f"{legal[: _NAME_CHARACTERS - 9]}_{_digest(tool)[:8]}"


def fingerprint(described: Described) -> str:
    return _digest(json.dumps([described.description, described.schema], sort_keys=True))[:20]


def definition(description: str | None, schema: str | None) -> str:
    """All that a fingerprint covers, as lines that a person can compare."""
    written = json.dumps(json.loads(schema), indent=1, sort_keys=True) if schema else ""
    return "\n".join([*(description or "").splitlines(), *written.splitlines()])


def listed(server: str, tools: Iterable[Described]) -> list[Listed]:
    by_name: dict[str, Listed] = {}
    for described in tools:
        tool = storable(described.tool)[:200]
        name, schema = model_name(server, tool), json.dumps(described.schema)
        if len(schema) + len(described.description) > _DEFINITION_CHARACTERS:
            unusable: str | None = f"its definition is longer than {_DEFINITION_CHARACTERS:,} characters"
        elif name in by_name:
            unusable = "its server lists two tools of this name"
        elif tool != described.tool or tool in ("", "*"):
            unusable = "its name cannot be used"
        else:
            unusable = schemas.problem(described.schema)
        by_name[name] = Listed(
            tool=tool,
            name=name,
            fingerprint=fingerprint(described),
            unusable=unusable,
            description=storable(described.description)[:_DEFINITION_CHARACTERS],
            input_schema=schema if len(schema) <= _DEFINITION_CHARACTERS else "{}",
        )
    return list(by_name.values())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
