"""An agent's own small edits of its soul."""

from pydantic import Field

from knowledge import runs
from knowledge.agents import Agent
from knowledge.learning import preferences, reflection
from policy.reflection import Interval
from voice_agent.services import runner
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Reflection")

_LATEST = 5


class ReflectionNow(preferences.Reflection, frozen=True):
    latest_runs: list[runs.Run]
    runner_here: bool = Field(description="Whether a runner is running on the server's own machine.")


class ReflectionChange(Input, frozen=True):
    interval: Interval


@routes.get("/agents/{agent_id}/reflection")
async def get_reflection(ctx: RequestContext, agent: Agent) -> ReflectionNow:
    """How often the agent reflects, and its latest reflections."""
    async with ctx.scope() as scope:
        how = await preferences.reflection(scope, agent.id)
        latest = await runs.recent(scope, agent_id=agent.id, kind=runs.Kind.REFLECTION, limit=_LATEST)
    return ReflectionNow(**dict(how), latest_runs=latest, runner_here=runner.is_running(ctx.settings))


@routes.put("/agents/{agent_id}/reflection")
async def set_reflection(ctx: RequestContext, agent: Agent, body: ReflectionChange) -> preferences.Reflection:
    """Choose how often the agent reflects. A periodic reflection that is queued is cancelled."""
    async with ctx.scope() as scope:
        return await preferences.set_reflection(scope, agent.id, body.interval)


@routes.post("/agents/{agent_id}/reflect", 202)
async def reflect_now(ctx: RequestContext, agent: Agent) -> runs.Run:
    """Reflect once, as soon as a runner and the agent are free, also when reflection is off."""
    async with ctx.scope() as scope:
        return await reflection.start_now(scope, agent)
