"""What follows a call's end, however it ended. Any process may do this; each call gets it once."""

from uuid import UUID

from knowledge import call_backs, calls, costs, inbox, jobs, notices, notifications
from knowledge.database import Database, Scope
from knowledge.fleet import lifecycle
from knowledge.notifications import Event
from knowledge.sessions import EndReason
from policy import consent

NO_WORKER = (
    "No worker took the call: none runs, or all stayed full. Start `voice-agent dev` or `voice-agent worker`."
)
_TURNED_AWAY = (EndReason.REFUSED, EndReason.NO_WORKER)
_CUT_SHORT = (EndReason.ERROR, EndReason.LOST, EndReason.SHUTDOWN, EndReason.TIME_LIMIT)
# Whoever hangs up sooner has heard the greeting and little else.
_BRIEF_SECONDS = 15
# A greeting with the opening hours, and the question of consent, can take longer than that by themselves.
_OPENING_SECONDS = 45


async def settle_calls(database: Database) -> None:
    async with database.operator() as scope:
        await scope.run("calls.expire")
        never_taken = await scope.records("calls.never_taken")
        ended = await scope.records("calls.to_wrap_up")
    for account_id, session_id in never_taken:
        async with database.account(account_id) as scope:
            await calls.close_unconnected(scope, session_id, EndReason.NO_WORKER, NO_WORKER)
    for account_id, session_id in ended:
        await _wrap_up(database, account_id, session_id)
    async with database.operator() as scope:
        # An agent that is pausing or stopping waits for its last call, and a command may have outlived its own.
        await lifecycle.settle(scope)
        await scope.run("fleet.forget_requests")


async def _wrap_up(database: Database, account_id: UUID, session_id: UUID) -> None:
    async with database.account(account_id) as scope:
        if not await scope.value("calls.wrap_up", session_id):
            return
        call = await calls.get(scope, session_id)
        news = {}
        if call.messages:
            news["message"] = f"There is a message from {call.party}. See `voice-agent message list`."
        if call.unconfirmed_messages and call.is_reported:
            news["call_back"] = (
                f"There is a message from {call.party} that they did not confirm. See `voice-agent message list`."
            )
        elif call.message_begun and call.is_reported:
            news["call_back"] = (
                f"A message from {call.party} was begun and not confirmed. You may want to call back."
            )
        if call.is_reported and (shortfall := _shortfall(call)):
            news["unresolved_call"] = f"{shortfall} You may want to call back."
        if await _result_is_news(scope, call):
            news["call_result"] = call.outcome()
        for kind, text in news.items() if call.consent.status is not consent.Status.ERASED else ():
            # Someone who is turned away rings again and again.
            again = kind == "unresolved_call" and call.end_reason in _TURNED_AWAY
            subject = f"{call.line_id} {call.started_at:%F %H}" if again else str(session_id)
            await notices.post(scope, kind, subject, text, session_id)
        if reason := _reason_to_call_back(call):
            await inbox.add_missed(scope, call, reason)
        if call.unconfirmed_messages and call.is_reported:
            await notifications.announce(
                scope, Event.UNCONFIRMED_MESSAGE, str(session_id), session_id=session_id
            )
        elif why_missed(call):
            await notifications.announce(scope, Event.MISSED_CALL, str(session_id), session_id=session_id)
        await costs.mark_stale(scope, session_id)
        job = jobs.Job(
            kind=jobs.Kind.AFTER_CALL, account_id=account_id, agent_id=call.agent_id, session_id=session_id
        )
        await jobs.enqueue(scope, job)


async def _result_is_news(scope: Scope, call: calls.Call) -> bool:
    """A person who called back knows how it went. A report that the owner did not hear has its run's notice."""
    if call.direction is not calls.Direction.OUTBOUND or call.end_reason is EndReason.REFUSED:
        return False
    return not ((call.brief and call.brief.report_of) or await call_backs.speaker(scope, call.session_id))


def why_missed(call: calls.Call) -> str | None:
    """None for a call in that needs no call back, and for one that was screened out."""
    if (
        call.direction is calls.Direction.OUTBOUND
        or not call.is_reported
        or call.end_reason is EndReason.BLOCKED
    ):
        return None
    if call.end_reason in _TURNED_AWAY:
        return f"The call was turned away. {call.problem or ''}".strip()
    if call.message_begun:
        return "They began a message and did not confirm it."
    if call.messages:
        return None
    if shortfall := _shortfall(call):
        return shortfall
    in_opening = call.consent.mode is not consent.Mode.OFF and call.consent.method is None
    brief = call.seconds < (_OPENING_SECONDS if in_opening else _BRIEF_SECONDS)
    hung_up = call.end_reason is EndReason.HUNG_UP and brief
    return (
        "They hung up without leaving a message."
        if (hung_up or not call.answered_at) and not call.tools
        else None
    )


def _reason_to_call_back(call: calls.Call) -> inbox.Reason | None:
    if call.is_reported and call.not_put_through:
        return inbox.Reason.NOT_PUT_THROUGH
    if not why_missed(call):
        return None
    if call.end_reason in _TURNED_AWAY:
        return inbox.Reason.TURNED_AWAY
    if call.message_begun:
        return inbox.Reason.MESSAGE_BEGUN
    if call.end_reason in _CUT_SHORT or call.problem:
        return inbox.Reason.CUT_SHORT
    return inbox.Reason.TOOL_FAILED if call.failed_tools else inbox.Reason.HUNG_UP


def _shortfall(call: calls.Call) -> str | None:
    """What a caller did not get, told from outcomes alone, so that it needs no consent."""
    if call.not_put_through:
        return f"A transfer was asked for by {call.party}, and nobody answered it."
    if call.direction is calls.Direction.OUTBOUND or call.end_reason is EndReason.BLOCKED:
        return None
    if call.end_reason in _TURNED_AWAY:
        return f"A call from {call.party} was turned away. `voice-agent call list` shows any others."
    if call.messages or call.message_begun or call.end_reason is EndReason.TRANSFERRED:
        return None
    if call.end_reason in _CUT_SHORT:
        return f"The call from {call.party} was cut short ({call.end_reason.replace('_', ' ')})."
    if call.failed_tools:
        return f"On the call from {call.party}, this could not be done: {', '.join(call.failed_tools)}."
    return f"The call from {call.party} ended early. {call.problem}" if call.problem else None
