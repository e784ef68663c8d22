"""Listen, load the models that were asked for, and serve until told to stop."""

import asyncio
import logging
import os
import signal
from pathlib import Path

from aiohttp import web

from policy.errors import UnavailableError
from voice_agent.models.local.api.app import create_app
from voice_agent.models.local.loaded import LoadedModels

logger = logging.getLogger(__name__)


async def serve(port: int, cache: Path, token: str, preloads: list[tuple[str, str]]) -> None:
    models, ready, stopping = LoadedModels(cache), asyncio.Event(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    # Cancelling a handler when its client leaves is what stops a model in mid-reply.
    runner = web.AppRunner(
        create_app(models, token, ready), access_log=None, handler_cancellation=True, shutdown_timeout=0.25
    )
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise UnavailableError(f"Cannot listen on port {port}: {reason}.", "Choose another port.") from error
    logger.info("Listening on http://127.0.0.1:%d/v1", runner.addresses[0][1])

    stopped = asyncio.ensure_future(stopping.wait())
    loading = asyncio.gather(*(models.load(stage, name) for stage, name in preloads))
    try:
        await asyncio.wait((stopped, loading), return_when=asyncio.FIRST_COMPLETED)
        if loading.done():
            loading.result()
            ready.set()
            await stopped
    finally:
        await runner.cleanup()
        await models.close()
