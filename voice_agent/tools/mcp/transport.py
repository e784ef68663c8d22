"""One open connection to a server, through the official client."""

import asyncio
import contextlib
import os
import tempfile
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, TextIO, cast

import httpx2
import mcp
from mcp.client import oauth
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from knowledge.mcp_servers import Transport
from voice_agent.models.endpoints import certificates
from voice_agent.runtime import public_clients
from voice_agent.tools.mcp.connection import Connection
from voice_agent.tools.mcp.tool_definitions import Described

MOST_TOOLS = 5000
# A stdio server gets a bare environment. These are what it needs to reach the network as this machine does.
_PASSED_ON = ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "LANG", "TZ")


class TooManyToolsError(Exception):
    pass


class McpTransport:
    """The client lives in a task of its own: its cancel scopes must end in the task that began them."""

    def __init__(self, connection: Connection, auth: oauth.UserAuth | None, *, keep_complaints: bool) -> None:
        self._connection = connection
        self.command = connection.command
        self._auth = auth
        self._keep_complaints = keep_complaints
        self._opened: asyncio.Future[mcp.Client] = asyncio.get_running_loop().create_future()
        self._closing = asyncio.Event()
        self._holding = asyncio.create_task(self._hold())
        # What the client does not pass on, and tells why it failed.
        self.http_status: int | None = None
        self.complaint = ""

    async def tools(self) -> list[Described]:
        """Every page of them."""
        client = await asyncio.shield(self._opened)
        found: list[Described] = []
        cursors: list[str | None] = [None]
        while True:
            page = await client.list_tools(cursor=cursors[-1])
            found += [Described(tool.name, tool.description or "", tool.input_schema) for tool in page.tools]
            if not page.next_cursor:
                return found
            if page.next_cursor in cursors or max(len(found), len(cursors)) > MOST_TOOLS:
                raise TooManyToolsError
            cursors.append(page.next_cursor)

    async def call(self, tool: str, arguments: dict[str, Any]) -> mcp.types.CallToolResult:
        return await self._opened.result().call_tool(tool, arguments)

    async def aclose(self) -> None:
        # Both, since a cancellation can be swallowed while the client is connecting.
        self._closing.set()
        self._holding.cancel()
        await asyncio.wait([self._holding])

    async def _hold(self) -> None:
        try:
            async with (
                self._transport() as transport,
                mcp.Client(transport, cache=None, validate_tool_results=False) as client,
            ):
                self._opened.set_result(client)
                await self._closing.wait()
        except Exception as error:
            if not self._opened.done():
                self._opened.set_exception(error)
        finally:
            if not self._opened.done():
                self._opened.set_exception(ConnectionAbortedError())
            self._opened.exception()  # nobody may be waiting for it any more

    @contextlib.asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        connection = self._connection
        if connection.public_only:
            connection.checked()  # refuses a command, however it came to be stored
        if connection.url is None:
            with self._error_output() as errors:
                yield stdio_client(_parameters(connection), errlog=errors)
        elif connection.transport is Transport.SSE:
            yield sse_client(connection.url, httpx_client_factory=lambda *_, **__: self._http())
        else:
            async with self._http() as http:
                yield streamable_http_client(
                    connection.url, http_client=http, keep_open_on_network_error=True
                )

    def _http(self) -> httpx2.AsyncClient:
        async def note(response: httpx2.Response) -> None:
            if response.request.method == "POST" or self._connection.transport is Transport.SSE:
                self.http_status = response.status_code

        # The gate has the deadline for a call.
        return httpx2.AsyncClient(
            headers=self._connection.headers,
            auth=self._auth,
            verify=certificates(),
            transport=public_clients.Transport(certificates()) if self._connection.public_only else None,
            timeout=httpx2.Timeout(10, read=None),
            event_hooks={"response": [note]},
        )

    @contextlib.contextmanager
    def _error_output(self) -> Iterator[TextIO]:
        """In a conversation it is thrown away, since a server may log its arguments, which are speech."""
        if not self._keep_complaints:
            with Path(os.devnull).open("w") as nowhere:
                yield nowhere
            return
        with tempfile.TemporaryFile("w+", errors="replace") as errors:
            try:
                yield cast(TextIO, errors)
            finally:
                errors.seek(0)
                lines = [line.strip() for line in errors.read(100_000).splitlines() if line.strip()]
                self.complaint = next(
                    (line for line in reversed(lines) if "error" in line.lower()), "".join(lines[-1:])
                )


def _parameters(connection: Connection) -> mcp.StdioServerParameters:
    passed_on = {
        name: os.environ[name]
        for upper in _PASSED_ON
        for name in (upper, upper.lower())
        if name in os.environ
    }
    return mcp.StdioServerParameters(
        command=connection.command[0],
        args=list(connection.command[1:]),
        env=passed_on | connection.env,
        cwd=connection.cwd if connection.cwd and Path(connection.cwd).is_dir() else None,
    )
