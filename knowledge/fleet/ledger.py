"""An agent's append-only ledger: its changes of state, what its roles did, and what they noted. Never speech."""

from collections.abc import Mapping
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Scope

Fact = bool | int | float | str | None


class Entry(BaseModel, frozen=True):
    at: datetime
    role: str | None
    kind: str
    facts: dict[str, Fact]
    session_id: UUID | None


class Numbered(Entry, frozen=True):
    id: int


async def append(
    scope: Scope,
    agent_id: UUID,
    role: str | None,
    kind: str,
    facts: Mapping[str, Fact],
    call_id: UUID | None = None,
) -> None:
    await scope.run("fleet.append", agent_id, role, kind, facts, call_id)


async def recent(scope: Scope, agent_id: UUID, kind: str | None = None, limit: int = 50) -> list[Entry]:
    """Newest first."""
    return await scope.all(Entry, "fleet.ledger", agent_id, kind, limit)


async def page(scope: Scope, agent_id: UUID, before: int | None, limit: int) -> list[Numbered]:
    """Newest first."""
    return await scope.all(Numbered, "fleet.ledger_page", agent_id, before, limit)
