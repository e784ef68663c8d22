"""Calling back the caller of an inbox item."""

from uuid import UUID

from pydantic import Field

from knowledge import calls, costs, inbox
from policy.errors import RefusedError
from telephony import outbound
from voice_agent.conversation.sip_api import sip_api
from voice_agent.services import call_backs
from voice_agent.web.repeats import Repeatable
from voice_agent.web.routing import RequestContext, Routes

routes = Routes("Inbox")


class AgentCallBack(Repeatable, frozen=True):
    objective: str = Field(max_length=2000, description="The agent is told nothing of the item but this.")


@routes.post("/inbox/{item_id}/call", 201, staff=True)
async def call_back(ctx: RequestContext, item_id: UUID) -> call_backs.PlacedCallBack:
    """Take the item, and ring its caller from its line, to talk with them yourself.

    It is dialled once you have joined the room and published a microphone, which has to be within 15 seconds.
    Leaving the room hangs up. No model listens, and no word is stored.
    """
    async with ctx.scope() as scope:
        item = await inbox.get(scope, item_id)
    if ctx.actor.is_staff:
        async with ctx.account_database.account(ctx.account_id) as scope:
            # The owner's refusal says what has been spent.
            if await costs.refusal(scope):
                raise RefusedError("The account has reached its spending cap.", "Tell an owner.")
    return await call_backs.in_person(ctx.account_database, ctx.settings, ctx.account_id, item, ctx.actor)


@routes.post("/inbox/{item_id}/agent-call", 201)
async def have_agent_call_back(ctx: RequestContext, item_id: UUID, body: AgentCallBack) -> calls.Call:
    """Take the item, and have its line's agent ring the caller. It returns at once."""
    async with ctx.scope() as scope:
        item = await inbox.get(scope, item_id)
        agent, request = await call_backs.for_the_agent(scope, item, body.objective, body.key)
    await outbound.refuse_early(ctx.database, agent, request, ctx.settings.call_limits)
    async with sip_api(ctx.database, ctx.settings) as sip_client:
        call = await outbound.place(sip_client, ctx.database, agent, request, ctx.settings.call_limits)
    await call_backs.note_agents_call(ctx.database, ctx.account_id, item, ctx.actor, call)
    return call
