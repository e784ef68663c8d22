"""What says the same as a memory in other words, and forgetting that too. Nothing here deletes."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Literal
from uuid import UUID

from pydantic import BaseModel

from knowledge import ids, memories
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.history_records import Category, Record
from knowledge.memories import Memory
from knowledge.recall import index
from policy import words
from policy.errors import NotFoundError
from policy.excerpts import masked, shortened

if TYPE_CHECKING:
    from knowledge.recall.search import Meaning

MOST = 20
# Among the memories that outdate a turn, it stands for the owner's own choice.
_BY_THE_OWNER = UUID(int=0)
# The cosine that is enough: for a list to choose from, for what one yes covers, and with a word in common.
_LISTED, _READ_BACK, _WITH_A_WORD = 0.45, 0.55, 0.4
_CHARACTERS = 300
_CITATION = re.compile(r"\[?transcript:([0-9a-f]{8}):([0-9a-f]{8})\]?")


class Recallable(BaseModel, frozen=True):
    """A memory, or a turn of one of the owner's conversations."""

    reference: str
    """What `memory forget` takes: a memory's id, or a turn's citation."""
    source: Literal["memory", "turn"]
    session_id: UUID | None
    speaker: str | None
    at: datetime
    text: str
    """Of a long turn, its first 300 characters."""


async def alike(scope: Scope, agent: Agent, text: str, meaning: "Meaning | None") -> list[Recallable]:
    """The closest first, among the agent's memories and the turns of all the account's agents."""
    model, vector = (meaning.model, index.as_text(meaning.vector)) if meaning else (None, None)
    return await _alike(scope, agent, text, model, vector, [], _LISTED, of_every_agent=True)


async def alike_of_active(scope: Scope, agent: Agent, memory: Memory) -> list[Recallable]:
    """What the agent would still recall if this memory were forgotten."""
    own = await scope.records("forgetting.passage_of", memory.id)
    passage_id, model, vector = own[0] if own else (0, None, None)
    going = [passage_id, *await index.repeating(scope, memory.id)]
    return await _alike(scope, agent, memory.text, model, vector, going, _READ_BACK, of_every_agent=False)


async def forget(scope: Scope, agent: Agent, references: Sequence[str]) -> list[Recallable]:
    """Memories are archived. Turns stay in the owner's history, and no agent finds them any more."""
    forgotten = []
    for reference in dict.fromkeys(references):
        if is_citation(reference):
            passage_id, turn = await _turn(scope, reference)
            await scope.run("forgetting.outdate", _BY_THE_OWNER, [passage_id])
            forgotten.append(turn)
        else:
            memory = await memories.retire(scope, await memories.find(scope, agent.id, reference))
            forgotten.append(
                Recallable(
                    reference=str(memory.id),
                    source="memory",
                    session_id=None,
                    speaker=None,
                    at=memory.updated_at,
                    text=memory.text,
                )
            )
    return forgotten


async def restore_turn(scope: Scope, citation: str) -> Recallable:
    """Whatever hid it."""
    passage_id, turn = await _turn(scope, citation)
    await scope.run("forgetting.restore", passage_id)
    return turn


async def without_forgotten(scope: Scope, records: Sequence[Record]) -> list[Record]:
    """For an agent's eyes. What was only corrected stays, since history says when it held."""
    turns = [one for one in records if one.category is Category.TRANSCRIPT]
    found = await scope.records(
        "forgetting.forgotten", [one.session_id for one in turns], [one.id for one in turns]
    )
    gone = {(Category.TRANSCRIPT, *row) for row in found}
    return [one for one in records if (one.category, one.session_id, one.id) not in gone]


def is_citation(reference: str) -> bool:
    return "transcript:" in reference.lower()


async def _alike(
    scope: Scope,
    agent: Agent,
    text: str,
    model: str | None,
    vector: str | None,
    but: Sequence[int],
    closeness: float,
    *,
    of_every_agent: bool,
) -> list[Recallable]:
    terms = list(set(words.terms(text)))
    limits = closeness, _WITH_A_WORD, MOST
    found = await scope.records(
        "forgetting.alike", agent.id, of_every_agent, terms, model, vector, but, *limits
    )
    return await _described(scope, [row[0] for row in found])


async def _turn(scope: Scope, citation: str) -> tuple[int, Recallable]:
    parts = _CITATION.fullmatch(citation.strip().lower())
    passage_id = parts and await scope.value("forgetting.cited", *ids.starting_with(parts[1]), parts[2])
    if not passage_id:
        raise NotFoundError(
            f"No turn of a conversation that you have finished has the citation {citation[:80]!r}.",
            "`voice-agent history search` shows citations.",
        )
    [turn] = await _described(scope, [passage_id])
    return passage_id, turn


async def _described(scope: Scope, passage_ids: Sequence[int]) -> list[Recallable]:
    return [
        one.model_copy(update={"text": shortened(" ".join(masked(one.text).split()), _CHARACTERS)})
        if one.source == "turn"
        else one
        for one in await scope.all(Recallable, "forgetting.described", passage_ids)
    ]
