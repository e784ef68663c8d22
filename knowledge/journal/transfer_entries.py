"""The entry for someone who was added to a call."""

from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Scope
from knowledge.transfers import Outcome


class TransferProgress(BaseModel, frozen=True):
    type: Literal["transfer"] = "transfer"
    transfer_id: UUID
    outcome: Outcome
    # In the product's own words.
    problem: str | None = None
    connected_at: datetime | None = None
    ended_at: datetime | None = None

    def without_speech(self) -> Self:
        return self

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run(
            "transfers.progress",
            self.transfer_id,
            self.outcome,
            self.problem,
            self.connected_at,
            self.ended_at,
        )
