"""Runs, and whether a runner is there to take them."""

import asyncio
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field

from knowledge import run_reports, run_requests, runs
from knowledge.agents import Agent
from knowledge.erasures import conversations
from knowledge.run_reports import RunReport
from knowledge.runs import Run
from voice_agent.services import runner
from voice_agent.web.paging import Page, Paging
from voice_agent.web.repeats import Repeatable
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Runs")


class RunQuery(Paging, frozen=True):
    agent_id: UUID | None = None
    kind: runs.Kind | None = None
    status: runs.Status | None = None
    schedule_id: UUID | None = None


class NewRun(Input, frozen=True):
    brief: str = Field(min_length=1, max_length=runs.BRIEF_CHARACTERS)
    timeout_seconds: float | None = Field(None, ge=1, le=86400)
    key: str | None = Field(
        None, min_length=1, max_length=200, description="Requests with the same key are one run."
    )


class RunnerPresence(BaseModel, frozen=True):
    here: bool = Field(
        description="Whether one is up beside this server. One on another machine is not seen."
    )


@routes.get("/runs")
async def list_runs(ctx: RequestContext, query: RunQuery) -> Page[Run]:
    """The account's runs, newest first."""
    async with ctx.scope() as scope:
        found = await runs.recent(
            scope,
            agent_id=query.agent_id,
            kind=query.kind,
            status=query.status,
            schedule_id=query.schedule_id,
            before=query.after(tuple[AwareDatetime, UUID]),
            limit=query.limit + 1,
        )
    return query.page(found, lambda one: (one.created_at, one.id))


@routes.post("/agents/{agent_id}/runs", 201)
async def start_run(ctx: RequestContext, agent: Agent, body: NewRun) -> Run:
    """Queue a task, which the agent does with the tools that it has on `scheduled`."""
    async with ctx.scope() as scope:
        return await runs.start(
            scope, agent, body.brief, body.timeout_seconds or ctx.settings.run_seconds, body.key
        )


@routes.get("/runs/{run_id}")
async def get_run(ctx: RequestContext, run_id: UUID) -> RunReport:
    """A run with its events, tool calls, usage, policy and lineage."""
    async with ctx.scope() as scope:
        return await run_reports.of(scope, await runs.get(scope, run_id))


@routes.post("/runs/{run_id}/cancel")
async def cancel_run(ctx: RequestContext, run_id: UUID) -> Run:
    """Stop a run, and all that it has delegated. A tool call that is under way finishes."""
    async with ctx.scope() as scope:
        return await runs.cancel(scope, await runs.get(scope, run_id))


@routes.post("/runs/{run_id}/retry", 201)
async def retry_run(ctx: RequestContext, run_id: UUID, query: Repeatable) -> Run:
    """Do a manual or scheduled task again, as a new run. What its tools did is done again too."""
    async with ctx.scope() as scope:
        old = await runs.get(scope, run_id)
        return await run_requests.once(scope, old.id, query.key, lambda: runs.retry(scope, old))


@routes.post("/runs/{run_id}/redact")
async def redact_run(ctx: RequestContext, run_id: UUID) -> Run:
    """Erase a run's words, its subagents', and what was learned from them. Its outcome stays."""
    async with ctx.scope() as scope:
        return await conversations.redact(scope, await runs.get(scope, run_id))


@routes.get("/runner")
async def get_runner_presence(ctx: RequestContext) -> RunnerPresence:
    """Whether a runner is up, without which runs stay queued and schedules do not fire."""
    return RunnerPresence(here=await asyncio.to_thread(runner.is_running, ctx.settings))
