"""Rings a list of people in turn, one step to a job.

All that a step needs is in Postgres, and each try is placed under a key of its own. So a job that runs twice, or is
cut off anywhere, rings nobody twice.
"""

from collections import Counter
from datetime import timedelta
from uuid import UUID

from knowledge import agents, call_lists, calls, costs, jobs, lines, notices
from knowledge.call_lists import CallList, Entry, EntryState, ListState
from knowledge.database import Database, DatabaseAwayError, Scope
from knowledge.fleet import lifecycle
from knowledge.journal.wrap_up import NO_WORKER
from knowledge.sessions import EndReason
from policy import call_lists as rules
from policy.call_rules import Limits
from policy.errors import InvalidInputError, NotFoundError, RefusedError, VoiceAgentError
from policy.tools import Offered, authorise
from telephony import outbound
from telephony.call_lists import NAME, local_now
from voice_agent.conversation.sip_api import sip_api
from voice_agent.runtime.settings import Settings
from voice_agent.tools.builtin.call_lists import START
from voice_agent.tools.catalog import inputs_of

_NOTICE = "call_list"
# After a restart, the runner may be up before LiveKit is.
_AFTER_A_FAULT = timedelta(seconds=30)
# Each call that no worker takes is a notice to the owner.
_WITHOUT_A_WORKER = timedelta(minutes=5)
_RETRIES_LEFT = "Those who are left are to be tried again later."
_LINE_FAILED = "The line could not dial. Run `voice-agent line check`."


async def queue_due(database: Database) -> None:
    async with database.operator() as scope:
        for account_id in {account_id for account_id, _ in await call_lists.due(scope)}:
            job = jobs.Job(kind=jobs.Kind.CALL_LISTS, account_id=account_id)
            await jobs.enqueue(scope, job, unless_waiting=f"call lists {account_id}")


async def advance(database: Database, settings: Settings, job: jobs.Job) -> None:
    async with database.account(job.account_id) as scope:
        due = await call_lists.due(scope, job.account_id)
    for account_id, list_id in due:
        try:
            await _step(database, settings, account_id, list_id)
        except NotFoundError:
            continue  # it was removed meanwhile


async def _step(database: Database, settings: Settings, account_id: UUID, list_id: UUID) -> None:
    async with database.account(account_id) as scope:
        found = await call_lists.find(scope, list_id)
    revoked = await _why_revoked(database, account_id, found)
    async with database.account(account_id) as scope:
        if not await _settle(scope, await call_lists.locked(scope, list_id), settings.call_limits):
            return
        found = await call_lists.find(scope, list_id)
        if found.state is not ListState.RUNNING:
            return
        if not (entry := await _next(scope, found, settings.call_limits, revoked)):
            return
        agent = await agents.find(scope, found.agent_id)
        await call_lists.set_state(scope, list_id, ListState.RUNNING)
        await call_lists.change_entry(
            scope, entry, state=EntryState.RINGING, session_id=None, not_before=None
        )
    try:
        async with sip_api(database, settings) as sip_client:
            call = await outbound.place(
                sip_client, database, agent, _request(found, entry), settings.call_limits
            )
    except DatabaseAwayError:
        raise
    except VoiceAgentError as error:
        # A refusal may name the person. The next step meets it again, and notes it beside them.
        reason = (
            "The call was refused." if isinstance(error, RefusedError | InvalidInputError) else str(error)
        )
        async with database.account(account_id) as scope:
            found = await call_lists.locked(scope, list_id)
            # If another job has placed it meanwhile, the next step finds that call by its key.
            if not await calls.with_key(scope, _key(entry)):
                await _wait(scope, found, reason, _AFTER_A_FAULT)
                await call_lists.change_entry(scope, entry)
        return
    async with database.account(account_id) as scope:
        await call_lists.note_call(scope, entry, call.session_id)


async def _settle(scope: Scope, found: CallList, limits: Limits) -> bool:
    """Notes what came of the try in hand. False if the list cannot go on yet."""
    ringing = (one for one in await call_lists.entries(scope, found.id) if one.state is EntryState.RINGING)
    if not (entry := next(ringing, None)):
        return not found.waits_until or found.waits_until <= await local_now(scope)
    keyed = await calls.with_key(scope, _key(entry))
    if not (session_id := entry.session_id or keyed):
        # A runner stopped before it placed the call.
        await call_lists.change_entry(scope, entry, state=EntryState.WAITING)
        return True
    call = await calls.get(scope, session_id)
    if call.end_reason is None:
        await call_lists.note_call(scope, entry, session_id)
        return False
    if call.end_reason is EndReason.NO_WORKER and not keyed:
        await call_lists.change_entry(scope, entry, state=EntryState.WAITING, session_id=None)
        await _wait(scope, found, NO_WORKER, _WITHOUT_A_WORKER)
        return False
    line_failed = call.end_reason is EndReason.TRUNK_FAILURE
    again = (call.status in rules.RETRIED or line_failed) and entry.tries + 1 < found.most_tries
    later = await local_now(scope) + timedelta(minutes=found.retry_minutes)
    await call_lists.change_entry(
        scope,
        entry,
        state=EntryState.WAITING if again else EntryState.DONE,
        tries=entry.tries + 1,
        not_before=rules.outside_quiet_hours(later, limits) if again else None,
        session_id=session_id,
        outcome=call.status,
        problem=call.problem,
    )
    if line_failed and found.state is ListState.RUNNING:
        # It would fail for everyone else too, and use up the day's dials.
        await _pause(scope, found, _LINE_FAILED)
    return True


