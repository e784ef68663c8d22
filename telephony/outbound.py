"""Placing a call: it is checked, written down, and handed to a worker with a ticket that works once."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import aiohttp
from livekit import api

from knowledge import accounts, call_variables, calls, contacts, costs, lines, text
from knowledge.agents import Agent
from knowledge.calls import Brief, Call, Direction
from knowledge.database import Database, Scope
from knowledge.fleet import lifecycle
from knowledge.lines import Line
from knowledge.sessions import EndReason, Invited
from policy import call_rules
from policy.call_rules import Limits
from policy.consent import Mode
from policy.contact_match import NO_VOCABULARY, Vocabulary
from policy.errors import InvalidInputError, NotFoundError, RefusedError, UnavailableError
from telephony import destinations, numbers
from telephony.trunks import SipApi

# A call that no worker has taken by then is closed, so that none is dialled long after it was asked for.
TICKET_SECONDS = 20
_MOST = 20


class Request(NamedTuple):
    # A contact or a number.
    to: str
    brief: Brief
    line: str | None = None
    consent: Mode | None = None
    # Requests with the same key are one call.
    key: str | None = None
    # Checked already. They are stored only until the call ends.
    variables: Mapping[str, str] = {}
    # For suggesting a contact, if `to` names none.
    vocabulary: Vocabulary = NO_VOCABULARY


def brief(objective: str, facts: Sequence[str], fields: Sequence[str]) -> Brief:
    objective = text.bounded(objective, "objective", 2000)
    declared = tuple(map(call_rules.result_field, fields))
    if not objective:
        raise InvalidInputError("The call has no objective.", "Say what it is for.")
    if max(len(facts), len(declared)) > _MOST or len({field.name for field in declared}) < len(declared):
        raise InvalidInputError(
            f"A call has at most {_MOST} facts and {_MOST} result fields, each with its own name."
        )
    return Brief(
        objective=objective, facts=tuple(text.bounded(fact, "fact", 1000) for fact in facts), fields=declared
    )


async def line_of(scope: Scope, agent: Agent, number: str | None) -> Line:
    """The named line, else the agent's first that can dial, a real one before a local one."""
    if number:
        return await lines.find(scope, numbers.e164(number))
    own = [line for line in await lines.every(scope) if line.agent_id == agent.id]
    able = [line for line in own if line.options.trunk is None or line.options.trunk.address]
    if not able:
        raise NotFoundError(f"{agent.name} has no line to dial from.", "Add one with `voice-agent line add`.")
    return min(able, key=lambda line: line.options.is_local)


async def number_of(scope: Scope, line: Line, to: str, vocabulary: Vocabulary = NO_VOCABULARY) -> str:
    """A name that fits only by a guess is refused, with whom it may mean."""
    if contacts.is_name(to):
        to = (await contacts.find(scope, to, vocabulary)).number_to_dial()
    return numbers.to_dial(to, line.number)


async def check_route(scope: Scope, line: Line, number: str) -> None:
    """What does not depend on the time of the call. `number` may be a `sip:` address."""
    if blocked := [one.name for one in await contacts.all_with_number(scope, number) if one.blocked]:
        raise RefusedError(f"{blocked[0]} is blocked.", "Unblock them with `voice-agent contact unblock`.")
    if line.options.trunk and not line.options.trunk.address:
        raise RefusedError(
            f"The line {line.number} only takes calls.", "Give it an address for calls out (--trunk-address)."
        )
    destinations.check(number, line.number, line.options)


def check_fields(line: Line, wanted: Brief, consent: Mode | None = None) -> None:
    if reason := call_rules.why_not_keep(wanted.fields, consent or line.options.consent):
        raise RefusedError(
            reason,
            "Use yes_no, date, time, amount, number or a choice, which need no consent. Or have the call ask for "
            "consent (--consent ask), on this call or with `voice-agent line set`.",
        )


async def check(scope: Scope, line: Line, number: str, limits: Limits) -> None:
    await check_route(scope, line, number)
    await costs.refuse_past_cap(scope)
    now = datetime.now(ZoneInfo((await accounts.current(scope)).time_zone)).time()
    limits = limits._replace(calls_at_once=line.options.max_calls)
    load = await calls.load_on(scope, line, number, limits)
    if reason := call_rules.why_not_dial(now, load, limits):
        raise RefusedError(reason)


