"""Servers whose result does not end, and one that speaks only the older transport."""

import asyncio
import contextlib
import json
import sys
import zlib
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.rig import endless_mcp
from tests.rig.mcp_http import served
from tests.rig.tools import called
from voice_agent.tools.mcp.connection import Connection


@contextlib.asynccontextmanager
async def endless(way):
    """Yields how it is reached."""
    streams = []

    async def stream(request, kind, headers=None):
        response = web.StreamResponse(headers={"Content-Type": kind, **(headers or {})})
        await response.prepare(request)
        return response

    async def listen(request):
        if way != "sse":
            return web.Response(status=405)
        streams.append(await stream(request, "text/event-stream"))
        await streams[-1].write(b"event: endpoint\ndata: /mcp\n\n")
        return await asyncio.Future()

    async def post(request):
        message = await request.json()
        if "id" not in message:
            return web.Response(status=202)
        as_events, packer = way in ("sse", "events"), zlib.compressobj(1, wbits=31)
        kind = "text/event-stream" if as_events else "application/json"
        packed = {"Content-Encoding": "gzip"} if way == "gzip" else None
        response = streams[-1] if way == "sse" else await stream(request, kind, packed)
        with contextlib.suppress(ConnectionError):
            for part in (b"data: " * as_events, *endless_mcp.answer(message), b"\n\n"):
                await response.write(packer.compress(part) if packed else part)
            if packed:
                await response.write(packer.flush())
        return web.Response(status=202) if way == "sse" else response

    if way == "stdio":
        yield {"transport": "stdio", "command": (sys.executable, str(Path(endless_mcp.__file__)))}
        return
    app = web.Application()
    app.add_routes([web.get("/mcp", listen), web.post("/mcp", post)])
    async with TestServer(app, host="127.0.0.1") as server:
        yield {"transport": "sse" if way == "sse" else "http", "url": str(server.make_url("/mcp"))}


@pytest.mark.parametrize("way", ["stdio", "json", "gzip", "events", "sse"])
async def test_a_result_without_end_is_broken_off_and_the_server_can_be_used_again(tools, way):
    async with endless(way) as reached:
        await tools.upkeep.test(await tools.upkeep.add("desk", Connection(**reached)))
        await tools.allow("desk/*", approval=False)
        async with tools.gate() as gate:
            flooded = await called(gate, "desk__say", megabytes=endless_mcp.ENDLESS)
            large = await called(gate, "desk__say", megabytes=2)

    assert "more than 16 MiB" in json.dumps(flooded.result)[:1000]
    assert large.status == "ok"


async def test_a_url_that_speaks_only_sse_is_reached_as_http_too(tools, desk):
    async with served(desk, sse=True) as url:
        report = await tools.upkeep.test(
            await tools.upkeep.add("desk", Connection(transport="http", url=url))
        )
        await tools.allow("desk/*", approval=False)
        async with tools.gate() as gate:
            assert (await called(gate, "desk__echo", text="hi")).result == "echo: hi"

    assert report.status == "ok"


async def test_a_url_that_speaks_neither_is_reported_by_its_first_answer(tools):
    async with endless("json") as reached:
        report = await tools.add("desk", f"{reached['url']}/nothing")

    assert "answered 404, over http" in report.problem
