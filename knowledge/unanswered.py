"""Callers' questions to which the agent said that it does not know.

They are read from the calls' own turns, so there are none without consent, and none once a call is erased.
"""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Scope

MOST = 500


class Asked(BaseModel, frozen=True):
    """One time that a question was asked."""

    id: UUID
    session_id: UUID
    turn_id: str
    """Of the agent's reply."""
    at: datetime
    text: str


async def still_open(scope: Scope, agent_id: UUID) -> list[Asked]:
    """The latest, oldest first."""
    return await scope.all(Asked, "unanswered.open", agent_id, MOST)


async def settle(scope: Scope, asked: Sequence[Asked]) -> None:
    await scope.run("unanswered.settle", [one.session_id for one in asked], [one.turn_id for one in asked])
