"""Stores an agent's imports and embeds its memories, turns and documents, off the turn path."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from datetime import timedelta

from knowledge import agents, costs, imports, jobs
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.jobs import Job
from knowledge.model_choices import Stage
from knowledge.recall import index, partitions, vectors
from policy.channels import Channel
from policy.errors import NotFoundError, UnavailableError
from voice_agent.models import embedder as embedders
from voice_agent.models.embedder import Embedder, Served
from voice_agent.models.keys import Keys
from voice_agent.models.selection import LOCAL, select
from voice_agent.runs import pricing
from voice_agent.runtime.settings import Settings

_BATCH, _BATCH_DURING_A_CALL = 64, 4
# During a call, work is followed by a pause so many times as long.
_PAUSE = 4
_JOB_SECONDS = 2.0
_LOCK_POLL_SECONDS = 0.05
_WHILE_ANOTHER_WORKS = timedelta(seconds=3)


async def embed_memories(database: Database, settings: Settings, job: Job) -> None:
    """A few seconds of the agent's work. The rest goes to the back of the queue, behind other accounts' jobs."""
    try:
        async with database.account(job.account_id) as scope:
            # An agent has one place in the queue, however often it was put there.
            if await jobs.is_due(scope, job):
                return
            agent = await agents.find(scope, job.agent_id)
            keys = await Keys.load(scope, settings)
            importing = await imports.is_under_way(scope, agent.id)
    except NotFoundError:
        return
    pause = await (_store_part(database, agent) if importing else _embed_some(database, agent, keys))
    if pause is None:
        await index.tidy_if_due(database)
        return
    async with database.account(job.account_id) as scope:
        await jobs.enqueue(scope, job, after=pause)


async def pause_for_calls(database: Database, began: float) -> None:
    """After work that `began` then, by time.monotonic."""
    if await index.anyone_speaking(database):
        await asyncio.sleep(min((time.monotonic() - began) * _PAUSE, 10))


async def _store_part(database: Database, agent: Agent) -> timedelta:
    began = time.monotonic()
    async with database.account(agent.account_id) as scope:
        if not await index.try_lock(scope, agent.id):
            return _WHILE_ANOTHER_WORKS
        await imports.store_next(scope, agent)
    await pause_for_calls(database, began)
    return timedelta()


async def _embed_some(database: Database, agent: Agent, keys: Keys) -> timedelta | None:
    """How long to wait before going on, if there is more."""
    await count_terms(database, agent)
    if not (embedder := embedders.selected(select(agent.models, keys), keys)):
        return None
    until = time.monotonic() + _JOB_SECONDS
    async with contextlib.aclosing(embedder):
        async with database.account(agent.account_id) as scope:
            # The agent's first job under the cap catches up.
            if _paid(embedder) and await costs.refusal(scope):
                return None
        while size := await _embed_batch(database, agent, embedder):
            if time.monotonic() >= until:
                return timedelta()
    return _WHILE_ANOTHER_WORKS if size is None else None


async def count_terms(database: Database, agent: Agent) -> None:
    async with database.account(agent.account_id) as scope:
        await index.count_terms(
            scope, [partitions.of_turns(agent.id), *partitions.of_memories_on(Channel.OWNER_TEXT, agent)]
        )


async def catch_up(
    database: Database,
    agent: Agent,
    embedder: Embedder,
    on_batch: Callable[[int], object] = lambda size: None,
) -> None:
    """Each passage that has no vector of the agent's current model gets one."""
    while (size := await _embed_batch(database, agent, embedder)) != 0:
        if size is None:
            await asyncio.sleep(_LOCK_POLL_SECONDS)
        else:
            on_batch(size)


async def _embed_batch(database: Database, agent: Agent, embedder: Embedder) -> int | None:
    """How many it embedded, or None if another process is at it."""
    size = _BATCH_DURING_A_CALL if await index.anyone_speaking(database) else _BATCH
    began = time.monotonic()
    async with database.account(agent.account_id) as scope:
        if not await index.try_lock(scope, agent.id):
            return None
        batch = await vectors.unembedded(scope, agent.id, embedder.name, size)
        chosen = (await agents.find(scope, agent.id)).models.get(Stage.EMBEDDINGS)
        # The job for a newer choice of model takes over; two would undo each other's work.
        if not batch or chosen != agent.models.get(Stage.EMBEDDINGS):
            return 0
        if (paid := _paid(embedder)) and (reason := await costs.refusal(scope)):
            raise UnavailableError(reason)
        before = paid.tokens if paid else 0
        await vectors.store(scope, embedder.name, batch, await embedder.embed([one.text for one in batch]))
        if paid:
            await pricing.add_embeddings(scope, paid.settings, paid.choice, paid.tokens - before)
    if len(batch) == size:
        await pause_for_calls(database, began)
    return len(batch)


def _paid(embedder: Embedder) -> Served | None:
    return embedder if isinstance(embedder, Served) and embedder.choice.provider != LOCAL else None
