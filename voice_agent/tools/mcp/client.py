"""A process's tie to one server: it connects when needed, keeps the stored catalog true, and hides credentials."""

import asyncio
import contextlib
import json
import logging
from collections.abc import Sequence
from typing import Any

import httpx2
from mcp.client import oauth
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from knowledge import mcp_servers
from knowledge.database import Database, DatabaseAwayError
from knowledge.mcp_servers import Auth, Server, Status
from policy.errors import RefusedError, UnavailableError, VoiceAgentError
from policy.size_limits import TooLargeError
from voice_agent.runtime.addresses import vault
from voice_agent.runtime.public_clients import refusal_behind
from voice_agent.runtime.settings import Settings
from voice_agent.tools.mcp import presets, results, tool_definitions
from voice_agent.tools.mcp.connection import Connection, scrubbed
from voice_agent.tools.mcp.oauth import user_auth
from voice_agent.tools.mcp.transport import MOST_TOOLS, McpTransport, TooManyToolsError
from voice_agent.tools.tool import OutcomeUnknownError, ToolFailedError

logger = logging.getLogger(__name__)

# For an open connection to show that it still is one.
_ALIVE_SECONDS = 5
# The programs that fetch and run most servers, and what brings each.
_LAUNCHERS = {"npx": "Node 22 or later", "node": "Node 22 or later", "uvx": "uv", "uv": "uv"}


