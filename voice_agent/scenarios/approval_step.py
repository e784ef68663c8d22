"""The step in which the owner approves or declines by command."""

import asyncio
from uuid import UUID

from knowledge import approvals
from knowledge.database import Database
from voice_agent.scenarios.scenario import Decision

NOTHING_HELD = "no tool call was waiting for approval"
_LOOKS, _LOOK_SECONDS = 10, 0.2


async def decide(database: Database, account_id: UUID, session_id: UUID, decision: Decision) -> bool:
    """Whether a call of this session was held."""
    for _ in range(_LOOKS):
        async with database.account(account_id) as scope:
            if held := await approvals.oldest_pending(scope, session_id):
                await approvals.decide(scope, held, decision is Decision.APPROVES, approvals.Way.COMMAND)
                return True
        await asyncio.sleep(_LOOK_SECONDS)
    return False
