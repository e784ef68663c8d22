"""Runs a session's conversation, and turns whatever stops it into an end reason."""

import logging
from collections.abc import Awaitable, Callable

from livekit.agents import AutoSubscribe, JobContext

from knowledge.sessions import EndReason, Session
from policy.errors import RefusedError, VoiceAgentError
from voice_agent.runtime.logs import describe
from voice_agent.worker import admission

logger = logging.getLogger(__name__)

# Why it ended, and what went wrong, if anything did.
Ending = tuple[EndReason, str | None]


async def attempt(ctx: JobContext, session: Session, converse: Callable[[], Awaitable[Ending]]) -> Ending:
    logger.info("Session %s started", session.id)
    try:
        if not ctx.room.isconnected():
            await ctx.connect(auto_subscribe=AutoSubscribe.AUDIO_ONLY)
        admission.admit_only(ctx.room, session.participant)
        return await converse()
    except VoiceAgentError as error:
        return EndReason.REFUSED if isinstance(error, RefusedError) else EndReason.ERROR, str(error)
    except Exception as error:
        logger.exception("Session %s failed", session.id)
        return EndReason.ERROR, f"The agent failed ({describe(error)}). Its log has more."
