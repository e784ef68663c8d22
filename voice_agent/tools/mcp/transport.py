"""One open connection to a server, through the official client."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import httpx2
import mcp
from mcp.client import oauth
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from knowledge.mcp_servers import Transport
from policy.size_limits import MIB, TooLargeError
from voice_agent.models.endpoints import certificates
from voice_agent.runtime import limited_responses, public_clients
from voice_agent.tools.mcp import stdio
from voice_agent.tools.mcp.connection import Connection
from voice_agent.tools.mcp.tool_definitions import Described

MOST_TOOLS = 5000
# Of one message, and of all the tools' descriptions. A result may hold an image, which the model is never given.
MOST_BYTES = 16 * MIB
# The official client's own limit, for an event of many lines. Ours comes first for any other, and names the cause.
_EVENT_BYTES = MOST_BYTES + 2 * MIB
# On these answers the specification has a client try the older transport.
_NOT_STREAMABLE = (400, 404, 405)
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
        self.too_large = ""
        self._complaints = bytearray()

    @property
    def complaint(self) -> str:
        lines = [one.strip() for one in self._complaints.decode(errors="replace").splitlines() if one.strip()]
        return next((line for line in reversed(lines) if "error" in line.lower()), "".join(lines[-1:]))

    async def tools(self) -> list[Described]:
        """Every page of them."""
        client = await asyncio.shield(self._opened)
        found: list[Described] = []
        cursors: list[str | None] = [None]
        size = 0
        while True:
            page = await client.list_tools(cursor=cursors[-1])
            if (size := size + len(page.model_dump_json())) > MOST_BYTES:
                raise TooLargeError(MOST_BYTES)
            found += [Described(tool.name, tool.description or "", tool.input_schema) for tool in page.tools]
            if not page.next_cursor:
                return found
            if page.next_cursor in cursors or max(len(found), len(cursors)) > MOST_TOOLS:
                raise TooManyToolsError
            cursors.append(page.next_cursor)

    async def call(self, tool: str, arguments: dict[str, Any]) -> mcp.types.CallToolResult:
        self.too_large = ""
        return await self._opened.result().call_tool(tool, arguments)

    async def aclose(self) -> None:
        # Both, since a cancellation can be swallowed while the client is connecting.
        self._closing.set()
        self._holding.cancel()
        await asyncio.wait([self._holding])

    async def _hold(self) -> None:
        try:
            await self._hold_either()
        except Exception as error:
            if not self._opened.done():
                self._opened.set_exception(error)
        finally:
            if not self._opened.done():
                self._opened.set_exception(ConnectionAbortedError())
            self._opened.exception()  # nobody may be waiting for it any more

    async def _hold_either(self) -> None:
        try:
            await self._hold_over(self._connection.transport)
        except Exception as first:
            status = self.http_status
            if (
                self._opened.done()
                or self._connection.transport is not Transport.HTTP
                or status not in _NOT_STREAMABLE
            ):
                raise
            try:
                await self._hold_over(Transport.SSE)
            except Exception:
                if self._opened.done() or self.http_status in (401, 403):
                    raise
                # It speaks neither, and the owner named the first.
                self.http_status = status
                raise first from None

    async def _hold_over(self, way: Transport) -> None:
        async with (
            self._transport(way) as transport,
            mcp.Client(transport, cache=None, validate_tool_results=False) as client,
        ):
            self._opened.set_result(client)
            await self._closing.wait()

    @contextlib.asynccontextmanager
    async def _transport(self, way: Transport) -> AsyncIterator[Any]:
        connection = self._connection
        if connection.public_only:
            connection.checked()  # refuses a command, however it came to be stored
        if connection.url is None:
            # In a conversation they are thrown away, since a server may log its arguments, which are speech.
            complaints = self._complaints if self._keep_complaints else None
            yield stdio.started(_parameters(connection), MOST_BYTES, self._exceeded, complaints)
        elif way is Transport.SSE:
            yield sse_client(
                connection.url,
                httpx_client_factory=lambda *_, **__: self._http(way),
                max_sse_event_size=_EVENT_BYTES,
            )
        else:
            async with self._http(way) as http:
                yield streamable_http_client(
                    connection.url,
                    http_client=http,
                    keep_open_on_network_error=True,
                    max_sse_event_size=_EVENT_BYTES,
                )

    def _http(self, way: Transport) -> httpx2.AsyncClient:
        async def note(response: httpx2.Response) -> None:
            if response.request.method == "POST" or way is Transport.SSE:
                self.http_status = response.status_code

        # The gate has the deadline for a call.
        client = httpx2.AsyncClient(
            headers=self._connection.headers,
            auth=self._auth,
            verify=certificates(),
            transport=public_clients.Transport(certificates(), own_network=self._connection.own_network)
            if self._connection.public_only
            else None,
            timeout=httpx2.Timeout(10, read=None),
            event_hooks={"response": [note]},
        )
        return limited_responses.limit(client, MOST_BYTES, self._exceeded)

    def _exceeded(self, error: TooLargeError) -> None:
        # Not the error itself, whose traceback holds what was read.
        self.too_large = str(error)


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
