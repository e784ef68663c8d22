"""A failed conversation of the owner's is analysed, at most once an hour."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

from knowledge import agents, runs
from knowledge.database import Scope

SECONDS = 120
# The model that failed the conversation is often the one that is to analyse it.
_DELAY = timedelta(minutes=1)


async def after_failure(scope: Scope, session_id: UUID) -> None:
    await runs.lock(scope)
    for agent_id, conversation_id in await scope.records("learning.unanalysed", session_id):
        await runs.create(
            scope,
            await agents.find(scope, agent_id),
            runs.Kind.ANALYSIS,
            f"Analyse why conversation {str(conversation_id)[:8]} failed.",
            timeout_seconds=SECONDS,
            about_id=conversation_id,
            due_at=datetime.now(UTC) + _DELAY,
        )
