"""Deleting a conversation and redacting a run. Triggers then erase what was learned from them."""

from functools import partial
from uuid import UUID

from knowledge import runs
from knowledge.database import Scope
from knowledge.giving_way import giving_way
from knowledge.journal import transcripts
from knowledge.runs import Run
from policy.channels import OWNER_CHANNELS, PHONE_CHANNELS
from policy.errors import RefusedError


async def delete(scope: Scope, wanted: UUID | str, agent_id: UUID | None = None) -> transcripts.Summary:
    """An owner's conversation, with its runs and all that they delegated. Those under way stop."""
    return await giving_way(scope, partial(_delete, scope, wanted, agent_id))


async def redact(scope: Scope, run: Run) -> Run:
    """With all that it delegated. Those under way are cancelled."""
    return await giving_way(scope, partial(_redact, scope, run))


async def _delete(scope: Scope, wanted: UUID | str, agent_id: UUID | None) -> transcripts.Summary:
    found = await transcripts.find(scope, wanted, agent_id)
    short = str(found.session_id)[:8]
    if found.channel in PHONE_CHANNELS:
        raise RefusedError(
            "A call keeps its outcome.", f"Erase its words with `voice-agent call erase {short}`."
        )
    if run := await runs.of_session(scope, found.session_id):
        raise RefusedError(
            "This session belongs to a run.",
            f"Erase its words with `voice-agent run redact {str(run.id)[:8]}`.",
        )
    if found.channel in OWNER_CHANNELS and found.status != "ended":
        raise RefusedError("This conversation is still going on.", "Hang up first.")
    await scope.run("conversations.delete", found.session_id)
    return found


async def _redact(scope: Scope, run: Run) -> Run:
    await scope.run("runs.cancel", run.id)
    await scope.run("conversations.redact", run.id)
    return await runs.get(scope, run.id)
