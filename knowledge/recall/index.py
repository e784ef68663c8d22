"""Keeps the passages in step with memories and turns. Keywords work at once; vectors are added in the background."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from knowledge import jobs
from knowledge.database import Database, Scope
from knowledge.recall import cues, partitions
from policy import words
from policy.channels import SPOKEN_CHANNELS

_BATCH = 2000
# A sitting's first turns tend to bring the news.
_OPENING_TURNS = 2
# From so many passages on, a partition's common terms are counted ahead of a search.
_LARGE_PARTITION = 2000
_COMMON = 50


async def add_passages(scope: Scope, passages: Sequence[dict[str, Any]]) -> None:
    for start in range(0, len(passages), _BATCH):
        await scope.run("recall.add_passages", passages[start : start + _BATCH])


async def index_turns(scope: Scope, session_ids: Sequence[UUID]) -> UUID | None:
    """Those of one agent's sessions, if they were the owner's: a call's never are. Returns the agent, if any were."""
    turns = await scope.records("recall.unindexed_turns", session_ids)
    if not turns:
        return None
    agent_id: UUID = turns[0]["agent_id"]
    partition = partitions.of_turns(agent_id)
    passages = [
        {key: turn[key] for key in ("agent_id", "session_id", "turn_id", "position", "speaker", "at")}
        | {
            "shelf": partition,
            "terms": words.terms(turn["text"]),
            "traits": cues.traits(turn["text"], opens=turn["of_the_day"] <= _OPENING_TURNS),
        }
        for turn in turns
    ]
    await add_passages(scope, passages)
    return agent_id


async def after_indexing(scope: Scope, agent_id: UUID, retired_since: datetime | None = None) -> None:
    for memory in await scope.records("recall.retired", agent_id, retired_since):
        await outdate(scope, memory["id"])
    await embed_later(scope, await scope.value("recall.account"), agent_id)


async def index_session(scope: Scope, session_id: UUID) -> None:
    """Once it is over. Until then the model has its turns anyway. It may still speak of what was just forgotten."""
    if agent_id := await index_turns(scope, [session_id]):
        await after_indexing(scope, agent_id, await scope.value("recall.day_before", session_id))


async def index_live_sessions(scope: Scope) -> None:
    """Before a memory is deleted: at their end, it would no longer be there to outdate their turns."""
    for (session_id,) in await scope.records("recall.live_sessions"):
        await index_session(scope, session_id)


async def outdate(scope: Scope, memory_id: UUID) -> None:
    """Hide the turns that repeat a memory which no longer holds, or recall would bring it back through them."""
    if passage_ids := await repeating(scope, memory_id):
        await scope.run("forgetting.outdate", memory_id, passage_ids)


async def repeating(scope: Scope, memory_id: UUID) -> list[int]:
    """The passages of the turns that repeat a memory, or were made from it."""
    [memory] = await scope.records("recall.with_successor", memory_id)
    every = set(words.terms(memory["text"]))
    # A correction that only adds words, such as "not", leaves none to tell the two apart by.
    stale = every - set(words.terms(memory["successor"] or "")) or every
    of_turns = [partitions.of_turns(agent_id) for agent_id in memory["agents"]]
    enough = min(len(every), max(2, math.ceil(len(every) / 2)))
    found = await scope.records("forgetting.repeating", memory_id, of_turns, list(every), list(stale), enough)
    return [row[0] for row in found]


async def try_lock(scope: Scope, agent_id: UUID) -> bool:
    """Until the transaction ends, so that no two processes do the same part of an agent's background work."""
    return bool(await scope.value("imports.try_lock", agent_id))


async def anyone_speaking(database: Database) -> bool:
    """In any account: they all share the processor and the disk."""
    async with database.operator() as scope:
        return bool(await scope.value("imports.anyone_speaking", list(SPOKEN_CHANNELS)))


async def embed_later(scope: Scope, account_id: UUID, agent_id: UUID) -> None:
    await jobs.enqueue(
        scope, jobs.Job(kind=jobs.Kind.EMBED_MEMORIES, account_id=account_id, agent_id=agent_id)
    )


async def count_terms(scope: Scope, partition_ids: Iterable[UUID]) -> None:
    """Again for each partition whose size has changed by a tenth."""
    for partition in partition_ids:
        [(size, counted)] = await scope.records("recall.partition_size", partition)
        if abs(size - counted) > counted / 10 and (counted or size >= _LARGE_PARTITION):
            await scope.run("recall.forget_counts", partition)
            if size >= _LARGE_PARTITION:
                await scope.run("recall.count_terms", partition, size, _COMMON)


async def tidy(database: Database) -> None:
    """After many rows were added. Until Postgres gets to it by itself, each posting costs a visit to its table."""
    if await anyone_speaking(database):
        return
    await database.outside_a_transaction(
        "VACUUM (ANALYZE, SKIP_LOCKED) postings, passages, turns, sessions, memories, document_entries, document_terms"
    )


async def tidy_if_due(database: Database) -> None:
    async with database.operator() as scope:
        due = await scope.value("imports.is_untidy")
    if due:
        await tidy(database)


def as_text(vector: Sequence[float]) -> str:
    return "[" + ",".join(["%.5f"] * len(vector)) % tuple(vector) + "]"
