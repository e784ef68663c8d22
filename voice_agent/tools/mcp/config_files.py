"""The server lists of other MCP clients: `mcpServers`, and its relatives."""

import io
import os
import re
import shlex
from pathlib import Path
from typing import Any, NamedTuple

import json5
from dotenv import dotenv_values

from knowledge.mcp_servers import Transport
from knowledge.text import storable
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from voice_agent.runtime import nesting, user_paths
from voice_agent.runtime.public_urls import OPERATOR_CAN
from voice_agent.runtime.text_files import read_text
from voice_agent.tools.mcp.connection import Connection, transport_of

_FILE_BYTES = 2 * 1024 * 1024
_LISTS = ("mcpservers", "mcp_servers", "servers", "context_servers", "mcp")
_URLS = ("url", "serverurl", "httpurl")
_TRANSPORTS = {
    "stdio": Transport.STDIO,
    "local": Transport.STDIO,
    "sse": Transport.SSE,
    "http": Transport.HTTP,
    "streamablehttp": Transport.HTTP,
}
# Where editors keep a project's list. They start its servers in the project's root.
_EDITORS_FOLDER = re.compile(
    r"/\.(?:vscode|cursor|roo|kilocode|zed|gemini|claude|amazonq|windsurf|trae|kiro/settings|junie/mcp)$"
)
_VARIABLE = re.compile(r"\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}")


class Entry(NamedTuple):
    name: str
    enabled: bool
    # The reason, for an entry that cannot be used.
    connection: Connection | str


def read(path: Path) -> list[Entry]:
    servers = _listed(read_text(path, _FILE_BYTES), str(path))
    root = Path(_EDITORS_FOLDER.sub("", os.path.dirname(os.path.abspath(path))) or "/")  # noqa: PTH100, PTH120
    return [_entry(name, fields, root) for name, fields in servers.items()]


def from_api(text: str) -> list[Entry]:
    """Nothing of this machine is looked at: no variable and no file. A command is refused."""
    return [_entry(name, fields, None) for name, fields in _listed(text, "The text").items()]


def _listed(text: str, source: str) -> dict[str, Any]:
    if not (text := text.strip()):
        raise InvalidInputError(f"{source} is empty.", 'Give a JSON file with "mcpServers" in it.')
    # READMEs show the list in a code fence, or without the braces around it.
    text = re.sub(r"\A```\w*|```\Z", "", text)
    try:
        nesting.check_json5(text)
        document = json5.loads(
            f"{{{text}\n}}" if text.lstrip().startswith('"') else text, allow_duplicate_keys=False
        )
    except nesting.TooDeepError as error:
        raise InvalidInputError(f"{source} {error}, at line {error.line}.", "Check its brackets.") from None
    except (ValueError, RecursionError) as error:
        line = re.search(r":(\d+) ", str(error))
        if "Duplicate" in str(error):
            raise InvalidInputError(
                f"{source} names something twice ({storable(str(error))}).", "Keep one of them."
            ) from None
        where = f", at line {line[1]}" if line else ""
        raise InvalidInputError(
            f"{source} is not JSON{where}.", "Check its quotes, commas and brackets."
        ) from None
    if not (servers := _servers(document)):
        raise InvalidInputError(f"{source} lists no MCP server.", 'It needs "mcpServers": {"NAME": {...}}.')
    return servers


def _servers(document: object) -> dict[str, Any]:
    if not isinstance(document, dict):
        return {}
    fields = _fields(document)
    for key in _LISTS:
        if isinstance(inner := fields.get(key), dict) and not _is_server(inner):
            return (_servers(inner) if key == "mcp" else inner) or {}
    return document if document and any(map(_is_server, document.values())) else {}


def _is_server(value: object) -> bool:
    return isinstance(value, dict) and any(
        isinstance(_fields(value).get(k), str | list) for k in ("command", *_URLS)
    )


