"""Taking a call, or making one that was asked for: its row, its refusals, and the dropping of its leg.

A call ends in this order: `LiveCall.run` returns, the caller is put out of the room, the conversation takes in their
last words and waits for running tools, and then the record is closed and the room deleted.

The name of a caller's room holds their number, so it is never logged.
"""

import asyncio
import logging
from datetime import UTC, datetime
from functools import partial

import asyncpg
from livekit import api, rtc
from livekit.agents import AutoSubscribe, JobContext
from livekit.agents.utils.http_context import http_session

from knowledge import call_backs, call_variables, calls, contacts, lines, remembered, sessions
from knowledge.calls import Call, Direction
from knowledge.database import Database
from knowledge.journal.call_entries import Progress
from knowledge.journal.recorder import Recorder
from knowledge.lines import Line
from knowledge.sessions import EndReason, Session
from policy.channels import Channel
from policy.errors import RefusedError, VoiceAgentError
from telephony import dialling, inbound
from telephony.leg import Leg, NotAnswered
from telephony.livekit_client import LiveKitClient
from voice_agent.conversation import invitation
from voice_agent.conversation.inbox_tools import OwnersInbox
from voice_agent.conversation.join import Joined, OnThePhone, join, open_recorder
from voice_agent.conversation.sip_api import sip_api_on
from voice_agent.conversation.variables import Variables
from voice_agent.models.selection import uses_trial_model
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings
from voice_agent.worker import admission, apology, room_status
from voice_agent.worker.attempt import Ending, attempt
from voice_agent.worker.phone.booking.tools import booking_tools
from voice_agent.worker.phone.call_back import CallBack
from voice_agent.worker.phone.call_tools import CallTools
from voice_agent.worker.phone.live_call import CallParts, LiveCall
from voice_agent.worker.phone.owner_call import read_messages_tool
from voice_agent.worker.phone.owner_pin import OwnerPin
from voice_agent.worker.phone.pin import PinCheck

logger = logging.getLogger(__name__)

_ARRIVAL_SECONDS = 10
_TRIAL_MODEL = (
    "The local trial model invents facts, and serves a real line only if you say so. "
    "Choose another chat model, or allow the trial model with `voice-agent line set --trial-model`."
)


async def admit_inbound(ctx: JobContext, database: Database, settings: Settings, stop: asyncio.Event) -> None:
    """The dispatch names a line. The caller's number proves nothing, and only picks whose PIN may be tried."""
    if await admission.has_agent(ctx.api, ctx.job.room.name):
        return
    await ctx.connect(auto_subscribe=AutoSubscribe.AUDIO_ONLY)
    try:
        arriving = ctx.wait_for_participant(kind=rtc.ParticipantKind.PARTICIPANT_KIND_SIP)
        caller = await asyncio.wait_for(arriving, _ARRIVAL_SECONDS)
        ringing = inbound.Ringing(ctx.job.metadata, ctx.job.room.name, caller.identity, caller.attributes)
        session = await inbound.begin(database, ringing, settings.call_limits)
    except VoiceAgentError as error:
        logger.warning("A call gets no session: %s", error)
        await room_status.tell(ctx.room, str(error))
        await apology.play(ctx.room)
    except (TimeoutError, RuntimeError, asyncpg.UniqueViolationError):
        logger.warning("A call's room has no caller, or has had its session")
        # A dispatch can be sent twice, and the call then belongs to the job that came first.
        async with database.operator() as scope:
            if await sessions.is_live_in(scope, ctx.job.room.name):
                return
    else:
        if session:
            await run_session(ctx, database, settings, stop, session)
            return
    await _drop_leg(ctx)


async def run_session(
    ctx: JobContext, database: Database, settings: Settings, stop: asyncio.Event, session: Session
) -> None:
    recorder = open_recorder(database, session, settings)
    reason, problem = EndReason.ERROR, None
    try:
        reason, problem = await attempt(
            ctx, session, partial(_run_call, ctx, database, recorder, settings, stop)
        )
    finally:
        try:
            if problem:
                recorder.record(Progress(problem=problem))
                await room_status.tell(ctx.room, problem)
                if session.participant in ctx.room.remote_participants:
                    await apology.play(ctx.room)
            if ctx.room.isconnected():
                await room_status.best_effort(
                    ctx.room.local_participant.set_attributes({invitation.ENDED: reason})
                )
        finally:
            await asyncio.gather(recorder.close(reason), _drop_leg(ctx))
            logger.info("Session %s ended: %s", session.id, reason)


