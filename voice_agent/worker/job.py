"""What livekit-agents calls in a job's own process."""

import asyncio
import logging

import uvloop
from livekit.agents import JobContext, JobProcess

from knowledge import sessions
from knowledge.database import Database
from policy.channels import PHONE_CHANNELS
from policy.errors import VoiceAgentError
from telephony.trunks import LINE_PREFIX
from voice_agent.conversation import hooks
from voice_agent.models import livekit_internals
from voice_agent.runtime import environment, logs, tracing
from voice_agent.runtime.settings import Settings
from voice_agent.tools import app_registry
from voice_agent.worker import owner
from voice_agent.worker.phone import entry as phone

logger = logging.getLogger(__name__)


def prepare(settings: Settings, process: JobProcess) -> None:
    """Runs before the process has a job, so its time is nobody's."""
    asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())
    environment.configure_livekit_library()
    livekit_internals.start_library_without_logs()
    # Before the guard, so that any log handler that the App adds is guarded too.
    app_registry.use(settings.app)
    app_registry.active()
    logs.guard_handlers()
    tracing.start()
    process.userdata["settings"] = settings


async def enter(ctx: JobContext) -> None:
    """Returns at once: a job that is told to stop gives its entrypoint little time, and `finish` much more."""
    stop = asyncio.Event()
    ctx.proc.userdata["running"] = stop, asyncio.create_task(_run(ctx, ctx.proc.userdata["settings"], stop))


async def finish(ctx: JobContext) -> None:
    stop, task = ctx.proc.userdata["running"]
    stop.set()
    await task
    await hooks.drain()
    await tracing.finish()


async def _run(ctx: JobContext, settings: Settings, stop: asyncio.Event) -> None:
    assert settings.database_url, "the worker passes it on"
    try:
        async with Database(settings.database_url.get_secret_value()) as database:
            await _route(ctx, database, settings, stop)
    except Exception:
        logger.exception("Job %s failed", ctx.job.id)
    finally:
        ctx.shutdown()


async def _route(ctx: JobContext, database: Database, settings: Settings, stop: asyncio.Event) -> None:
    """A dispatch carries a line's id or a ticket. For a ticket, its row says which kind of session this is."""
    if ctx.job.metadata.startswith(LINE_PREFIX):
        await phone.admit_inbound(ctx, database, settings, stop)
        return
    try:
        session = await sessions.claim(database, ctx.job.metadata, ctx.job.room.name)
    except VoiceAgentError as error:
        logger.warning("Job %s gets no session: %s", ctx.job.id, error)
        await owner.turn_away(ctx, error)
        return
    await (phone.run_session if session.channel in PHONE_CHANNELS else owner.run_session)(
        ctx, database, settings, stop, session
    )
