"""What an agent knows of its owner."""

import hashlib
import json
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import BaseModel

from knowledge import jobs
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.text import bounded
from policy.channels import Audience, Channel, audiences
from policy.errors import InvalidInputError, NotFoundError

# Below this cosine similarity a sentence is about something else.
_RELATED = 0.3


class Kind(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    INSTRUCTION = "instruction"
    RELATIONSHIP = "relationship"
    PROJECT = "project"
    TASK = "task"


class Memory(BaseModel, frozen=True):
    id: UUID
    text: str
    kind: Kind
    status: str
    audience: Audience
    created_at: datetime


async def add(
    scope: Scope,
    agent: Agent,
    text: str,
    *,
    kind: Kind = Kind.FACT,
    audience: Audience = Audience.OWNER,
    limit: int = 4000,
) -> Memory:
    """Keywords find it at once; it is embedded in the background. The same text again is the same memory."""
    text = bounded(text, "memory", limit)
    if not text:
        raise InvalidInputError("The memory is empty.", "Give the sentence to remember.")
    memory = await scope.one(Memory, "memories.add", agent.id, text, _key(text), kind, audience)
    await embed_later(scope, agent)
    return memory


async def embed_later(scope: Scope, agent: Agent) -> None:
    job = jobs.Job(kind=jobs.Kind.EMBED_MEMORIES, account_id=agent.account_id, agent_id=agent.id)
    await jobs.enqueue(scope, job)


async def of_agent(scope: Scope, agent_id: UUID) -> list[Memory]:
    return await scope.all(Memory, "memories.list", agent_id)


async def delete(scope: Scope, agent_id: UUID, id_or_prefix: str) -> Memory:
    found = await scope.all(Memory, "memories.starting_with", agent_id, id_or_prefix.strip().lower())
    if len(found) != 1 or not id_or_prefix.strip():
        how_many = "Several memories have" if found else "No memory has"
        raise NotFoundError(
            f"{how_many} an id that starts with {id_or_prefix!r}.",
            "`voice-agent memory list` shows the ids.",
        )
    await scope.run("memories.delete", found[0].id)
    return found[0]


async def with_words(scope: Scope, agent_id: UUID, channel: Channel, words: str, limit: int) -> list[Memory]:
    """The memories for this channel that share a word with the text, best first."""
    return await scope.all(Memory, "memories.with_words", agent_id, list(audiences(channel)), words, limit)


async def near(
    scope: Scope, agent_id: UUID, channel: Channel, model: str, vector: Sequence[float], limit: int
) -> list[Memory]:
    """The memories for this channel that are close in meaning, best first."""
    visible = list(audiences(channel))
    return await scope.all(
        Memory, "memories.near", agent_id, visible, model, json.dumps(vector), 1 - _RELATED, limit
    )


async def without_embedding(scope: Scope, agent_id: UUID, model: str, limit: int) -> list[Memory]:
    return await scope.all(Memory, "memories.without_embedding", agent_id, model, limit)


async def set_embedding(scope: Scope, memory_id: UUID, model: str, vector: Sequence[float]) -> None:
    await scope.run("memories.set_embedding", memory_id, model, json.dumps(vector))


def _key(text: str) -> str:
    # Hashed, since a btree entry holds less than a memory may.
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".! ")
    return hashlib.sha256(plain.encode()).hexdigest()