async def _next(scope: Scope, found: CallList, limits: Limits, revoked: str | None) -> Entry | None:
    """Whom to ring now. If nobody, the list is done, paused or waits."""
    now = await local_now(scope)
    left = [one for one in await call_lists.entries(scope, found.id) if one.state is EntryState.WAITING]
    if not left:
        await _finish(scope, found)
        return None
    try:
        line = await lines.find(scope, found.line)
        await lifecycle.refuse_new(scope, line.agent_id, spoken=True)
        await costs.refuse_past_cap(scope)
        outbound.check_fields(line, found.brief, found.consent)
    except (NotFoundError, RefusedError) as error:
        revoked = str(error)
    if revoked:
        await _pause(scope, found, revoked)
        return None
    if not (ready := [one for one in left if not one.not_before or one.not_before <= now]):
        soonest = min(one.not_before for one in left if one.not_before)
        await call_lists.set_state(scope, found.id, ListState.RUNNING, _RETRIES_LEFT, soonest)
        return None
    # Everyone is rung once before anyone is rung again.
    entry = min(ready, key=lambda one: (one.tries, one.position))
    try:
        await outbound.check_route(scope, line, await outbound.number_of(scope, line, entry.number))
    except (InvalidInputError, RefusedError) as error:
        refused = {"outcome": "refused", "problem": str(error), "not_before": None}
        await call_lists.change_entry(scope, entry, state=EntryState.DONE, **refused)
        return None
    limits = limits._replace(calls_at_once=line.options.max_calls)
    load = await calls.load_on(scope, line, entry.number, limits)
    if load.dials_to_number >= limits.dials_a_number:
        await call_lists.change_entry(scope, entry, not_before=rules.tomorrow(now, limits))
        return None
    if wait := rules.why_wait(now, load, limits):
        await call_lists.set_state(scope, found.id, ListState.RUNNING, *wait)
        return None
    return entry


def _request(found: CallList, entry: Entry) -> outbound.Request:
    brief, values = found.brief, ({NAME: entry.name} if entry.name else {}) | entry.variables
    # The prompt names a contact anyway.
    if entry.named_by_file:
        # As a variable, so that the name is quoted in the prompt and is not stored with the call.
        brief = brief.model_copy(update={"facts": (*brief.facts, f"You are ringing {{{{{NAME}}}}}.")})
    return outbound.Request(entry.number, brief, found.line, found.consent, _key(entry), values)


def _key(entry: Entry) -> str:
    return f"list {entry.id} {entry.tries}"


async def _why_revoked(database: Database, account_id: UUID, found: CallList) -> str | None:
    if not (channel := found.granted_on):
        return None
    inputs = await inputs_of(database, account_id, found.agent_id, channel)
    decision = authorise(channel, inputs.tools, inputs.grants)[START]
    return (
        None
        if isinstance(decision, Offered)
        else f"An agent started it, and {START} is now {decision.reason}."
    )


async def _wait(scope: Scope, found: CallList, reason: str, how_long: timedelta) -> None:
    if found.state is ListState.RUNNING:
        await call_lists.set_state(scope, found.id, found.state, reason, await local_now(scope) + how_long)


async def _pause(scope: Scope, found: CallList, reason: str) -> None:
    await call_lists.set_state(scope, found.id, ListState.PAUSED, reason)
    resume = f"Resume it with `voice-agent call-list resume {str(found.id)[:8]}`."
    text = f"A list of calls has paused. {reason} {resume}"
    await notices.post(scope, _NOTICE, f"{found.id} {await local_now(scope)}", text)


async def _finish(scope: Scope, found: CallList) -> None:
    await call_lists.set_state(scope, found.id, ListState.DONE)
    outcomes = Counter(one.outcome or "" for one in await call_lists.entries(scope, found.id))
    counts = ", ".join(f"{count} {outcome.replace('_', ' ')}" for outcome, count in outcomes.most_common())
    text = f"A list of calls is done: {counts}. See `voice-agent call-list show {str(found.id)[:8]}`."
    await notices.post(scope, _NOTICE, str(found.id), text)
