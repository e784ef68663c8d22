"""Calling back the caller of an inbox item: in person, or by the agent."""

from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from knowledge import accounts, agents, call_backs, calls, inbox, inbox_actions, lines
from knowledge.agents import Agent
from knowledge.calls import Brief, Call, Direction
from knowledge.database import Database, Scope
from knowledge.fleet import lifecycle
from knowledge.inbox import Item
from knowledge.lines import Line
from knowledge.members import Actor
from policy import call_rules
from policy.consent import Mode
from policy.errors import RefusedError
from telephony import numbers, outbound
from voice_agent.client.browser import Entrance
from voice_agent.client.reachability import check_livekit
from voice_agent.conversation.sip_api import sip_api
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings
from voice_agent.services import console_calls


class PlacedCallBack(BaseModel, frozen=True):
    session_id: UUID
    line_number: str = Field(description="What the caller sees.")
    local: bool = Field(description="Whether it is a local line, on which no telephone rings.")
    quiet_hours: bool = Field(description="Whether it is quiet hours, which hold back only the agent.")
    entrance: Entrance


async def check(scope: Scope, settings: Settings, item: Item, actor: Actor) -> tuple[Line, str]:
    """The line and the number, if it may be dialled now. No other call begins until the transaction ends."""
    line, number = await _route(scope, item)
    await calls.lock(scope)
    if await call_backs.is_under_way(scope, number, actor.member_id):
        raise RefusedError("Someone is calling that number back right now.", "The item's history says who.")
    await lifecycle.refuse_new(scope, line.agent_id)
    await outbound.check(scope, line, number, settings.call_limits.without_quiet_hours())
    return line, number


async def in_person(
    database: Database, settings: Settings, account_id: UUID, item: Item, actor: Actor
) -> PlacedCallBack:
    """`item` is one that the actor has read with their own rights. A refusal leaves it as it was."""
    async with database.account(account_id) as scope:
        await check(scope, settings, item, actor)
    await check_livekit(addresses.running_livekit(settings))
    async with database.account(account_id) as scope:
        line, number = await check(scope, settings, item, actor)
        invited = await calls.begin(
            scope,
            line,
            Direction.OUTBOUND,
            number,
            mode=Mode.OFF,
            # The caller can ask for a copy of this. The item's history says who it was.
            brief=Brief(objective="A call back by a person, without the agent."),
            ticket_seconds=outbound.TICKET_SECONDS,
        )
        speaker = await call_backs.add_speaker(scope, invited.session.id, actor.member_id)
        noted = await inbox_actions.called_back(scope, item.id, invited.session.id, actor)
        # Also from a colleague who had taken it, so that they see who is on it now.
        if noted.state is not inbox.State.DONE:
            await inbox_actions.assign(scope, item.id, actor.member_id, actor)
        now = datetime.now(ZoneInfo((await accounts.current(scope)).time_zone)).time()
    async with sip_api(database, settings) as sip_client:
        await outbound.dispatch(sip_client, database, invited)
    return PlacedCallBack(
        session_id=invited.session.id,
        line_number=line.number,
        local=line.options.is_local,
        quiet_hours=call_rules.is_quiet(now, settings.call_limits),
        entrance=console_calls.entrance(settings, speaker.room, speaker.identity),
    )


async def for_the_agent(
    scope: Scope, item: Item, objective: str, key: str | None = None
) -> tuple[Agent, outbound.Request]:
    line, number = await _route(scope, item)
    request = outbound.Request(number, outbound.brief(objective, (), ()), line.number, key=key)
    return await agents.find(scope, line.agent_id), request


async def note_agents_call(
    database: Database, account_id: UUID, item: Item, actor: Actor, call: Call
) -> None:
    async with database.account(account_id) as scope:
        # The same request, while the first is not over, is the same call.
        if call.session_id not in [
            one.call.session_id for one in await inbox.history(scope, item.id) if one.call
        ]:
            await inbox_actions.called_back(scope, item.id, call.session_id, actor)


async def _route(scope: Scope, item: Item) -> tuple[Line, str]:
    if item.number is None:
        raise RefusedError(
            "The caller withheld their number, so they cannot be called back.",
            "If they left one in a message, dial it from your own phone.",
        )
    line = await lines.get(scope, item.line_id)
    return line, numbers.to_dial(item.number, line.number)