def _entry(name: str, given: object, folder: Path | None) -> Entry:
    name = storable(name)
    slug = re.sub(r"[^a-z0-9_]+|__+", "-", name.lower()).strip("-_")[:32].strip("-_")
    slug = re.sub(
        r"[-_]{2,}", "-", slug if slug[:1].isalpha() or not slug else f"mcp-{slug}"[:32].strip("-_")
    )
    if not _is_server(given):
        return Entry(slug or name, False, "It has neither a command nor a URL.")
    assert isinstance(given, dict)
    fields = _fields(given)
    enabled = str(fields.get("disabled")).lower() != "true" and str(fields.get("enabled")).lower() != "false"
    try:
        return Entry(slug or name, enabled, _connection(fields, folder).checked())
    except (InvalidInputError, NotFoundError, RefusedError) as error:
        return Entry(slug or name, enabled, storable(str(error)))


def _connection(fields: dict[str, Any], folder: Path | None) -> Connection:
    def text(value: object) -> str:
        if isinstance(value, dict | list):
            raise InvalidInputError("It has a list or an object where text belongs.")
        return _expanded(str(value).lower() if isinstance(value, bool) else str(value), folder)

    def mapping(*keys: str) -> dict[str, str]:
        value: object = next((fields[key] for key in keys if fields.get(key)), {})
        if not isinstance(value, dict):
            raise InvalidInputError(f'Its "{keys[0]}" is not an object of names and values.')
        return {name: text(inner) for name, inner in value.items() if inner is not None}

    if folder is None and fields.get("command"):
        raise InvalidInputError("It is a command.", OPERATOR_CAN)
    from_file = _env_file(text(fields["envfile"]), folder) if fields.get("envfile") else {}
    url = next((text(fields[key]).strip() for key in _URLS if fields.get(key)), None)
    program = _words(fields.get("command"))
    command = [text(word) for word in (*program, *_words(fields.get("args")))] if program else []
    kind = re.sub(r"[^a-z]", "", str(fields.get("type") or fields.get("transport") or "").lower())
    if kind not in (*_TRANSPORTS, "", "remote"):
        raise InvalidInputError(f"Its transport {kind} is not stdio, http or sse.")
    cwd = folder / user_paths.expanded(text(fields["cwd"])) if folder and fields.get("cwd") else folder
    return Connection(
        transport=_TRANSPORTS.get(kind) or transport_of(url),
        url=url,
        headers=mapping("headers"),
        command=tuple(command),
        env=from_file | mapping("env", "environment") if command else {},
        cwd=str(cwd) if command else None,
        public_only=folder is None,
    )


def _env_file(name: str, folder: Path | None) -> dict[str, str]:
    if folder is None:
        raise InvalidInputError('Its "envFile" is not read here.', "Write the values in its place.")
    written = io.StringIO(read_text(folder / user_paths.expanded(name), _FILE_BYTES))
    return {key: value for key, value in dotenv_values(stream=written).items() if value is not None}


def _words(value: object) -> list[object]:
    if not isinstance(value, str):
        return value if isinstance(value, list) else []
    try:
        # A program's path may hold a space; otherwise this is a whole command line.
        return [value] if os.path.exists(value) else [*shlex.split(value.replace("\\", "\\\\"))]  # noqa: PTH110
    except ValueError:
        raise InvalidInputError("Its command has a quote that is not closed.") from None


def _expanded(value: str, folder: Path | None) -> str:
    if folder is None:
        if found := _VARIABLE.search(value):
            raise InvalidInputError(f"{found[0]} is not filled in here.", "Write the value in its place.")
        return value
    root = folder.parent if folder.name[:1] == "." else folder
    known = {
        "userHome": str(Path.home()),
        "workspaceFolderBasename": root.name,
        **dict.fromkeys(
            ("workspaceFolder", f"workspaceFolder:{root.name}", "workspaceRoot", "cwd"), str(root)
        ),
        **dict.fromkeys(("/", "pathSeparator"), os.sep),
    }

    def replace(found: re.Match[str]) -> str:
        if (replacement := os.environ.get(found[1]) or known.get(found[1]) or found[2]) is not None:
            return replacement
        # Any other, such as `${fileDirname}` or `${input:key}`, is an editor's own.
        of_shell = found[0].startswith("${env:") or re.fullmatch(r"[A-Z_][A-Z0-9_]*", found[1])
        remedy = f"Set {found[1]}" if of_shell else "Write the value in its place"
        raise InvalidInputError(f"{found[0]} has no value here.", f"{remedy}, and import the file again.")

    return _VARIABLE.sub(replace, value)


def _fields(entry: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in entry.items()}
