"""The owner's work on their servers: adding, importing, testing, giving keys, removing."""

import asyncio
import contextlib
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from knowledge import mcp_servers
from knowledge.database import Database
from knowledge.erasures import server_keys
from knowledge.mcp_servers import Auth, Server, Status, Transport
from policy.errors import InvalidInputError, RefusedError, UnavailableError, VoiceAgentError
from policy.tools import Risk
from voice_agent.runtime import user_paths
from voice_agent.runtime.addresses import vault
from voice_agent.runtime.settings import Settings
from voice_agent.tools.mcp import presets, tool_definitions
from voice_agent.tools.mcp.config_files import Entry
from voice_agent.tools.mcp.connection import Connection
from voice_agent.tools.mcp.descriptions import with_key
from voice_agent.tools.mcp.presets import Preset

_TESTS_AT_ONCE = 4


class ToolReport(BaseModel, frozen=True):
    name: str
    model_name: str
    description: str
    risk: Risk
    read_only: bool
    route: str | None
    unusable: str | None


class Report(Server, frozen=True):
    tools: list[ToolReport]


class Imported(BaseModel, frozen=True):
    name: str
    outcome: Literal["added", "unchanged", "refused"]
    status: str | None = None
    problem: str | None = None


class McpServers:
    def __init__(self, database: Database, settings: Settings, account_id: UUID) -> None:
        self._database = database
        self._settings = settings
        self._account_id = account_id
        self._vault = vault(settings)

    async def add(self, name: str, connection: Connection, preset: Preset | None = None) -> Server:
        """It grants nothing."""
        name, connection = tool_definitions.server_name(name), _anchored(connection.checked())
        preset = preset or presets.recognised(connection.url, connection.command)
        async with self._database.account(self._account_id) as scope:
            return await mcp_servers.add(
                scope,
                name,
                preset.name if preset else None,
                connection.transport,
                connection.auth,
                connection.address,
                connection.sealed(self._vault),
            )

    async def find(self, name: str) -> Server:
        async with self._database.account(self._account_id) as scope:
            return speaking_mcp(await mcp_servers.find(scope, name))

    async def test(self, server: Server) -> Report:
        """Connect, and store the catalog. A failure is in the report's status."""
        from voice_agent.tools.mcp.client import McpClient  # noqa: PLC0415 (the MCP client is slow to import)

        async with contextlib.aclosing(
            McpClient(self._database, self._settings, server, testing=True)
        ) as link:
            with contextlib.suppress(UnavailableError):
                await link.look()
        return await self.report(server.name)

    async def report(self, name: str) -> Report:
        async with self._database.account(self._account_id) as scope:
            server = speaking_mcp(await mcp_servers.find(scope, name))
            tools = await mcp_servers.tools_of(scope, server)
        trusted = presets.trusted(server.preset)
        reports = []
        for tool in tools:
            risk, read_only, route, _ = trusted.get(tool.tool, presets.UNKNOWN)
            reports.append(
                ToolReport(
                    name=tool.tool,
                    model_name=tool.name,
                    description=tool.description,
                    risk=risk,
                    read_only=read_only,
                    route=route.action if route else None,
                    unusable=tool.unusable,
                )
            )
        return Report(**dict(server), tools=reports)

    async def give_key(self, server: Server, key: str, place: str | None) -> Server:
        preset = presets.every().get(server.preset or "")
        connection = with_key(Connection.of(server, self._vault), preset, key, place).checked()
        sealed = connection.sealed(self._vault)
        async with self._database.account(self._account_id) as scope:
            await server_keys.note_revoked(scope, self._vault, server.id, server.connection, sealed)
            return await mcp_servers.reconfigure(scope, server, connection.auth, sealed)

    async def sign_out(self, server: Server) -> bool:
        """Whether the provider revoked the tokens too."""
        from voice_agent.tools.mcp.oauth import sign_out  # noqa: PLC0415

        if server.auth is not Auth.OAUTH:
            raise InvalidInputError(f"{server.name} has no sign-in.", "Disable or remove it instead.")
        revoked = await sign_out(self._database, self._vault, server)
        async with self._database.account(self._account_id) as scope:
            await mcp_servers.note_status(
                scope, server, Status.NEEDS_LOGIN, f"You signed out of {server.name}."
            )
        return revoked

    async def remove(self, server: Server) -> None:
        if server.auth is Auth.OAUTH:
            with contextlib.suppress(VoiceAgentError):
                await self.sign_out(server)
        async with self._database.account(self._account_id) as scope:
            await mcp_servers.remove(scope, server)

    async def import_entries(self, entries: Sequence[Entry], *, test: bool = True) -> list[Imported]:
        """Each entry stands alone, and none replaces a server that is there."""
        imported = [await self._bring_in(entry) for entry in entries]
        at_once = asyncio.Semaphore(_TESTS_AT_ONCE)

        async def tested(one: Imported, entry: Entry) -> Imported:
            if not (test and entry.enabled and one.outcome == "added"):
                return one
            async with at_once:
                report = await self.test(await self.find(one.name))
            return one.model_copy(update={"status": report.status, "problem": report.problem})

        return list(await asyncio.gather(*map(tested, imported, entries)))

    async def _bring_in(self, entry: Entry) -> Imported:
        if isinstance(entry.connection, str):
            return Imported(name=entry.name, outcome="refused", problem=entry.connection)
        async with self._database.account(self._account_id) as scope:
            existing = {server.name: server for server in await mcp_servers.every(scope)}.get(entry.name)
        try:
            if existing and _same(
                Connection.of(speaking_mcp(existing), self._vault), _anchored(entry.connection)
            ):
                return Imported(name=entry.name, outcome="unchanged", status=existing.status)
            server = await self.add(entry.name, entry.connection)
        except (InvalidInputError, RefusedError) as error:
            return Imported(name=entry.name, outcome="refused", problem=str(error))
        if not entry.enabled:
            async with self._database.account(self._account_id) as scope:
                await mcp_servers.set_enabled(scope, server, enabled=False)
        return Imported(
            name=server.name, outcome="added", status=server.status if entry.enabled else "disabled"
        )


def speaking_mcp(server: Server) -> Server:
    if server.transport is Transport.API:
        raise InvalidInputError(
            f"{server.name} has HTTP tools, and is no MCP server.", "See `voice-agent tool --help`."
        )
    return server


def _anchored(connection: Connection) -> Connection:
    """A worker runs the command from another folder, and maybe with another PATH."""
    if not connection.command:
        return connection
    program, *arguments = connection.command
    cwd = Path(connection.cwd or Path.cwd())
    search = os.pathsep.join(
        [connection.env.get("PATH") or os.environ.get("PATH", ""), str(Path(sys.executable).parent)]
    )
    found = str(cwd / user_paths.expanded(program)) if "/" in program else shutil.which(program, path=search)
    return connection.model_copy(update={"command": (found or program, *arguments), "cwd": str(cwd)})


def _same(stored: Connection, given: Connection) -> bool:
    """A sign-in that was made since does not count as a difference."""
    described = {"transport", "url", "headers", "command", "env"}
    # Through the API, the answer would confirm a guess at the operator's credentials.
    if given.public_only and not stored.public_only:
        return False
    return stored.model_dump(include=described) == given.model_dump(include=described)