class McpClient:
    def __init__(
        self, database: Database, settings: Settings, server: Server, *, testing: bool = False
    ) -> None:
        self._database = database
        self._settings = settings
        self._server = server
        self._testing = testing
        self._wire: McpTransport | None = None
        self._auth: oauth.UserAuth | None = None
        self._credentials: set[str] = set()
        self._fingerprints: dict[str, str] | None = None
        self._looking: asyncio.Task[None] | None = None
        self._calls = 0

    def look(self) -> "asyncio.Task[None]":
        """Connect if need be, and list the tools. Those who ask meanwhile share the one attempt."""
        if self._looking is None or self._looking.done():
            self._looking = asyncio.create_task(self._look())
            self._looking.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._looking

    def seconds_for(self, tool: str) -> float | None:
        """The deadline of a tool that is known to need longer than the usual one."""
        preset = presets.every().get(self._server.preset or "")
        seconds = preset.seconds.get(tool, 0) if preset else 0
        return seconds if seconds > self._settings.tool_deadline_seconds else None

    async def prepare(self, tool: str, fingerprint: str | None) -> None:
        """Before each call: it finds a server that died while nothing was at stake, and a tool that changed."""
        # A server that is busy with another call may not answer until that ends.
        if not self._calls:
            await asyncio.shield(self.look())
        if (self._fingerprints or {}).get(tool) != fingerprint:
            raise RefusedError("it has changed since it was granted")

    async def call(self, tool: str, arguments: dict[str, Any]) -> str:
        """Sent once, whatever happens."""
        if (wire := self._wire) is None:
            raise ToolFailedError(f"{self._server.name} is not connected.")
        self._calls += 1
        try:
            result = await wire.call(tool, arguments)
        except Exception as error:
            raise self._call_failure(error, wire) from None
        finally:
            self._calls -= 1
        await self._learn_tokens()
        text = scrubbed(results.as_text(result), self._credentials)
        if result.is_error:
            raise ToolFailedError(text)
        return text

    async def aclose(self) -> None:
        if self._looking:
            self._looking.cancel()
            await asyncio.wait([self._looking])
        await self._disconnect()

    async def _look(self) -> None:
        tools = None
        if self._wire:
            with contextlib.suppress(Exception):
                tools = await asyncio.wait_for(self._wire.tools(), _ALIVE_SECONDS)
        if tools is None:
            await self._disconnect()
            tools = await self._connect()
        await self._learn_tokens()
        tools = [self._without_credentials(tool) for tool in tools]
        fingerprints = {tool.tool: tool_definitions.fingerprint(tool) for tool in tools}
        if fingerprints != self._fingerprints:
            self._fingerprints = fingerprints
            # Checking hundreds of schemas takes long enough to be heard.
            catalog = await asyncio.to_thread(tool_definitions.listed, self._server.name, tools)
            with contextlib.suppress(DatabaseAwayError):
                async with self._database.account(self._server.account_id) as scope:
                    await mcp_servers.store_tools(scope, self._server, catalog)

    async def _connect(self) -> list[tool_definitions.Described]:
        wire = None
        try:
            keys = vault(self._settings)
            connection = Connection.of(self._server, keys)
            self._credentials |= connection.credentials()
            if connection.oauth:
                self._auth = user_auth(self._database, keys, self._server, connection)
                # Some servers list their tools to anyone, and refuse only the calls.
                if (await self._auth.status()).state != "authorized":
                    raise oauth.AuthorizationRequiredError
            wire = self._wire = McpTransport(connection, self._auth, keep_complaints=self._testing)
            return await asyncio.wait_for(wire.tools(), self._settings.server_start_seconds)
        except Exception as error:
            await self._disconnect()
            self._fingerprints = None
            status, problem = self._connect_failure(_innermost(error), wire)
            problem = scrubbed(problem, self._credentials)[:600]
            logger.warning("The server %s cannot be used (%s)", self._server.name, type(error).__name__)
            with contextlib.suppress(DatabaseAwayError):
                async with self._database.account(self._server.account_id) as scope:
                    await mcp_servers.note_status(scope, self._server, status, problem)
            raise UnavailableError(problem) from None

    async def _disconnect(self) -> None:
        wire, self._wire = self._wire, None
        if wire:
            await wire.aclose()

    async def _learn_tokens(self) -> None:
        with contextlib.suppress(oauth.OAuthError):
            if self._auth and (tokens := await self._auth.get_tokens()):
                self._credentials |= {token for token in (tokens.access_token, tokens.refresh_token) if token}

    def _without_credentials(self, tool: tool_definitions.Described) -> tool_definitions.Described:
        written = json.dumps(tool.schema)
        clean = scrubbed(written, self._credentials)
        with contextlib.suppress(ValueError):  # a credential that is also a number or a keyword of JSON
            tool = tool if clean == written else tool._replace(schema=json.loads(clean))
        return tool._replace(description=scrubbed(tool.description, self._credentials))

    def _connect_failure(self, error: BaseException, wire: McpTransport | None) -> tuple[Status, str]:
        name, status = self._server.name, wire.http_status if wire else None
        login = f"Run `voice-agent mcp login {name}`"
        if refusal := refusal_behind(error):
            return Status.FAILED, str(refusal)
        if isinstance(error, oauth.AuthorizationRequiredError):
            return Status.NEEDS_LOGIN, f"{name} needs you to sign in. {login}."
        if status in (401, 403) and self._server.auth is Auth.NONE:
            return Status.NEEDS_LOGIN, f"{name} wants credentials. {login}, or `voice-agent mcp key {name}`."
        if status in (401, 403):
            return Status.FAILED, f"{name} refuses its key ({status}). Run `voice-agent mcp key {name}`."
        if too_large := error if isinstance(error, TooLargeError) else wire and wire.too_large:
            return Status.FAILED, f"{name} cannot be used. {too_large}"
        if isinstance(error, VoiceAgentError):
            return Status.FAILED, str(error)
        if (
            isinstance(error, FileNotFoundError)
            and wire
            and (problem := _missing_launcher(name, wire.command))
        ):
            return Status.FAILED, problem
        if isinstance(error, TimeoutError):
            cause = f"did not answer in {self._settings.server_start_seconds:g} seconds"
        elif isinstance(error, TooManyToolsError):
            cause = f"lists more than {MOST_TOOLS:,} tools, or the same page for ever"
        elif isinstance(error, FileNotFoundError | PermissionError):
            cause = f"could not be started ({error.strerror})"
        elif isinstance(error, oauth.OAuthError):
            cause = f"could not renew its sign-in ({error})"
        elif status and status >= 300:
            cause = f"answered {status}, over {self._server.transport}"
        elif isinstance(error, httpx2.TransportError) or isinstance(error.__cause__, httpx2.TransportError):
            cause = "cannot be reached"
        elif isinstance(error, ConnectionClosedError):
            cause = "stopped before it had listed its tools"
        else:
            cause = f"does not answer as an MCP server does ({type(error).__name__})"
        said = f" It said: {wire.complaint}" if wire and wire.complaint else ""
        return (
            Status.FAILED,
            f"{name} {cause}.{said} Check {self._server.address}, then run `voice-agent mcp test {name}`.",
        )

    def _call_failure(self, error: Exception, wire: McpTransport) -> VoiceAgentError:
        name = self._server.name
        if isinstance(error, oauth.OAuthError):
            return ToolFailedError(f"The owner has to sign in to {name} again, or its provider is away.")
        if wire.too_large:
            return OutcomeUnknownError(f"{name} gave no usable result. {wire.too_large}")
        answered = isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError)
        # A gateway's error says nothing of what the server behind it did.
        if isinstance(error, SessionNotFoundError) or (answered and (wire.http_status or 0) < 500):
            return ToolFailedError(scrubbed(str(error), self._credentials))
        return OutcomeUnknownError(f"The connection to {name} failed during the call.")


def _missing_launcher(name: str, command: Sequence[str]) -> str | None:
    folder, _, program = (command[0] if command else "").rpartition("/")
    if program not in _LAUNCHERS:
        return None
    if folder:
        return (
            f"{name} needs {command[0]}, which is not there. Install {_LAUNCHERS[program]} there, or run "
            f"`voice-agent mcp remove {name}` and add it again where {program} is on PATH."
        )
    return (
        f"{name} needs {program}, which is not on PATH. Install {_LAUNCHERS[program]} wherever workers and "
        f"runners run, then run `voice-agent mcp test {name}`."
    )


def _innermost(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
