"""Managing MCP servers through the API, whose caller owns the account but not the machine."""

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from urllib.parse import urlsplit
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import accounts, mcp_servers
from knowledge.database import DatabaseAwayError
from knowledge.mcp_servers import Auth, Server, Status, Transport
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from voice_agent.runtime import public_urls
from voice_agent.services import grants
from voice_agent.services.mcp_servers import Imported, McpServers, speaking_mcp
from voice_agent.tools.mcp import config_files, descriptions, presets
from voice_agent.tools.mcp.connection import Connection
from voice_agent.tools.mcp.presets import Preset

MOST_IMPORTED = 50
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class GuardedServer(BaseModel, frozen=True):
    id: UUID
    name: str
    preset: str | None
    transport: Transport
    auth: Auth
    secret_version: int = Field(description="It changes with each new key or sign-in.")
    by_operator: bool = Field(description="Added at the command line.")
    address: str | None = Field(description="Of the operator's, only the host of a URL, and no command.")
    enabled: bool
    status: Status
    problem: str | None
    checked_at: datetime | None
    tools: int
    unreviewed: int = Field(description="Granted tools that are withheld because they are new or changed.")


class GuardedMcpServers(McpServers):
    async def add(self, name: str, connection: Connection, preset: Preset | None = None) -> Server:
        connection = connection.model_copy(update={"public_only": True}).checked()
        if not (connection.url and connection.url.isprintable()):
            raise InvalidInputError("The URL holds a character that a URL cannot.", "Copy it again.")
        async with self._database.account(self._account_id) as scope:
            operators = await accounts.is_operator(scope)
        is_own = await public_urls.check_server(connection.url, operators_account=operators)
        return await super().add(name, connection.model_copy(update={"own_network": is_own}), preset)

    async def add_described(
        self,
        name: str,
        url: str | None,
        preset: str | None,
        transport: Transport | None,
        key: str | None,
        headers: Sequence[str],
    ) -> Server:
        if not (url := url and url.strip()):
            if not preset:
                raise InvalidInputError("A server needs a URL or a preset.", "Give one of them.")
            if (known := presets.named(preset)[0]).command:
                raise RefusedError(
                    f"{known.name} is a program, which only the operator can add.",
                    f"They run `voice-agent mcp add {known.name}`.",
                )
        wanted = descriptions.ServerOptions(name, url, (), preset, transport, bool(key), headers)
        [described] = descriptions.described(wanted, lambda _: key or "")
        return await self.add(*described)

    async def import_text(self, text: str) -> list[Imported]:
        entries = await asyncio.to_thread(config_files.from_api, text)
        if len(entries) > MOST_IMPORTED:
            raise InvalidInputError(f"It lists more than {MOST_IMPORTED} servers.", "Import them in parts.")
        return await self.import_entries(entries)

    async def get(self, server_id: UUID) -> Server:
        async with self._database.account(self._account_id) as scope:
            return speaking_mcp(await mcp_servers.get(scope, server_id))

    async def give_key(self, server: Server, key: str, place: str | None) -> Server:
        # A variable can change what a command runs, and a header such as Host where a request ends up.
        if self._by_operator(server) and (place or server.transport is Transport.STDIO):
            raise RefusedError(
                f"Only the operator sets the headers and variables of {server.name}.",
                f"They run `voice-agent mcp key {server.name}`.",
            )
        with _as_refusal():
            return await super().give_key(server, key, place)

    async def begin_sign_in(
        self,
        server: Server,
        redirect_uri: str,
        browser_id: str,
        client_id: str | None,
        client_secret: str | None,
        scopes: Sequence[str],
    ) -> str:
        """The provider's page."""
        from voice_agent.tools.mcp import oauth  # noqa: PLC0415 (the MCP client is slow to import)

        otherwise = f"the operator runs `voice-agent mcp login {server.name}`."
        back = urlsplit(redirect_uri)
        if back.scheme != "https" and back.hostname not in _LOOPBACK:
            raise RefusedError(
                "A provider sends the browser back only to HTTPS or to loopback.",
                f"Open the console at such an address, or {otherwise}",
            )
        with _as_refusal():
            connection = Connection.of(server, self._vault)
            # The provider's page has the server's whole URL in its own.
            if connection.url and not connection.public_only and _may_hold_secret(connection):
                raise RefusedError(f"The address of {server.name} may hold a secret.", f"So {otherwise}")
            page = await oauth.begin_sign_in(
                self._database,
                self._vault,
                server,
                redirect_uri,
                browser_id,
                client_id=client_id,
                client_secret=client_secret,
                scopes=tuple(scopes),
            )
        if not page.lower().startswith(("https://", "http://")):
            raise RefusedError(f"The sign-in page of {server.name} is not a web address.", "Do not use it.")
        return page

    async def finish_sign_in(self, server: Server, came_to: str, browser_id: str) -> Server:
        from voice_agent.tools.mcp import oauth  # noqa: PLC0415 (the MCP client is slow to import)

        try:
            urlsplit(came_to)
        except ValueError:
            raise InvalidInputError("That is not a URL.", "Sign in again.") from None
        with _as_refusal():
            return await oauth.finish_sign_in(self._database, self._vault, server, came_to, browser_id)

    async def tested(self, server: Server) -> GuardedServer:
        return await self.shown(await self.test(server))

    async def shown(self, server: Server) -> GuardedServer:
        async with self._database.account(self._account_id) as scope:
            tools = await mcp_servers.count_tools(scope, server)
            unreviewed = len(await grants.unreviewed(scope, server))
        by_operator = self._by_operator(server)
        return GuardedServer.model_validate(
            dict(server)
            | {"by_operator": by_operator, "tools": tools, "unreviewed": unreviewed}
            | (_in_place_of_details(server) if by_operator else {})
        )

    def _by_operator(self, server: Server) -> bool:
        try:
            return not Connection.of(server, self._vault).public_only
        except UnavailableError:  # sealed under another key
            return True


def _in_place_of_details(server: Server) -> dict[str, str | None]:
    """Its address and its failures name this machine's files, and credentials are hidden only by their looks."""
    host = server.address.partition("://")[2].partition("/")[0].partition("?")[0].rpartition("@")[2]
    problem = (
        f"{server.name} needs a sign-in or a key."
        if server.status is Status.NEEDS_LOGIN
        else f"{server.name} could not be used. The operator sees why with `voice-agent mcp test {server.name}`."
    )
    return {
        "address": None if server.transport is Transport.STDIO else host,
        "problem": server.problem and problem,
    }


def _may_hold_secret(connection: Connection) -> bool:
    return connection.address != connection.url or bool({"?", "@"} & set(connection.address))


@contextlib.contextmanager
def _as_refusal() -> Iterator[None]:
    """A provider's failure is no outage of ours, which is what a client of the API would take it for."""
    try:
        yield
    except DatabaseAwayError:
        raise
    except UnavailableError as error:
        raise RefusedError(error.cause, error.remedy) from None