async def _run_call(
    ctx: JobContext, database: Database, recorder: Recorder, settings: Settings, stop: asyncio.Event
) -> Ending:
    session = recorder.session
    async with database.account(session.account_id) as scope:
        call = await calls.get(scope, session.id)
        line = _staged_line(session, call) or await lines.find(scope, call.line_number)
        known = await contacts.all_with_number(scope, call.number)
        variables = Variables(line.options.variables.defaults, await call_variables.of(scope, session.id))
        # A test is no real caller, and must not use up their tries.
        returns = call.direction is Direction.INBOUND and not session.is_test
        caller = await remembered.at_number(scope, line.id, call.number) if returns else None
        speaker = await call_backs.speaker(scope, session.id) if call.brief else None
    server = addresses.running_livekit(settings)
    livekit = LiveKitClient(server.url, server.key, server.secret, http_session())
    leg = Leg(livekit, ctx.room, session.participant, line)
    until_answered = partial(_until_answered, livekit, database, recorder, settings, leg, call)
    if speaker:
        return await CallBack(database, settings, recorder, ctx.room, leg, speaker).run(
            until_answered, stop
        ), None
    # The policy is resolved over the tools, and the call that they act on is built from the policy.
    under_way = asyncio.Future[LiveCall]()
    tools = CallTools(line, call, recorder, settings.transfer_seconds, under_way).tools()
    tools.append(read_messages_tool(lambda: under_way.result().owner))
    tools.append(OwnersInbox(database, session, set()).update_tool())
    tools += booking_tools(line, call, lambda: joined, under_way)
    owner_pin = OwnerPin(database, session, call, settings)
    on_the_phone = OnThePhone(line, call, owner_pin.still_holds, variables)
    joining = partial(join, database, recorder, settings, tools)
    joined = await joining(on_the_phone)
    if uses_trial_model(joined.selection) and not (line.options.is_local or line.options.trial_model):
        raise RefusedError(_TRIAL_MODEL)

    async def rejoin(channel: Channel) -> Joined:
        whose = call
        if channel is Channel.PHONE_VERIFIED and isinstance(holder := pin.holder, contacts.Contact):
            whose = call.model_copy(update={"contact": holder.name, "contact_id": holder.id})
            if holder.id != call.contact_id:
                async with database.account(session.account_id) as scope:
                    await contacts.settle_call(scope, session.id, holder)
        verified = await joining(on_the_phone._replace(call=whose), channel)
        recorder.session = recorder.session.model_copy(update={"channel": channel})
        return verified

    remembers = line.options.returning.enabled and call.direction is Direction.INBOUND
    pin = PinCheck(database, recorder, known, settings, owner_pin, caller, line_remembers=remembers)
    under_way.set_result(
        live := LiveCall(line, call, joined, CallParts(database, leg, pin, until_answered, rejoin))
    )
    conversation = live.conversation
    try:
        # This answers a call in: the caller's phone rings until the agent has a track.
        await conversation.start(ctx.room, joined.greeting)
        reason = await live.run(ctx.room, stop)
        if not live.turns.state.problem:
            # Not after the record is closed: that can take as long as a tool, and the line must not wait.
            conversation.pause()
            await room_status.best_effort(
                ctx.room.local_participant.set_attributes({invitation.ENDED: reason})
            )
            await room_status.best_effort(
                ctx.api.room.remove_participant(
                    api.RoomParticipantIdentity(room=ctx.room.name, identity=session.participant)
                )
            )
        return reason, live.turns.state.problem
    finally:
        await conversation.aclose()


def _staged_line(session: Session, call: Call) -> Line | None:
    if session.staging is None or session.staging.line is None:
        return None
    return Line(
        id=call.line_id,
        account_id=session.account_id,
        agent_id=session.agent_id,
        number=call.line_number,
        options=session.staging.line,
        credentials=b"",
    )


async def _until_answered(
    livekit: LiveKitClient,
    database: Database,
    recorder: Recorder,
    settings: Settings,
    leg: Leg,
    call: Call,
) -> NotAnswered | None:
    if call.direction is Direction.INBOUND:
        return await leg.until_active(settings.ring_seconds)
    if recorder.session.is_test:
        # Whoever the test plays is in the room already, so nothing is dialled on any line.
        recorder.record(Progress(dialled_at=datetime.now(UTC)))
        return await leg.until_active(settings.ring_seconds)
    assert call.number
    sip_client = await sip_api_on(livekit, database, settings)

    def dialled() -> None:
        recorder.record(Progress(dialled_at=datetime.now(UTC)))

    return await dialling.dial(sip_client, database, leg, call.number, settings.ring_seconds, dialled)


async def _drop_leg(ctx: JobContext) -> None:
    await room_status.best_effort(ctx.api.room.delete_room(api.DeleteRoomRequest(room=ctx.job.room.name)))
