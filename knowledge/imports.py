"""A file's turns or memories are stored a part at a time, by whoever brings them or by the runner."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel

from knowledge import imported, memories
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.imported import Said
from knowledge.memories import FromFile, Memory
from knowledge.recall import index

_ROWS, _CHARACTERS = 1000, 200_000


class ImportKind(StrEnum):
    HISTORY = "history"
    MEMORIES = "memories"


class Part(BaseModel, frozen=True):
    turns: list[Said] = []
    drafts: list[FromFile] = []

    def __len__(self) -> int:
        return len(self.turns) + len(self.drafts)


class Stored(NamedTuple):
    imported: int
    known: int
    # Turns whose id is stored already, with other words.
    differing: list[Said]
    memories: list[Memory]


class Import(BaseModel, frozen=True):
    """A file that the runner stores."""

    id: UUID
    kind: ImportKind
    total: int
    """Its turns or memories."""
    imported: int
    known: int
    differing: int
    """Turns that were left out, since their id is stored with other words."""
    under_way: bool
    created_at: datetime


def in_parts(turns: Sequence[Said], drafts: Sequence[FromFile]) -> list[Part]:
    """A conversation is divided only if it is long. Memories with one text stay together, as do all corrected ones."""
    groups: dict[str, list[Said | FromFile]] = defaultdict(list)
    for turn in sorted(turns, key=lambda turn: turn.at):
        groups[turn.conversation].append(turn)
    corrected = {memories.key(draft.text) for draft in drafts if draft.chain}
    for draft in drafts:
        key = memories.key(draft.text)
        groups["" if key in corrected else key].append(draft)
    parts: list[Part] = []
    characters = 0
    for group in groups.values():
        for place, row in enumerate(group):
            filled = max(len(parts[-1]) / _ROWS, characters / _CHARACTERS) if parts else 1
            if filled >= 1 if place == 0 else filled >= 2 and isinstance(row, Said):
                parts.append(Part())
                characters = 0
            if isinstance(row, Said):
                parts[-1].turns.append(row)
            else:
                parts[-1].drafts.append(row)
            characters += len(row.text)
    return parts


async def store(scope: Scope, agent: Agent, part: Part) -> Stored:
    if part.turns:
        new, differing = await imported.add(scope, agent, part.turns)
        return Stored(new, len(part) - new - len(differing), differing, [])
    added = await memories.add_new(scope, agent, part.drafts)
    return Stored(len(added), len(part) - len(added), [], added)


async def enqueue(scope: Scope, agent: Agent, kind: ImportKind, parts: Sequence[Part]) -> Import:
    begun = await scope.one(Import, "imports.begin", agent.id, kind, sum(map(len, parts)))
    for position, part in enumerate(parts):
        await scope.run("imports.add_part", begun.id, position, part)
    await index.embed_later(scope, agent.account_id, agent.id)
    return begun


async def is_under_way(scope: Scope, agent_id: UUID) -> bool:
    return bool(await scope.value("imports.is_under_way", agent_id))


async def store_next(scope: Scope, agent: Agent) -> None:
    for import_id, rows in await scope.records("imports.take_part", agent.id):
        new, known, differing, _ = await store(scope, agent, Part.model_validate(rows))
        await scope.run("imports.count", import_id, new, known, len(differing))


async def recent(scope: Scope, agent_id: UUID) -> list[Import]:
    return await scope.all(Import, "imports.recent", agent_id)


async def unembedded(scope: Scope, agent_id: UUID) -> int:
    """How many of the agent's turns and memories have no vector of any model."""
    return int(await scope.value("imports.unembedded", agent_id))


async def stop(scope: Scope, agent_id: UUID) -> None:
    """What is stored stays."""
    await scope.run("imports.stop", agent_id)
