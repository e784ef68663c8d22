"""A size limit for every response of an HTTP client, also where a library does the reading."""

import contextlib
from collections.abc import AsyncIterator, Callable

import aiohttp
import httpx2

from policy import size_limits
from policy.size_limits import TooLargeError


def limit(
    client: httpx2.AsyncClient, most_bytes: int, exceeded: Callable[[TooLargeError], None] | None = None
) -> httpx2.AsyncClient:
    """Past the limit a read fails as on a broken connection, so that retries and fallbacks treat it as one."""

    async def wrap(response: httpx2.Response) -> None:
        response.stream = _Limited(response, most_bytes, exceeded)
        if response.headers.pop("content-encoding", None):
            response.headers.pop("content-length", None)

    client.event_hooks["response"].append(wrap)
    return client


def middleware(most_bytes: int) -> aiohttp.ClientMiddlewareType:
    """The same for aiohttp, which limits a WebSocket's messages by itself."""

    class Limited(aiohttp.StreamReader):
        __slots__ = ()

        def feed_data(self, data: bytes, size: int = 0) -> bool:
            if self.total_bytes + len(data) <= most_bytes:
                return super().feed_data(data)
            self.set_exception(aiohttp.ClientPayloadError(str(TooLargeError(most_bytes))))
            self._protocol.pause_reading()
            return False

    async def wrap(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
        response = await send(request)
        # The parser already holds this reader, and feeds it the unpacked body. Empty bodies share one of another type.
        if type(response.content) is aiohttp.StreamReader:
            response.content.__class__ = Limited
        return response

    return wrap


class _Limited(httpx2.AsyncByteStream):
    """It unpacks the body itself, since a few kilobytes of gzip can stand for gigabytes."""

    def __init__(
        self, response: httpx2.Response, most_bytes: int, exceeded: Callable[[TooLargeError], None] | None
    ) -> None:
        request = response.request
        self._packed = httpx2.Response(
            response.status_code, headers=response.headers.raw, stream=response.stream, request=request
        )
        self._most_bytes, self._exceeded = most_bytes, exceeded
        # A subscription lasts as long as its connection, and its reader keeps one event at a time.
        self._per_line = (request.method, response.status_code) == ("GET", 200) and all(
            "text/event-stream" in kind
            for kind in (request.headers.get("accept", ""), response.headers.get("content-type", ""))
        )

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async with contextlib.aclosing(self._packed.aiter_bytes()) as parts:
                async for part in size_limits.limited(parts, self._most_bytes, per_line=self._per_line):
                    yield part
        except TooLargeError as error:
            if self._exceeded:
                self._exceeded(error)
            raise httpx2.ReadError(str(error)) from error

    async def aclose(self) -> None:
        await self._packed.aclose()
