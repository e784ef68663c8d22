"""Embeds an agent's memories, off the turn path."""

import contextlib

from knowledge import agents, memories
from knowledge.database import Database
from knowledge.jobs import Job
from knowledge.model_choices import Stage
from policy.errors import NotFoundError
from voice_agent.models.embedder import Embedder
from voice_agent.models.keys import Keys
from voice_agent.models.selection import select
from voice_agent.runtime.settings import Settings

_BATCH = 32


async def embed_memories(database: Database, settings: Settings, job: Job) -> None:
    """Each memory that has no vector of the agent's current model gets one."""
    try:
        async with database.account(job.account_id) as scope:
            agent = await agents.find(scope, job.agent_id)
            keys = await Keys.load(scope, settings)
    except NotFoundError:
        return
    if (embedder := Embedder.selected(select(agent.models, keys), keys)) is None:
        return
    async with contextlib.aclosing(embedder):
        while True:
            async with database.account(job.account_id) as scope:
                batch = await memories.without_embedding(scope, agent.id, embedder.name, _BATCH)
                chosen = (await agents.find(scope, agent.id)).models.get(Stage.EMBEDDINGS)
            # The job for a newer choice of model takes over; two would undo each other's work.
            if not batch or chosen != agent.models.get(Stage.EMBEDDINGS):
                return
            vectors = await embedder.embed([memory.text for memory in batch])
            async with database.account(job.account_id) as scope:
                for memory, vector in zip(batch, vectors, strict=True):
                    await memories.set_embedding(scope, memory.id, embedder.name, vector)
