"""An agent's state, its roles and its ledger, and the tree of all agents."""

from pydantic import BaseModel, Field

from knowledge.agents import Agent
from knowledge.fleet import ledger, lifecycle
from policy.lifecycle import State, may_go
from voice_agent.fleet import agent_tree
from voice_agent.fleet.agent_tree import Described
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Lifecycle")

_VERBS = {"start": State.BOOTING, "pause": State.PAUSING, "resume": State.RESUMING, "stop": State.STOPPING}


class LifecycleNow(BaseModel, frozen=True):
    agent: Described
    possible: list[str] = Field(description="Which of start, pause, resume and stop its state allows.")


class LifecycleWaking(Input, frozen=True):
    discard_events: bool = Field(False, description="Drop the events that it holds.")


@routes.get("/fleet")
async def list_fleet(ctx: RequestContext, query: Paging) -> Page[Described]:
    """The agents that have no master, each with all under it."""
    async with ctx.scope() as scope:
        return query.among(await agent_tree.describe(scope), lambda one: one.name.lower())


@routes.get("/agents/{agent_id}/lifecycle")
async def get_lifecycle(ctx: RequestContext, agent: Agent) -> LifecycleNow:
    """The agent's state and the reasons for it, with its roles."""
    async with ctx.scope() as scope:
        [tree] = await agent_tree.describe(scope, [agent])
    return LifecycleNow(agent=tree, possible=[verb for verb, to in _VERBS.items() if may_go(tree.state, to)])


@routes.post("/agents/{agent_id}/start")
async def start_agent(ctx: RequestContext, agent: Agent, body: LifecycleWaking) -> LifecycleNow:
    """Boot an agent that is idle, stopped or failed."""
    return await _move(ctx, agent, State.BOOTING, body.discard_events)


@routes.post("/agents/{agent_id}/pause")
async def pause_agent(ctx: RequestContext, agent: Agent) -> LifecycleNow:
    """Let an agent finish its calls and runs, take no new ones, and hold its events."""
    return await _move(ctx, agent, State.PAUSING)


@routes.post("/agents/{agent_id}/resume")
async def resume_agent(ctx: RequestContext, agent: Agent, body: LifecycleWaking) -> LifecycleNow:
    """Let a paused agent handle its held events in order, and take work again."""
    return await _move(ctx, agent, State.RESUMING, body.discard_events)


@routes.post("/agents/{agent_id}/stop")
async def stop_agent(ctx: RequestContext, agent: Agent) -> LifecycleNow:
    """As pause, and the process of its roles then ends."""
    return await _move(ctx, agent, State.STOPPING)


@routes.get("/agents/{agent_id}/ledger")
async def list_ledger(ctx: RequestContext, agent: Agent, query: Paging) -> Page[ledger.Numbered]:
    """The agent's changes of state and what its roles did, newest first."""
    async with ctx.scope() as scope:
        found = await ledger.page(scope, agent.id, query.after(int), query.limit + 1)
    return query.page(found, lambda one: one.id)


async def _move(ctx: RequestContext, agent: Agent, to: State, discard_events: bool = False) -> LifecycleNow:
    async with ctx.scope() as scope:
        await lifecycle.request(scope, agent, to, discard_events=discard_events)
    return await get_lifecycle(ctx, agent)
