"""How an account and its agents learn, and how many requests to a model that has taken today."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel

from knowledge import runs
from knowledge.database import Scope
from policy.errors import InvalidInputError
from policy.reflection import Interval

MOST_DAYS = 36_500


class Consolidation(BaseModel, frozen=True):
    enabled: bool
    calls: bool
    # None keeps what was learned for ever.
    retention_days: int | None


class Reflection(BaseModel, frozen=True):
    interval: Interval
    next_at: datetime | None


async def is_automatic(scope: Scope) -> bool:
    return bool(await scope.value("learning.is_automatic"))


async def set_automatic(scope: Scope, automatic: bool) -> None:
    """Once this returns and commits, nothing that was being judged still applies itself."""
    await scope.run("proposals.lock")
    await scope.run("learning.set_automatic", automatic)


async def spent_today(scope: Scope) -> int:
    return int(await scope.value("learning.spent_today") or 0)


async def spend(scope: Scope, most: int) -> bool:
    """Count one request, unless the day's are used up."""
    return bool(await scope.value("learning.spend", most))


async def consolidation(scope: Scope, agent_id: UUID) -> Consolidation:
    return await scope.one(Consolidation, "learning.consolidation", agent_id)


async def set_consolidation(
    scope: Scope,
    agent_id: UUID,
    *,
    enabled: bool | None = None,
    calls: bool | None = None,
    retention_days: int | None = None,
) -> Consolidation:
    """None leaves a part as it is, and 0 days are for ever."""
    if not 0 <= (retention_days or 0) <= MOST_DAYS:
        raise InvalidInputError(f"The retention is 1 to {MOST_DAYS:,} days.", "Give 0 to keep it for ever.")
    await scope.run("learning.set_consolidation", agent_id, enabled, calls, retention_days)
    if enabled is False:
        await _cancel_queued(scope, agent_id, runs.Kind.CONSOLIDATION)
    return await consolidation(scope, agent_id)


async def reflection(scope: Scope, agent_id: UUID) -> Reflection:
    return await scope.one(Reflection, "learning.reflection", agent_id)


async def set_reflection(scope: Scope, agent_id: UUID, interval: Interval) -> Reflection:
    """A reflection that is under way may finish, and one that the owner asked for stays."""
    if await scope.value("learning.set_reflection", agent_id, interval, interval.length):
        await _cancel_queued(scope, agent_id, runs.Kind.REFLECTION)
    return await reflection(scope, agent_id)


class LearningAgent(NamedTuple):
    account_id: UUID
    agent_id: UUID
    consolidates: bool
    reflects: bool


async def learning_agents(scope: Scope) -> list[LearningAgent]:
    """For the operator: the active agents that consolidate, or are due to reflect."""
    return [LearningAgent(*record) for record in await scope.records("learning.agents_to_look_at")]


async def _cancel_queued(scope: Scope, agent_id: UUID, kind: runs.Kind) -> None:
    await scope.run("learning.cancel_queued", agent_id, kind)
