"""Deleting a conversation and redacting a run. Triggers then erase what was learned from them."""

from uuid import UUID

from knowledge import runs
from knowledge.database import Scope
from knowledge.journal import reading
from knowledge.runs import Run
from policy.channels import OWNER_CHANNELS, PHONE_CHANNELS
from policy.errors import RefusedError


async def delete(scope: Scope, wanted: UUID | str, agent_id: UUID | None = None) -> reading.Summary:
    """An owner's conversation, with its runs and all that they delegated. Those under way stop."""
    await runs.lock(scope)
    found = await reading.find(scope, wanted, agent_id)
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


async def redact(scope: Scope, run: Run) -> Run:
    """With all that it delegated. Those under way are cancelled."""
    await runs.lock(scope)
    await scope.run("runs.cancel", run.id)
    await scope.run("conversations.redact", run.id)
    return await runs.get(scope, run.id)
