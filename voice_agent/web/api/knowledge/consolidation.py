"""Finding what is worth remembering in past conversations."""

from uuid import UUID

from pydantic import Field

from knowledge import runs
from knowledge.agents import Agent
from knowledge.learning import on_demand, preferences
from knowledge.runs import Run
from voice_agent.runs.learning.consolidation_overview import ConsolidationOverview, overview
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Improvements")

_LATEST = 100


class ConsolidationChange(Input, frozen=True):
    enabled: bool | None = None
    calls: bool | None = Field(None, description="Also read calls that have consent.")
    retention_days: int | None = Field(None, ge=0, le=preferences.MOST_DAYS, description="0 is for ever.")


class ConsolidationStep(Input, frozen=True):
    dry_run: bool = False
    run_ids: list[UUID] = Field([], max_length=1000, description="From the answer before, if there is one.")


@routes.get("/agents/{agent_id}/consolidation")
async def get_consolidation(ctx: RequestContext, agent: Agent) -> ConsolidationOverview:
    """How the agent consolidates, and how much it has yet to read."""
    async with ctx.scope() as scope:
        return await overview(scope, agent, ctx.settings)


@routes.patch("/agents/{agent_id}/consolidation")
async def change_consolidation(
    ctx: RequestContext, agent: Agent, body: ConsolidationChange
) -> ConsolidationOverview:
    """Change how the agent consolidates. What is left out stays."""
    async with ctx.scope() as scope:
        await preferences.set_consolidation(scope, agent.id, **body.model_dump())
        return await overview(scope, agent, ctx.settings)


@routes.post("/agents/{agent_id}/consolidation/advance")
async def advance_consolidation(
    ctx: RequestContext, agent: Agent, body: ConsolidationStep
) -> on_demand.Progress:
    """Read what is new now, whether or not consolidation is on, and prune.

    Each request queues a run for the next conversation, which a runner does. Ask again with the answer's `run_ids`
    when that run is over, until the answer has a `summary`.
    """
    async with ctx.scope() as scope:
        seconds = ctx.settings.learning_seconds
        return await on_demand.advance(scope, agent, body.run_ids, seconds, dry_run=body.dry_run)


@routes.get("/agents/{agent_id}/consolidation/runs")
async def list_consolidation_runs(ctx: RequestContext, agent: Agent, query: Paging) -> Page[Run]:
    """The latest 100, newest first."""
    async with ctx.scope() as scope:
        found = await runs.recent(scope, agent_id=agent.id, kind=runs.Kind.CONSOLIDATION, limit=_LATEST)
    return query.among(found, lambda one: f"{one.created_at} {one.id}", reverse=True)
