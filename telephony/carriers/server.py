"""All that is public: the carriers' webhooks, their streams, and the check of a public URL.

A call is in the memory of one gateway, so all of a line's requests must come to the same one. Each gateway checks
whether the public URL leads to itself, and one that it does not lead to stands by.
"""

import asyncio
import contextlib
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from typing import Any

from aiohttp import web
from yarl import URL

from knowledge.lines import Carrier
from telephony.carriers.account import Network
from telephony.carriers.call import Context
from telephony.carriers.line import Calls, Line
from telephony.carriers.telnyx import TelnyxLine
from telephony.carriers.telnyx_account import TelnyxAccount
from telephony.carriers.twilio import TwilioLine
from telephony.carriers.twilio_account import TwilioAccount
from telephony.connection import Connection, Reports

BODY_SECONDS = 5.0
# Longer than proxies keep an idle connection, or one might send a webhook just as we close it.
IDLE_SECONDS = 120.0
_BODY_BYTES = 64 * 1024
_PATH = re.compile(r"(?P<prefix>.*)/(?P<line>(?:twilio|telnyx)/[\w-]+)/(?P<route>[\w/-]+)", re.ASCII)


class CarrierServer:
    def __init__(self, network: Network, call_seconds: float) -> None:
        self._network = network
        self._call_seconds = call_seconds
        # There are two while a changed line's old connection signs off, or if a number has moved between accounts.
        self._lines: dict[str, list[Line[Any]]] = defaultdict(list)
        self._calls: dict[tuple[str, str | None], Calls[Any]] = defaultdict(Calls)

    def connection(self, number: str, carrier: Carrier, secret: str, reports: Reports) -> Connection:
        """Its routes are served while it runs."""
        twilio = carrier.name == "twilio"
        account = (TwilioAccount if twilio else TelnyxAccount)(self._network, number, carrier, secret)
        context = Context(account, reports, self._call_seconds)
        calls = self._calls[_key(carrier), carrier.account or carrier.application_id]
        return (TwilioLine if twilio else TelnyxLine)(context, calls, self._served)

    @contextlib.asynccontextmanager
    async def listening(self, host: str, port: int) -> AsyncIterator[int]:
        """Gives the port, which is a free one for 0."""
        application = web.Application(client_max_size=_BODY_BYTES)
        application.router.add_route("*", "/{path:.*}", self._handle)
        # Paths hold tickets, so there is no access log.
        runner = web.AppRunner(
            application,
            access_log=None,
            shutdown_timeout=1,
            keepalive_timeout=IDLE_SECONDS,
            auto_decompress=False,
        )
        await runner.setup()
        try:
            await web.TCPSite(runner, host, port).start()
            yield runner.addresses[0][1]
        finally:
            await runner.cleanup()

    @contextlib.contextmanager
    def _served(self, line: Line[Any]) -> Iterator[None]:
        lines = self._lines[_key(line.account.carrier)]
        lines.append(line)
        try:
            yield
        finally:
            lines.remove(line)

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        if not (path := _PATH.fullmatch(request.rel_url.raw_path)):
            raise web.HTTPNotFound
        if not (lines := self._lines.get(path["line"])):
            raise web.HTTPServiceUnavailable
        try:
            body = await asyncio.wait_for(request.read(), BODY_SECONDS) if request.method == "POST" else b""
        except (TimeoutError, ConnectionError):
            raise web.HTTPRequestTimeout from None
        refusal: web.HTTPException = web.HTTPNotFound()
        for line in lines[::-1]:
            # A proxy may pass the public URL's path on, or strip it.
            if path["prefix"] in ("", URL(line.account.carrier.public_url).raw_path):
                try:
                    return await _route(line, request, path["route"].split("/"), body)
                except web.HTTPForbidden as forbidden:
                    refusal = forbidden
        raise refusal


async def _route(line: Line[Any], request: web.Request, route: list[str], body: bytes) -> web.StreamResponse:
    match request.method, route:
        case "GET", ["stream", reference, ticket]:
            return await line.stream(request, reference, ticket)
        case "GET", ["check", nonce, proof]:
            return await line.probed(request, nonce, proof)
        case "POST", _:
            return await line.webhook(request, route, body)
    raise web.HTTPNotFound


def _key(carrier: Carrier) -> str:
    return f"{carrier.name}/{carrier.number_id}"
