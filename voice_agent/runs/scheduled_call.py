"""A scheduled call at its time: to say words that were approved, or to tell the owner the result of a task."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from uuid import UUID

from knowledge import agents, calls, owner_phone, schedules
from knowledge.calls import Brief, Call, Planned
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal.recorder import Recorder
from knowledge.journal.run_entries import Written
from knowledge.runs import Run
from knowledge.sessions import EndReason
from policy import call_rules, variables
from policy.consent import Mode
from policy.errors import RefusedError, UnavailableError, VoiceAgentError
from policy.tools import Offered, authorise
from telephony import outbound
from voice_agent.conversation.sip_api import sip_api
from voice_agent.runs.errors import Unheard
from voice_agent.runtime.settings import Settings
from voice_agent.tools.builtin.schedules import SCHEDULE_CALL
from voice_agent.tools.catalog import inputs_of
from voice_agent.tools.schedule_checks import refuse_report_without_pin

_LOOK_SECONDS = 0.5
# After a restart, the runner may be up before LiveKit is.
_AGAIN_SECONDS = 10
_UNHEARD = {
    "busy": "The number was busy.",
    "cancelled": "It was cancelled.",
    "declined": "It was declined.",
    "no_answer": "Nobody answered.",
    "voicemail": "Voicemail answered.",
}


async def report(
    database: Database, settings: Settings, run: Run, recorder: Recorder, task: Callable[[], Awaitable[str]]
) -> str:
    """Does the task, and returns its output once that has been heard. The worker reads it from the run."""
    began = datetime.now(UTC)
    output = await task()
    recorder.record(Written(text=output))
    try:
        await ring(database, settings, run, datetime.now(UTC) - began)
    except VoiceAgentError as error:
        raise Unheard(error, output) from None
    return output


async def ring(database: Database, settings: Settings, run: Run, worked: timedelta = timedelta()) -> str:
    """Returns once its words have been heard. Only a call that no telephone has rung for is tried again.

    The time that its task `worked` does not make it late.
    """
    for tries_left in reversed(range(settings.run_attempts)):
        try:
            session_id = await _dial(database, settings, run, worked)
        except UnavailableError:
            if not tries_left:
                raise
            await asyncio.sleep(_AGAIN_SECONDS)
            continue
        call = await _until_heard_or_over(database, run, session_id)
        if call.wording_heard:
            return f"The call to {call.party} was answered, and its words were heard."
        if call.end_reason is not EndReason.NO_WORKER:
            break
    raise UnavailableError(
        _UNHEARD.get(call.status) or call.problem or "Nobody is known to have heard it to the end."
    )


async def _dial(database: Database, settings: Settings, run: Run, worked: timedelta) -> UUID:
    assert run.call
    assert run.due_at
    key = f"run {run.id}"
    async with database.account(run.account_id) as scope:
        # An attempt whose runner died may have got this far.
        if earlier := await calls.with_key(scope, key):
            return earlier
        agent = await agents.find(scope, run.agent_id)
        if run.schedule_id is None and not run.call.task and variables.named_in(run.brief):
            raise RefusedError("Its schedule was removed, and its variables with it.")
        planned = (await schedules.get(scope, run.schedule_id)).call if run.schedule_id else None
        is_own = await owner_phone.is_own(scope, run.call.number)
        if run.call.task and is_own:
            await refuse_report_without_pin(scope)
    if run.call.task and not is_own:
        raise RefusedError(
            "That number is no longer yours.", "Change it with `voice-agent schedule edit --call me`."
        )
    if datetime.now(UTC) - worked - run.due_at > timedelta(seconds=settings.late_dial_seconds):
        raise RefusedError(call_rules.too_late(settings.late_dial_seconds))
    await _refuse_if_revoked(database, run.account_id, run.call)
    brief = Brief(objective="Pass on the owner's message.", wording=run.brief)
    request = outbound.Request(
        run.call.number, brief, run.call.line, key=key, variables=planned.variables if planned else {}
    )
    if run.call.task:
        # A record of the call would be a second copy of callers' words, which the line's webhook would get.
        brief = Brief(objective="Tell the owner the result of a scheduled task.", report_of=run.id)
        request = request._replace(brief=brief, consent=Mode.OFF)
    limits = settings.call_limits.without_quiet_hours() if is_own else settings.call_limits
    await outbound.refuse_early(database, agent, request, limits)
    async with sip_api(database, settings) as sip_client:
        return (await outbound.place(sip_client, database, agent, request, limits)).session_id


async def _refuse_if_revoked(database: Database, account_id: UUID, planned: Planned) -> None:
    for agent_id, channel in planned.grantees:
        inputs = await inputs_of(database, account_id, agent_id, channel)
        decision = authorise(channel, inputs.tools, inputs.grants)[SCHEDULE_CALL]
        if not isinstance(decision, Offered):
            raise RefusedError(f"An agent scheduled it, and {SCHEDULE_CALL} is now {decision.reason}.")


async def _until_heard_or_over(database: Database, run: Run, session_id: UUID) -> Call:
    while True:
        with contextlib.suppress(DatabaseAwayError):
            async with database.account(run.account_id) as scope:
                call = await calls.get(scope, session_id)
            if call.wording_heard or call.end_reason:
                return call
        await asyncio.sleep(_LOOK_SECONDS)
