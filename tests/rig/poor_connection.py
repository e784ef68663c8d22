"""A poor connection between a browser and the console.

It is made in the server, because a browser whose requests are intercepted turns its cache off.
"""

import asyncio

from aiohttp import web

_DELAY_SECONDS = 0.2


class PoorConnection:
    def __init__(self, slow):
        self._slow, self._losses = slow, {}

    def lose_answers(self, ending, times):
        """The server does what a POST to such a path asks, and its answer breaks off. Returns their statuses."""
        self._losses[ending] = times, (lost := [])
        return lost

    @web.middleware
    async def middleware(self, request, handler):
        if not request.headers.get("User-Agent", "").startswith("Mozilla/"):
            return await handler(request)
        if self._slow and request.method == "GET":
            await asyncio.sleep(_DELAY_SECONDS)
        response = await handler(request)
        # A change is answered late and not read late: aiohttp drops the body of one whose page has closed.
        if self._slow and request.method != "GET":
            await asyncio.sleep(_DELAY_SECONDS)
        for ending, (times, lost) in self._losses.items():
            if request.method == "POST" and request.path.endswith(ending) and len(lost) < times:
                lost.append(response.status)
                return await _broken_off(request, response)
        return response


async def _broken_off(request, response):
    """After its first byte, since a browser would itself repeat a request that got no answer at all."""
    part = web.StreamResponse(status=response.status, headers=response.headers)
    part.content_length = len(response.body)
    await part.prepare(request)
    await part.write(response.body[:1])
    part.force_close()
    return part
