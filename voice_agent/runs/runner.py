"""The runner: it works off the queue, and looks after sessions and runs that nobody else does."""

import asyncio
import contextlib
import logging
import signal
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import NoReturn

from knowledge import jobs, runs
from knowledge.database import Database, DatabaseAwayError
from knowledge.erasures.log import keep_copying
from knowledge.journal.recovery import keep_recovering
from voice_agent.calendars import upkeep as calendar_upkeep
from voice_agent.fleet import host_pool
from voice_agent.ingestion.sources import refresh_due
from voice_agent.notifications import sending, urgent
from voice_agent.runs import after_call, call_lists, pricing, redispatch, scheduler
from voice_agent.runs.embeddings import embed_memories
from voice_agent.runs.executor import execute
from voice_agent.runs.learning.scheduler import start_due
from voice_agent.runs.line_notices import LineNotices
from voice_agent.runtime import processes, spare_memory
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

CONNECTIONS = 10
_RETRY_SECONDS = 2
# Chats and subagents have a lane of their own, so that no amount of background work keeps them waiting.
_AWAITED_RUNS = 200


async def run(database: Database, settings: Settings) -> None:
    """Until SIGTERM or SIGINT, after which the jobs in hand are finished."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    processes.announce(settings.home, "runner")
    logger.info("The runner is working")
    await work(database, settings, stop)


async def work(database: Database, settings: Settings, stop: asyncio.Event) -> None:
    upkeep = {
        jobs.Kind.EMBED_MEMORIES: partial(embed_memories, database, settings),
        jobs.Kind.AFTER_CALL: partial(after_call.follow_up, database, settings),
        jobs.Kind.CALL_WEBHOOK: partial(after_call.send_webhook, database, settings),
        jobs.Kind.CALL_LISTS: partial(call_lists.advance, database, settings),
    }
    in_hand, drained = 0, asyncio.Event()

    async def a_run(job: jobs.Job) -> None:
        nonlocal in_hand
        in_hand += 1
        try:
            await execute(database, settings, job)
        finally:
            in_hand -= 1

    async def drain() -> None:
        """A run in hand may yet delegate, and wait for the answer."""
        await stop.wait()
        while in_hand:
            await asyncio.sleep(0.1)
        drained.set()

    watching = [
        asyncio.create_task(keep_recovering(database, settings.home.spool, settings.lost_seconds)),
        asyncio.create_task(keep_copying(database, settings.home.erasures)),
        asyncio.create_task(_every(1, "Runs", partial(runs.sweep, database, settings.run_attempts))),
        asyncio.create_task(_every(1, "Schedules", partial(scheduler.fire_due, database, settings))),
        asyncio.create_task(_every(2, "Call lists", partial(call_lists.queue_due, database))),
        asyncio.create_task(_every(5, "Learning", partial(start_due, database, settings))),
        asyncio.create_task(_every(5, "Lines", partial(LineNotices().look, database))),
        asyncio.create_task(_every(5, "Calendars", partial(calendar_upkeep.look, database, settings))),
        asyncio.create_task(_every(10, "Documents", partial(refresh_due, database, settings))),
        asyncio.create_task(_every(5, "Costs", partial(pricing.price_stale, database, settings))),
        asyncio.create_task(_every(1, "Urgent items", partial(urgent.look, database))),
        asyncio.create_task(_every(20, "Digests", partial(sending.look, database))),
        asyncio.create_task(_every(3600, "Old deliveries", partial(sending.forget_old, database))),
        asyncio.create_task(_every(20, "Memory", spare_memory.give_back)),
        asyncio.create_task(host_pool.keep_hosting(database, settings)),
        asyncio.create_task(after_call.keep_trunks(database, settings)),
        asyncio.create_task(redispatch.keep_watching(database, settings)),
    ]
    try:
        await asyncio.gather(
            _lane(database, upkeep, stop),
            _lane(database, {jobs.Kind.RUN: a_run}, drained, _AWAITED_RUNS),
            drain(),
            _lane(
                database, {jobs.Kind.NOTIFY: sending.Sender(database, settings).handle}, stop, sending.AT_ONCE
            ),
            _lane(database, {jobs.Kind.BACKGROUND_RUN: a_run}, stop, settings.runner_runs),
        )
    finally:
        for task in watching:
            task.cancel()
        await asyncio.wait(watching, timeout=10)


async def _lane(
    database: Database,
    handlers: Mapping[jobs.Kind, jobs.Handler],
    stop: asyncio.Event,
    at_once: int | None = None,
) -> None:
    while not stop.is_set():
        try:
            await jobs.work(database.url, handlers, stop, at_once)
        except DatabaseAwayError as error:
            logger.warning("%s", error.cause)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), _RETRY_SECONDS)


async def _every(seconds: float, what: str, look: Callable[[], Awaitable[None]]) -> NoReturn:
    while True:
        try:
            await look()
        except DatabaseAwayError:
            logger.debug("%s must wait for Postgres", what)
        except Exception:
            logger.exception("%s could not be looked after", what)
        await asyncio.sleep(seconds)
