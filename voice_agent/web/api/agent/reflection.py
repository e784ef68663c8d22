"""An agent's own small edits of its soul."""

from pydantic import Field

from knowledge import runs
from knowledge.agents import Agent
from knowledge.learning import preferences, reflection
from policy.reflection import Interval
from voice_agent.devstack.services import Service
from voice_agent.runtime import processes
from voice_agent.web.routing import Call, Input, Routes

routes = Routes("Reflection")

_LATEST = 5


class ReflectionNow(preferences.Reflection, frozen=True):
    latest_runs: list[runs.Run]
    runner_here: bool = Field(description="Whether a runner is running on the server's own machine.")


class ReflectionChange(Input, frozen=True):
    interval: Interval


@routes.get("/agents/{agent_id}/reflection")
async def get_reflection(call: Call, agent: Agent) -> ReflectionNow:
    """How often the agent reflects, and its latest reflections."""
    async with call.scope() as scope:
        how = await preferences.reflection(scope, agent.id)
        latest = await runs.recent(scope, agent_id=agent.id, kind=runs.Kind.REFLECTION, limit=_LATEST)
    runner = processes.find(call.settings.home, Service.RUNNER)
    return ReflectionNow(**dict(how), latest_runs=latest, runner_here=runner is not None)


@routes.put("/agents/{agent_id}/reflection")
async def set_reflection(call: Call, agent: Agent, body: ReflectionChange) -> preferences.Reflection:
    """Choose how often the agent reflects. A periodic reflection that is queued is cancelled."""
    async with call.scope() as scope:
        return await preferences.set_reflection(scope, agent.id, body.interval)


@routes.post("/agents/{agent_id}/reflect", 202)
async def reflect_now(call: Call, agent: Agent) -> runs.Run:
    """Reflect once, as soon as a runner and the agent are free, also when reflection is off."""
    async with call.scope() as scope:
        return await reflection.start_now(scope, agent)
