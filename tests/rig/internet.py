"""An internet made of loopback: one address counts as public, and names resolve from a table."""

import contextlib
import socket

from aiohttp import web

from policy.public_addresses import objection
from voice_agent.runtime import public_urls

PUBLIC, PRIVATE = "127.0.0.1", "127.0.0.2"


class Internet:
    def __init__(self, monkeypatch):
        self.public = {PUBLIC}
        self.names = {"public.test": [PUBLIC], "private.test": [PRIVATE], "both.test": [PUBLIC, PRIVATE]}
        self.looked_up = []
        monkeypatch.setattr(public_urls, "resolve", self._resolve)
        monkeypatch.setattr(
            public_urls, "objection", lambda one: None if one in self.public else objection(one)
        )

    async def _resolve(self, host):
        self.looked_up.append(host)
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "Unknown")
        return self.names[host]


@contextlib.asynccontextmanager
async def listening(address, tls=None):
    """Yields its port and the requests that it got. It redirects to `?to=`, if there is one."""
    requests = []

    async def answer(request):
        requests.append(request)
        if to := request.query.get("to"):
            return web.Response(status=307, headers={"Location": to})
        return web.json_response({})

    runner = web.ServerRunner(web.Server(answer), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, address, 0, ssl_context=tls).start()
    try:
        yield runner.addresses[0][1], requests
    finally:
        await runner.cleanup()
