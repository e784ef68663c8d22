"""Writing down a call that comes in, whether it is taken or turned away."""

import contextlib
from collections.abc import Mapping
from typing import NamedTuple
from uuid import UUID

from knowledge import agents, calls, contacts, costs, forwarding, lines
from knowledge.calls import Direction
from knowledge.database import Database
from knowledge.fleet import lifecycle
from knowledge.lines import Line
from knowledge.sessions import EndReason, Session
from policy import call_rules
from policy.call_rules import Limits
from policy.errors import NotFoundError
from policy.screening import Handling, screen
from telephony import numbers
from telephony.leg import PHONE_NUMBER
from telephony.trunks import LINE_PREFIX


class Ringing(NamedTuple):
    # The dispatch's, which names the line.
    metadata: str
    room: str
    # These two are the caller's.
    identity: str
    attributes: Mapping[str, str]


async def line_of(database: Database, metadata: str) -> Line:
    with contextlib.suppress(ValueError):
        for line in await lines.of_all_accounts(database, UUID(metadata.removeprefix(LINE_PREFIX))):
            return line
    raise NotFoundError("The call is for a line that no longer exists.", "See `voice-agent line list`.")


async def begin(
    database: Database, ringing: Ringing, limits: Limits, *, no_worker: str | None = None
) -> Session | None:
    """None for a call that is turned away unanswered. It has a row all the same.

    `no_worker` turns it away with that as its problem. A room that has had a session raises UniqueViolationError.
    """
    line = await line_of(database, ringing.metadata)
    number = numbers.caller_id(ringing.attributes.get(PHONE_NUMBER, ""), line.number)
    limits = limits._replace(calls_at_once=line.options.max_calls)
    async with database.account(line.account_id) as scope:
        known = await contacts.all_with_number(scope, number)
        reason, refusal = EndReason.NO_WORKER, no_worker
        # Counting the day's calls takes a lock, for which a flood of refusals would keep other calls waiting.
        if not no_worker:
            load = await calls.load_on(scope, line, number, limits)
            reason, refusal = (
                EndReason.REFUSED,
                call_rules.why_not_take(load, limits) or await costs.refusal(scope),
            )
        if closed := lifecycle.refusal(await agents.find(scope, line.agent_id), spoken=True):
            reason, refusal = EndReason.REFUSED, str(closed)
        screened = screen(line.options.screening, number, [one.id for one in known])
        if screened.handling is Handling.LEAVE_UNANSWERED:
            reason, refusal = EndReason.BLOCKED, screened.reason
        elif screened.handling is Handling.TURN_AWAY and refusal:
            # It would not have been taken anyway, so the owner has missed nothing.
            reason, refusal = EndReason.WITHHELD_NUMBER, screened.reason
        if await forwarding.is_own_dial(scope, line, number):
            # The agent would talk to itself, on two calls that are both billed.
            reason, refusal = EndReason.BLOCKED, "It is the agent's own call, forwarded back to it."
        if any(one.blocked for one in known):
            reason, refusal = EndReason.BLOCKED, "The caller is blocked."
        session, _ = await calls.begin(
            scope, line, Direction.INBOUND, number, room=ringing.room, participant=ringing.identity
        )
        if refusal:
            await calls.close_unconnected(scope, session.id, reason, refusal)
    return None if refusal else session
