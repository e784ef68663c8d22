"""The application, and the server that runs it."""

import asyncio
import contextlib
import json
import logging
import signal
import time
from collections.abc import AsyncIterator
from functools import cache, partial

from aiohttp import web
from aiohttp.typedefs import Handler

from knowledge import schema
from knowledge.database import Database
from knowledge.erasures.log import keep_copying
from knowledge.journal.recovery import keep_recovering
from policy.errors import UnavailableError
from voice_agent.runtime import addresses, loopback, processes
from voice_agent.runtime.settings import Settings
from voice_agent.web import auth, openapi, pages, problems
from voice_agent.web.api import ROUTES, health
from voice_agent.web.handler import answer
from voice_agent.web.routing import ACCOUNT, DATABASE, PREFIX, SETTINGS

logger = logging.getLogger(__name__)

CONNECTIONS = 8
# Two accounts whose requests all wait still leave some for the rest.
_CONNECTIONS_EACH = 3
_USUAL_PORT = 7800
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_NO_CONTENT = "default-src 'none'; frame-ancestors 'none'"


async def application(database: Database, settings: Settings) -> web.Application:
    app = web.Application(middlewares=[_guarded], client_max_size=settings.request_bytes)
    app[DATABASE], app[SETTINGS] = database.shared(_CONNECTIONS_EACH), settings
    app[auth.RATES], app[health.REQUESTS] = (
        auth.Rates(settings.requests_per_minute),
        health.Requests(),
    )
    async with database.operator() as scope:
        app[auth.COOKIE] = f"voice-agent-{(await schema.installation_id(scope)).hex[:12]}"
    for route in ROUTES:
        app.router.add_route(route.method, route.path, partial(answer, route))
    app.router.add_get(f"{PREFIX}/openapi.json", _description)
    pages.add_to(app)
    app.on_response_prepare.append(_add_headers)
    return app


@contextlib.asynccontextmanager
async def serving(database: Database, settings: Settings, port: int) -> AsyncIterator[int]:
    """Yields the port that it listens on."""
    # No access log, since paths and queries hold numbers and search words.
    runner = web.AppRunner(await application(database, settings), access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.console_host, port).start()
        except OSError as error:
            raise UnavailableError(
                f"The console cannot listen on {settings.console_host}:{port}: {error.strerror}.",
                "Change VOICE_AGENT_CONSOLE_HOST or VOICE_AGENT_CONSOLE_PORT.",
            ) from None
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()


@contextlib.asynccontextmanager
async def as_a_service(database: Database, settings: Settings) -> AsyncIterator[asyncio.Event]:
    """Yields an event that SIGTERM and SIGINT set."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    wanted = _own_port(settings) if settings.console_port is None else settings.console_port
    async with serving(database, settings, wanted) as port:
        processes.announce(settings.home, addresses.CONSOLE, port=port)
        upkeep = [
            asyncio.create_task(keep_copying(database, settings.home.erasures)),
            asyncio.create_task(keep_recovering(database, settings.home.spool, settings.lost_seconds)),
        ]
        try:
            yield stop
        finally:
            for task in upkeep:
                task.cancel()


def _own_port(settings: Settings) -> int:
    """Open tabs and bookmarks lead to the last one, so it changes only if something else has taken that."""
    kept = settings.home.run / "console.port"
    last = kept.read_text() if kept.exists() else ""
    port = loopback.free_port(int(last) if last.isdecimal() else _USUAL_PORT)
    kept.write_text(str(port))
    return port


@web.middleware
async def _guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
    began = time.monotonic()
    try:
        # A probe knows only the address, and learns nothing.
        if request.path not in health.PROBES:
            auth.check_host(request)
        response = await handler(request)
    except Exception as error:
        response = problems.response(error)
    if account_id := request.get(ACCOUNT):
        route = request.match_info.route.resource
        took = time.monotonic() - began
        request.app[health.REQUESTS].count(
            account_id, request.method, route.canonical if route else "", response.status, took
        )
    return response


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in (_HEADERS | {"Content-Security-Policy": _NO_CONTENT}).items():
        response.headers.setdefault(name, value)


async def _description(request: web.Request) -> web.Response:
    return web.json_response(text=_described())


@cache
def _described() -> str:
    return json.dumps(openapi.document(ROUTES))
