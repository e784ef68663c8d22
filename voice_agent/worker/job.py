"""What livekit-agents calls in a job's own process."""

import asyncio
import logging

from livekit.agents import JobContext, JobProcess, telemetry
from opentelemetry.trace import NoOpTracerProvider

from knowledge.database import Database
from voice_agent.runtime import logs
from voice_agent.runtime.settings import Settings, from_environment
from voice_agent.worker import owner

logger = logging.getLogger(__name__)


def prepare(process: JobProcess) -> None:
    """Runs before the process has a job, so its time is nobody's."""
    logs.guard_handlers()
    # Any tracer that a library installs would be handed the whole conversation.
    telemetry.set_tracer_provider(NoOpTracerProvider(), allow_pii=False)
    process.userdata["settings"] = from_environment()


async def enter(ctx: JobContext) -> None:
    """Returns at once: a job that is told to stop gives its entrypoint little time, and `finish` much more."""
    stop = asyncio.Event()
    ctx.proc.userdata["running"] = stop, asyncio.create_task(_run(ctx, ctx.proc.userdata["settings"], stop))


async def finish(ctx: JobContext) -> None:
    stop, task = ctx.proc.userdata["running"]
    stop.set()
    await task


async def _run(ctx: JobContext, settings: Settings, stop: asyncio.Event) -> None:
    assert settings.database_url, "the worker passes it on"
    try:
        async with Database(settings.database_url.get_secret_value()) as database:
            await owner.attend(ctx, database, settings, stop)
    except Exception:
        logger.exception("The job for room %s failed", ctx.job.room.name)
    finally:
        ctx.shutdown()