async def refuse_early(database: Database, agent: Agent, request: Request, limits: Limits) -> None:
    """As `place` would refuse it, without LiveKit."""
    await _write_down(database, agent, request, limits, only_if_refused=True)


async def place(
    sip_client: SipApi, database: Database, agent: Agent, request: Request, limits: Limits
) -> Call:
    """A refused request raises, and leaves no call."""
    written = await _write_down(database, agent, request, limits)
    assert written
    return written if isinstance(written, Call) else await dispatch(sip_client, database, written)


async def dispatch(sip_client: SipApi, database: Database, invited: Invited) -> Call:
    """Hands a call that has been checked and written down to a worker."""
    session, ticket = invited
    try:
        job = api.RoomAgentDispatch(agent_name=sip_client.dispatch_name, metadata=ticket)
        await sip_client.livekit.room.create_room(
            api.CreateRoomRequest(name=session.room, max_participants=1, agents=[job])
        )
    except (api.TwirpError, aiohttp.ClientError, TimeoutError):
        problem = UnavailableError("LiveKit did not take the call.", "Run `voice-agent doctor`.")
        async with database.account(session.account_id) as scope:
            await calls.close_unconnected(scope, session.id, EndReason.NO_WORKER, str(problem))
        raise problem from None
    async with database.account(session.account_id) as scope:
        return await calls.get(scope, session.id)


async def hang_up(sip_client: SipApi, call: Call) -> None:
    """Its leg drops with its room. The worker that has the call then writes down its end."""
    try:
        await sip_client.livekit.retrying.room.delete_room(api.DeleteRoomRequest(room=call.room))
    except (api.TwirpError, aiohttp.ClientError, TimeoutError) as error:
        if getattr(error, "code", None) != api.TwirpErrorCode.NOT_FOUND:
            raise UnavailableError("LiveKit did not end the call.", "Run `voice-agent doctor`.") from None


async def end(sip_client: SipApi, database: Database, account_id: UUID, call: Call) -> None:
    """At the owner's wish. A call out that has not been answered is cancelled."""
    async with database.account(account_id) as scope:
        await calls.set_cancelled(scope, call.session_id, True)
    try:
        await hang_up(sip_client, call)
    except UnavailableError:
        async with database.account(account_id) as scope:
            await calls.set_cancelled(scope, call.session_id, False)
        raise
    if call.direction is Direction.OUTBOUND:
        async with database.account(account_id) as scope:
            await calls.close_unconnected(scope, call.session_id, EndReason.CANCELLED, None)


async def _write_down(
    database: Database, agent: Agent, request: Request, limits: Limits, *, only_if_refused: bool = False
) -> Call | Invited | None:
    """The earlier call that this request repeats, else the new one's session."""
    async with database.account(agent.account_id) as scope:
        line = await line_of(scope, agent, request.line)
        await calls.lock(scope)
        try:
            number = await number_of(scope, line, request.to, request.vocabulary)
            if earlier := await _repeated(scope, number, request):
                return earlier
            await lifecycle.refuse_new(scope, line.agent_id, spoken=True)
            check_fields(line, request.brief, request.consent)
            await check(scope, line, number, limits)
        except (InvalidInputError, RefusedError) as error:
            # Raised after the commit, which keeps a notice that a limit is near.
            refusal = error
        else:
            if only_if_refused:
                return None
            invited = await calls.begin(
                scope,
                line,
                Direction.OUTBOUND,
                number,
                mode=request.consent,
                brief=request.brief,
                request_key=request.key,
                ticket_seconds=TICKET_SECONDS,
            )
            await call_variables.put(scope, invited.session.id, request.variables)
            return invited
    raise refusal


async def _repeated(scope: Scope, number: str, request: Request) -> Call | None:
    if not (session_id := await calls.same_request(scope, request.key, number, request.brief)):
        return None
    # In this order, since a call's variables go when it ends or its consent is withdrawn.
    variables, call = await call_variables.of(scope, session_id), await calls.get(scope, session_id)
    same = call.brief == request.brief and (call.end_reason or variables == request.variables)
    # An erased call has only its number left to compare.
    if call.number == number and (same or call.consent.withdrawn_at):
        return call
    if request.key is None:
        return None
    raise InvalidInputError("That key was used for another call.", "Give each call a key of its own.")
