"""What one session has used, and the cost that is stored for it. `voice_agent.runs.pricing` works that out."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from knowledge import costs
from knowledge.database import Scope
from knowledge.journal.entries import Usage
from policy.costs import Cost

# A stage of its own, since the call's process writes the agent's voice as a total, which would overwrite this.
CALLER_VOICE = "caller_voice"


class StaleSession(NamedTuple):
    # This and `is_test` are None once the session has been deleted.
    agent_id: UUID | None
    at: datetime
    is_test: bool | None


class Leg(NamedTuple):
    line_id: UUID | None
    line_number: str
    direction: str
    seconds: float


async def stale(scope: Scope, of_account: UUID | None) -> list[tuple[UUID, UUID]]:
    """For the operator. The account and id of each session that waits to be priced."""
    return [
        (account_id, session_id) for account_id, session_id in await scope.records("costs.stale", of_account)
    ]


async def take(scope: Scope, session_id: UUID) -> StaleSession | None:
    """Locks its cost until the transaction ends. None if that is up to date."""
    found = await scope.records("costs.take", session_id)
    return StaleSession(*found[0]) if found else None


async def usage(scope: Scope, session_id: UUID) -> list[Usage]:
    return await scope.all(Usage, "costs.usage", session_id)


async def add_caller_speech(scope: Scope, session_id: UUID, used: Usage) -> None:
    """What a voice spoke for a caller who types."""
    amounts = used.input_tokens, used.output_tokens, used.characters, used.audio_seconds
    await scope.run("costs.add_caller_speech", session_id, CALLER_VOICE, used.provider, used.model, *amounts)
    await costs.mark_stale(scope, session_id)


async def legs(scope: Scope, session_id: UUID) -> list[Leg]:
    """The call itself, and each transfer that was taken by phone."""
    return [Leg(*row) for row in await scope.records("costs.legs", session_id)]


async def store(scope: Scope, session_id: UUID, cost: Cost, guessed: float) -> None:
    await scope.run("costs.store", session_id, cost.parts, cost.known, guessed)


async def keep(scope: Scope, session_id: UUID) -> None:
    """Its cost stays as it was last stored."""
    await scope.run("costs.keep", session_id)
