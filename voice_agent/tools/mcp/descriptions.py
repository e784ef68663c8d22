"""From what an owner types to add a server, to how that server is reached."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from knowledge.mcp_servers import Auth, Transport
from policy import duplicates
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from voice_agent.tools.mcp import presets, tool_definitions
from voice_agent.tools.mcp.connection import Connection, transport_of
from voice_agent.tools.mcp.presets import Preset


class ServerOptions(NamedTuple):
    name: str
    url: str | None = None
    command: tuple[str, ...] = ()
    preset: str | None = None
    transport: Transport | None = None
    ask_for_key: bool = False
    # `Name: value` and `NAME=value`; with the name alone, the value is asked for.
    headers: Sequence[str] = ()
    env: Sequence[str] = ()


class Description(NamedTuple):
    name: str
    connection: Connection
    preset: Preset | None


def described(wanted: ServerOptions, ask: Callable[[str], str]) -> list[Description]:
    """One server, or one for each preset of a group."""
    own_address = bool(wanted.url or wanted.command)
    if own_address and not wanted.preset:
        return [_described(wanted, wanted.name, presets.recognised(wanted.url, wanted.command), ask)]
    try:
        group = presets.named(wanted.preset or wanted.name)
    except NotFoundError as error:
        remedy = (
            error.remedy
            if wanted.preset
            else f"Give its address (--url URL, or -- and a command). {error.remedy}"
        )
        raise NotFoundError(error.cause, remedy) from None
    if not own_address and (reason := group[0].not_offered):
        ways = [f"`voice-agent mcp add {p.name.rpartition(':')[2]} --url {p.url}`" for p in group if p.url]
        raise RefusedError(
            f"{wanted.preset or wanted.name} cannot be added by name: {reason}.",
            f"If you have access, run {', '.join(ways)}."
            if ways
            else "Use a web search preset, such as exa.",
        )
    if wanted.preset and group[1:]:
        raise InvalidInputError(
            f"{wanted.preset} is several servers.", f"Choose from: {', '.join(p.name for p in group)}."
        )
    return [
        _described(wanted, wanted.name if wanted.preset else p.name.rpartition(":")[2], p, ask) for p in group
    ]


def with_key(connection: Connection, preset: Preset | None, key: str, place: str | None = None) -> Connection:
    """The key goes in the named header or variable, else where the preset takes it, else as a bearer token."""
    key = key.strip("\ufeff \t\r\n\"'")
    if not key:
        raise InvalidInputError("The key is empty.", "Type it when asked, or send it on standard input.")
    if connection.command:
        if (variable := place or (preset.key_variable if preset else None)) is None:
            raise InvalidInputError("A command takes its key in a variable.", "Name the variable (--env).")
        return connection.model_copy(update={"env": connection.env | {variable: key}})
    header = place or (preset.key_header if preset else None)
    name, value = (header, key) if header else ("Authorization", f"Bearer {key.removeprefix('Bearer ')}")
    others = {held: kept for held, kept in connection.headers.items() if held.lower() != name.lower()}
    still_oauth = connection.oauth and name.lower() != "authorization"
    return connection.model_copy(update={"headers": others | {name: value}, "oauth": still_oauth})


def _described(
    wanted: ServerOptions, name: str, preset: Preset | None, ask: Callable[[str], str]
) -> Description:
    name, url, command = tool_definitions.server_name(name), wanted.url and wanted.url.strip(), wanted.command
    if preset and not (url or command):
        url, command = preset.url, preset.command
    connection = Connection(
        transport=wanted.transport or transport_of(url),
        url=url,
        command=command,
        oauth=bool(url and preset and preset.auth is Auth.OAUTH),
    ).checked()
    if (wanted.headers and command) or (wanted.env and url):
        raise InvalidInputError(
            "A header (--header) is for a URL, and a variable (--env) for a command.", "Use the other."
        )
    duplicates.check_names((one.partition(":")[0] for one in wanted.headers), "headers")
    for given in wanted.headers:
        header, has_value, value = (part.strip() for part in given.partition(":"))
        connection = with_key(connection, preset, value if has_value else ask(f"Value of {header}"), header)
    for given in wanted.env:
        variable, has_value, value = given.partition("=")
        value = value if has_value else os.environ.get(variable) or ask(f"Value of {variable}").strip()
        connection = connection.model_copy(update={"env": connection.env | {variable: value}})
    if wanted.ask_for_key:
        connection = with_key(connection, preset, ask(f"Key for {name}"))
    return Description(name, connection.checked(), preset)
