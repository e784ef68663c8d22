"""The console's built files. They hold no data, so they need no sign-in."""

from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web

from policy.errors import UnavailableError
from voice_agent.runtime.settings import Settings
from voice_agent.web.routing import SETTINGS

FOLDER = Path(__file__).with_name("static")


def add_to(app: web.Application) -> None:
    app.router.add_get(r"/assets/{name:\w[\w.-]*}", _asset)
    # The console has its own routes.
    app.router.add_get("/{path:(?!api(?:/|$)|assets/|healthz$|readyz$|metrics$).*}", _index)


async def _asset(request: web.Request) -> web.FileResponse:
    # A file's name holds the hash of its content.
    forever = {"Cache-Control": "public, max-age=31536000, immutable"}
    return web.FileResponse(FOLDER / "assets" / request.match_info["name"], headers=forever)


async def _index(request: web.Request) -> web.FileResponse:
    if not (index := FOLDER / "index.html").exists():
        raise UnavailableError("The console is not built.", "Run `make setup`.")
    return web.FileResponse(index, headers={"Content-Security-Policy": _allowed(request.app[SETTINGS])})


def _allowed(settings: Settings) -> str:
    """Nothing but our own files, and LiveKit."""
    livekit = urlsplit(settings.livekit_public_url or settings.livekit_url or "ws://127.0.0.1:*")
    rooms = f"{livekit.scheme}://{livekit.netloc} {livekit.scheme.replace('ws', 'http')}://{livekit.netloc}"
    return (
        f"default-src 'self'; connect-src 'self' {rooms}; img-src 'self' data:; media-src 'self' blob:; "
        "worker-src 'self' blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
