"""Embeds an agent's memories, turns and documents, off the turn path."""

import contextlib
from collections.abc import Callable

from knowledge import agents
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.jobs import Job
from knowledge.model_choices import Stage
from knowledge.recall import index, partitions, vectors
from policy.channels import Channel
from policy.errors import NotFoundError
from voice_agent.models import embedder as embedders
from voice_agent.models.embedder import Embedder
from voice_agent.models.keys import Keys
from voice_agent.models.selection import select
from voice_agent.runtime.settings import Settings

_BATCH = 64


async def embed_memories(database: Database, settings: Settings, job: Job) -> None:
    try:
        async with database.account(job.account_id) as scope:
            agent = await agents.find(scope, job.agent_id)
            keys = await Keys.load(scope, settings)
    except NotFoundError:
        return
    await count_terms(database, agent)
    if embedder := embedders.selected(select(agent.models, keys), keys):
        async with contextlib.aclosing(embedder):
            await catch_up(database, agent, embedder)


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
    while True:
        async with database.account(agent.account_id) as scope:
            batch = await vectors.unembedded(scope, agent.id, embedder.name, _BATCH)
            chosen = (await agents.find(scope, agent.id)).models.get(Stage.EMBEDDINGS)
        # The job for a newer choice of model takes over; two would undo each other's work.
        if not batch or chosen != agent.models.get(Stage.EMBEDDINGS):
            return
        made = await embedder.embed([passage.text for passage in batch])
        async with database.account(agent.account_id) as scope:
            await vectors.store(scope, embedder.name, batch, made)
        on_batch(len(batch))
