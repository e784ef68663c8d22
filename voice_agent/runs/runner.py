"""The runner: it works off the queue, and looks after sessions that nobody else does."""

import asyncio
import contextlib
import logging
import signal
from functools import partial

from knowledge import jobs
from knowledge.database import Database, DatabaseAwayError
from knowledge.erasures.log import keep_copying
from knowledge.journal.recovery import keep_recovering
from voice_agent.runs import after_call, waiting
from voice_agent.runs.embedding import embed_memories
from voice_agent.runtime import processes
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 2


async def run(database: Database, settings: Settings) -> None:
    """Until SIGTERM or SIGINT, after which the jobs in hand are finished."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    handlers = {
        jobs.Kind.EMBED_MEMORIES: partial(embed_memories, database, settings),
        jobs.Kind.AFTER_CALL: partial(after_call.follow_up, database, settings),
        jobs.Kind.CALL_WEBHOOK: partial(after_call.send_webhook, database, settings),
    }
    watching = [
        asyncio.create_task(keep_recovering(database, settings.home.spool, settings.lost_seconds)),
        asyncio.create_task(keep_copying(database, settings.home.erasures)),
        asyncio.create_task(after_call.keep_trunks(database, settings)),
        asyncio.create_task(waiting.keep_watching(database, settings)),
    ]
    processes.announce(settings.home, "runner")
    logger.info("The runner is working")
    try:
        while not stop.is_set():
            try:
                await jobs.work(database.url, handlers, stop)
            except DatabaseAwayError as error:
                logger.warning("%s", error.cause)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), _RETRY_SECONDS)
    finally:
        for task in watching:
            task.cancel()
