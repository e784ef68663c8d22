import asyncio

import pytest
from aiohttp import web

from benchmarks.rooms.models import Models


@pytest.mark.parametrize("path", ["audio/transcriptions", "chat/completions", "audio/speech"])
async def test_a_request_that_is_given_up_halfway_is_no_error(path, caplog):
    begun = asyncio.Future()

    @web.middleware
    async def watched(request, handler):
        begun.set_result(None)
        try:
            return await handler(request)
        finally:
            ended.set()

    ended = asyncio.Event()
    app = Models().app()
    app.middlewares.insert(0, watched)
    runner = web.AppRunner(app)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        _, writer = await asyncio.open_connection(*runner.addresses[0])
        writer.write(
            f"POST /ours/v1/{path} HTTP/1.1\r\nHost: models\r\nContent-Length: 100\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n\r\nhalf".encode()
        )
        await begun
        writer.close()
        await ended.wait()
    finally:
        await runner.cleanup()
    assert [record.message for record in caplog.records if record.name == "aiohttp.server"] == []
