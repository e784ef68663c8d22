"""The signs of a long history's vectors, held in memory, where comparing them takes a tenth of Postgres's time.

They only propose passages. The search checks each against the database, and compares those that came later itself.
"""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from knowledge.database import Scope
from knowledge.recall import partitions

# As `sketch_of` makes them, and as many as `search_candidates` takes.
_BITS, _NEAREST = 512, 400
# 72 bytes each.
_MOST = 250_000
# Postgres's binary forms.
_ROW = np.dtype([("id", ">i8"), ("length", ">i4"), ("signs", np.uint64, _BITS // 64)])


class Sketches(NamedTuple):
    model: str
    # Every turn up to this id was read.
    until: int
    ids: NDArray[np.int64]
    # A row for each 64 bits, and a column for each passage.
    signs: NDArray[np.uint64]

    def nearest(self, vector: Sequence[float]) -> list[int]:
        # Postgres gets a vector with five decimals.
        positive = np.round(vector[:_BITS], 5) > 0
        wanted = np.packbits(np.pad(positive, (0, _BITS - len(positive)))).view(np.uint64)
        distances = np.zeros(len(self.ids), np.int16)
        for row, bits in zip(self.signs, wanted, strict=True):
            distances += np.bitwise_count(row ^ bits)
        places = np.argpartition(distances, _NEAREST)[:_NEAREST] if len(self.ids) > _NEAREST else slice(None)
        return list(self.ids[places].tolist())


async def of_turns(scope: Scope, agent_id: UUID, model: str) -> Sketches:
    """The oldest, up to the first that still waits for its vector."""
    packed = await scope.value("vectors.sketches", agent_id, partitions.of_turns(agent_id), model, _MOST)
    rows = np.frombuffer(packed or b"", _ROW)
    ids = rows["id"].astype(np.int64)
    return Sketches(model, int(ids.max(initial=0)), ids, np.ascontiguousarray(rows["signs"].T))
