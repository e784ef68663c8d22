"""An agent's task plans."""

from pydantic import AwareDatetime, Field

from knowledge import plans
from knowledge.agents import Agent
from knowledge.plans import Outline, Plan
from policy.plans import MOST_CRITERIA, MOST_STEPS, Change, Priority, Status
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Plans")


class PlanQuery(Paging, frozen=True):
    is_open: bool | None = None
    status: Status | None = None


class NewPlan(Input, frozen=True):
    objective: str
    steps: list[str] = Field([], max_length=MOST_STEPS)
    criteria: list[str] = Field([], max_length=MOST_CRITERIA)
    priority: Priority = Priority.NORMAL
    status: Status = Status.ACTIVE


class PlanChange(Input, frozen=True):
    """What is left out stays. With `step`, the text, status and note are that step's; without, the plan's."""

    updated_at: AwareDatetime = Field(
        description="As it was read. If it has changed since, nothing is saved."
    )
    step: int | None = Field(None, ge=1, le=MOST_STEPS)
    text: str | None = None
    status: Status | None = None
    note: str | None = None
    move_to: int | None = Field(None, ge=1, le=MOST_STEPS)
    remove_step: bool = Field(False, description="Remove that step. Those after it move up.")
    priority: Priority | None = None
    criteria: list[str] | None = Field(None, max_length=MOST_CRITERIA)
    add_steps: list[str] | None = Field(None, max_length=MOST_STEPS)


@routes.get("/agents/{agent_id}/plans")
async def list_plans(ctx: RequestContext, agent: Agent, query: PlanQuery) -> Page[Outline]:
    """Open plans by urgency and then age, before closed ones, of which the newest comes first."""
    async with ctx.scope() as scope:
        found = await plans.outlines(scope, agent.id, is_open=query.is_open, status=query.status, limit=None)
    return query.among(found, _place)


@routes.post("/agents/{agent_id}/plans", 201)
async def add_plan(ctx: RequestContext, agent: Agent, body: NewPlan) -> Plan:
    """Add a plan."""
    async with ctx.scope() as scope:
        return await plans.add(scope, agent.id, **body.model_dump())


@routes.get("/agents/{agent_id}/plans/{plan_number}")
async def get_plan(ctx: RequestContext, agent: Agent, plan_number: int) -> Plan:
    """A plan with its steps and its log."""
    async with ctx.scope() as scope:
        return await plans.find(scope, agent.id, plan_number)


@routes.patch("/agents/{agent_id}/plans/{plan_number}")
async def change_plan(ctx: RequestContext, agent: Agent, plan_number: int, body: PlanChange) -> Plan:
    """Change a plan or one of its steps. Steps are added at the end; criteria replace those that it has."""
    wanted = Change(**body.model_dump(exclude={"updated_at"}, exclude_none=True))
    async with ctx.scope() as scope:
        return await plans.change(scope, agent.id, plan_number, wanted, seen=body.updated_at)


@routes.delete("/agents/{agent_id}/plans/{plan_number}")
async def delete_plan(ctx: RequestContext, agent: Agent, plan_number: int) -> None:
    """Delete a plan and its log. Only restoring an earlier backup brings it back."""
    async with ctx.scope() as scope:
        await plans.remove(scope, agent.id, plan_number)


def _place(plan: Outline) -> str:
    if plan.status.is_open:
        return f"0 {list(Priority).index(plan.priority)} {plan.number:010}"
    return f"1 {2**31 - plan.number:010}"
