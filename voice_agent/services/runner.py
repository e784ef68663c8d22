"""Whether this home has a runner, and one for a command that waits for a run."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from knowledge import agents, runs
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.fleet import lifecycle
from voice_agent.devstack import stack
from voice_agent.devstack.service_specs import Service
from voice_agent.models.keys import Keys
from voice_agent.models.selection import for_learning, for_text, local_models
from voice_agent.runtime import processes
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings


def is_running(settings: Settings) -> bool:
    return processes.find(settings.home, Service.RUNNER) is not None


@contextlib.asynccontextmanager
async def with_runner(
    database: Database, settings: Settings, agent: Agent, *, start: bool
) -> AsyncIterator[None]:
    """The home's own, or one for this while, with the local models that the account's agents write with."""
    if not start:
        yield
        return
    async with database.account(agent.account_id) as scope:
        await lifecycle.refuse_new(scope, agent.id)
        keys = await Keys.load(scope, settings)
        models = local_models(
            choose(one.models, keys)
            for one in await agents.every(scope)
            for choose in (for_text, for_learning)
        )
    wanted = [Service.RUNNER, *([Service.MODELS] if models else [])]
    is_ours = not processes.find(settings.home, Service.RUNNER)
    async with stack.ensure_running(settings, wanted, models, supervised=True):
        yield
        if is_ours and await _in_hand(database, agent):
            say("Waiting for the runs that are under way. After Ctrl-C, the next runner takes them up.")
            while await _in_hand(database, agent):
                await asyncio.sleep(0.3)


async def _in_hand(database: Database, agent: Agent) -> int:
    async with database.account(agent.account_id) as scope:
        return await runs.count_active(scope)
