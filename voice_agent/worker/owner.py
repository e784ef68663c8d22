"""The job for an owner's room: hold the conversation, and close its record."""

import asyncio
import logging
from collections.abc import Awaitable
from functools import partial

from livekit import api
from livekit.agents import AutoSubscribe, JobContext

from knowledge.database import Database
from knowledge.journal.entries import Failure, Turn
from knowledge.journal.recorder import Recorder
from knowledge.sessions import EndReason, Session
from policy.errors import VoiceAgentError
from voice_agent.conversation import invitation
from voice_agent.conversation.join import Joined, join, open_recorder
from voice_agent.conversation.owners_phone import OwnersPhone
from voice_agent.conversation.speech_input import Listener
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.runtime.settings import Settings
from voice_agent.worker import admission, announcements, apology, room_status
from voice_agent.worker.attempt import Ending, attempt
from voice_agent.worker.presence import Presence

logger = logging.getLogger(__name__)


async def run_session(
    ctx: JobContext, database: Database, settings: Settings, stop: asyncio.Event, session: Session
) -> None:
    recorder = open_recorder(database, session, settings)
    reason, problem = EndReason.ERROR, None
    phone = OwnersPhone(database, settings, session)
    # While the room connects.
    joining = asyncio.create_task(_join(database, recorder, settings, phone))
    try:
        reason, problem = await attempt(ctx, session, partial(_converse, ctx, database, phone, joining, stop))
    finally:
        try:
            # If the room did not connect, nothing has waited for it.
            await asyncio.gather(joining, return_exceptions=True)
            if problem:
                recorder.record(Failure(stage="session", message=problem))
                await room_status.tell(ctx.room, problem)
                if session.participant in ctx.room.remote_participants and await apology.play(ctx.room):
                    recorder.record(Turn(role="agent", text=apology.TEXT))
        finally:
            await recorder.close(reason)
            logger.info("Session %s ended: %s", session.id, reason)
    if ctx.room.isconnected():
        await room_status.best_effort(ctx.room.local_participant.set_attributes({invitation.ENDED: reason}))
    await room_status.best_effort(ctx.api.room.delete_room(api.DeleteRoomRequest(room=session.room)))


async def _join(
    database: Database, recorder: Recorder, settings: Settings, phone: OwnersPhone
) -> tuple[Joined, VoiceConversation]:
    joined = await join(database, recorder, settings, await phone.tools())
    return joined, VoiceConversation(joined, Listener())


async def _converse(
    ctx: JobContext,
    database: Database,
    phone: OwnersPhone,
    joining: Awaitable[tuple[Joined, VoiceConversation]],
    stop: asyncio.Event,
) -> Ending:
    joined, conversation = await joining
    opening = f"{joined.greeting} {phone.news}".strip()
    presence = Presence(ctx.room, joined, conversation, opening)
    tasks = Tasks(conversation.turns, essential=False)
    tasks.start(admission.remove_strangers(ctx.api, ctx.room, joined.recorder.session.participant))
    tasks.start(announcements.announce(database, joined, conversation, phone.placed))
    try:
        await conversation.start(ctx.room, opening)
        return await presence.run(stop), conversation.turns.state.problem
    finally:
        tasks.cancel()
        await conversation.aclose()


async def turn_away(ctx: JobContext, error: VoiceAgentError) -> None:
    """End this job alone, and never the room."""
    if await admission.has_agent(ctx.api, ctx.job.room.name):
        return
    await ctx.connect(auto_subscribe=AutoSubscribe.SUBSCRIBE_NONE)
    await room_status.best_effort(ctx.wait_for_participant())
    await room_status.tell(ctx.room, str(error))
    await asyncio.sleep(1)
