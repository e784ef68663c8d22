"""Which server does an action that several can do."""

from pydantic import Field

from knowledge.agents import Agent
from voice_agent.services import grants, policy_matrix
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Grants")


class ToolRouteChange(Input, frozen=True):
    server: str | None = Field(max_length=100, description="The name of the one to pin; null for automatic.")


@routes.get("/agents/{agent_id}/routes")
async def list_tool_routes(ctx: RequestContext, agent: Agent, query: Paging) -> Page[policy_matrix.Route]:
    """Where each action goes on each channel, and why."""
    return query.among(await policy_matrix.routes(ctx.database, agent), lambda one: one.action, reverse=True)


@routes.put("/agents/{agent_id}/routes/{route_action}")
async def change_tool_route(
    ctx: RequestContext, agent: Agent, route_action: str, body: ToolRouteChange
) -> None:
    """Pin an action such as `web.search` to a server, or leave it automatic. Neither grants anything."""
    async with ctx.scope() as scope:
        await grants.prefer(scope, agent, route_action, body.server)
