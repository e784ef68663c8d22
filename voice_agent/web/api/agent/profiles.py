"""An account's agents: their names, descriptions and greetings."""

from typing import Self
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import agents
from knowledge.agents import Agent
from knowledge.erasures import agent as erasing
from policy.lifecycle import State
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Agents")


class AgentProfile(BaseModel, frozen=True):
    id: UUID
    name: str
    description: str
    greeting: str = Field(description="Empty for the standard one.")
    is_default: bool
    state: State
    declared_id: str | None = Field(description="The `id` of its agent.yml, if it has one.")
    master_id: UUID | None

    @classmethod
    def of(cls, agent: Agent) -> Self:
        return cls(**dict(agent))


class AgentAddition(Input, frozen=True):
    name: str
    description: str = ""


class AgentChange(Input, frozen=True):
    name: str | None = None
    description: str | None = None
    greeting: str | None = None
    make_default: bool = False


@routes.get("/agents")
async def list_agents(ctx: RequestContext, query: Paging) -> Page[AgentProfile]:
    """The account's agents, by name."""
    async with ctx.scope() as scope:
        return query.among(map(AgentProfile.of, await agents.every(scope)), lambda one: one.name.lower())


@routes.post("/agents", 201)
async def add_agent(ctx: RequestContext, body: AgentAddition) -> AgentProfile:
    """Add an agent, with memories, grants and models of its own."""
    async with ctx.scope() as scope:
        return AgentProfile.of(await agents.add(scope, body.name, body.description))


@routes.get("/agents/{agent_id}")
async def get_agent(ctx: RequestContext, agent: Agent) -> AgentProfile:
    """One agent."""
    return AgentProfile.of(agent)


@routes.patch("/agents/{agent_id}")
async def change_agent(ctx: RequestContext, agent: Agent, body: AgentChange) -> AgentProfile:
    """Change what is given. The agent's next session has the change."""
    async with ctx.scope() as scope:
        return AgentProfile.of(await agents.change(scope, agent, **dict(body)))


@routes.get("/agents/{agent_id}/removal")
async def preview_agent_removal(ctx: RequestContext, agent: Agent) -> erasing.Removal:
    """What would go with the agent, and what stands in the way."""
    async with ctx.scope() as scope:
        return await erasing.preview(scope, agent, ctx.settings.lost_seconds)


@routes.delete("/agents/{agent_id}")
async def remove_agent(ctx: RequestContext, agent: Agent) -> None:
    """Remove an agent, with its conversations, calls, memories and all else that is its own."""
    async with ctx.scope() as scope:
        await erasing.remove(scope, agent, ctx.settings.lost_seconds)
    ctx.subject = agent.name
