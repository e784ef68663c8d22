"""The embeddings of memories, turns and documents' entries. Each is stored with the name of its model."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

from knowledge.database import Scope
from knowledge.recall.index import as_text

_BATCH = 2000


class Unembedded(NamedTuple):
    # Of a document. Otherwise the id is a passage's.
    is_entry: bool
    id: int
    text: str


async def unembedded(scope: Scope, agent_id: UUID, model: str, limit: int) -> list[Unembedded]:
    return [Unembedded(*row) for row in await scope.records("vectors.unembedded", agent_id, model, limit)]


async def count_unembedded(scope: Scope, agent_id: UUID, model: str) -> int:
    return int(await scope.value("vectors.count_unembedded", agent_id, model))


async def store(
    scope: Scope, model: str, rows: Sequence[Unembedded], vectors: Iterable[Sequence[float]]
) -> None:
    are_entries, ids, _ = zip(*rows, strict=True)
    await scope.run("vectors.store", model, are_entries, ids, [as_text(vector) for vector in vectors])


async def clear(scope: Scope, agent_id: UUID, model: str) -> None:
    """Drop that model's vectors, so that they are made again."""
    while await scope.value("vectors.clear", agent_id, model, _BATCH):
        pass
