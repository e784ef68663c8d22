"""What consolidation has yet to read, and the pruning of what was learned long ago."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

from knowledge import memories, runs
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.fleet import lifecycle
from knowledge.learning import evidence, preferences
from knowledge.memories import Memory
from knowledge.runs import Run
from policy import text_checks
from policy.improvements import Evidence, Voice

_RECORDS = 400


class Unread(NamedTuple):
    at: datetime
    record: Evidence


async def waiting(scope: Scope, agent: Agent) -> list[UUID]:
    """The conversations with something new: the owner's first, and the oldest first."""
    return [row[0] for row in await scope.records("learning.unconsolidated", agent.id)]


async def start(scope: Scope, agent: Agent, conversation_id: UUID, seconds: float, **how: Any) -> Run:
    if "due_at" not in how:
        # Whoever asked would wait until the agent is resumed.
        await lifecycle.refuse_new(scope, agent.id)
    brief = f"Consolidate conversation {str(conversation_id)[:8]}."
    return await runs.create(
        scope, agent, runs.Kind.CONSOLIDATION, brief, timeout_seconds=seconds, about_id=conversation_id, **how
    )


async def start_due(
    scope: Scope, agent: Agent, seconds: float, idle_seconds: float, daily_calls: int
) -> None:
    """The next conversation that is closed or idle. Callers cannot use up more than half of the day's requests."""
    spent = await preferences.spent_today(scope)
    look = partial(scope.value, "learning.due_conversation", agent.id, idle_seconds, spent < daily_calls / 2)
    # Nearly every look finds nothing, and no run can end while the lock is held.
    if spent >= daily_calls or not await look():
        return
    await runs.lock(scope)
    if due := await look():
        await start(scope, agent, due, seconds, due_at=datetime.now(UTC))


async def unread(scope: Scope, conversation_id: UUID) -> list[Unread]:
    """The first of its turns and tool outcomes since the watermark."""
    rows = await scope.records("learning.unread", conversation_id, _RECORDS)
    return [Unread(row["at"], evidence.as_evidence(row)) for row in rows]


async def mark_read(scope: Scope, read: Sequence[Unread]) -> None:
    latest = {one.record.session_id: one.at for one in read}
    await scope.run("learning.mark_read", list(latest), list(latest.values()))


async def renew(scope: Scope, agent: Agent, read: Sequence[Evidence]) -> None:
    """What the owner has said again starts its retention anew. A model is told not to propose it twice."""
    said = [part for one in read if one.voice is Voice.OWNER for part in text_checks.statements(one.text)]
    terms = [(text_checks.content(statement), statement) for statement in said]
    for one in await evidence.learned(scope, agent.id):
        own = text_checks.content(one.text)
        if any(own <= its and text_checks.is_within(one.text, statement) for its, statement in terms):
            await scope.run("proposals.support", one.proposal_id)


async def prune(scope: Scope, agent: Agent, *, dry_run: bool = False) -> list[Memory]:
    """Archive what applied itself, is unchanged, and was not said again within the retention."""
    pruned = []
    for memory_id, proposal_id in await scope.records("proposals.stale", agent.id):
        memory = await scope.one(Memory, "memories.with_id", memory_id)
        if memory.source is not memories.Source.LEARNED:
            continue
        pruned.append(memory)
        if not dry_run:
            await memories.edit(scope, memory, status=memories.Status.ARCHIVED)
            await scope.run("proposals.expire", proposal_id)
    return pruned


async def begin_trial(scope: Scope) -> None:
    """Marks the point in the transaction to which `undo_trial` returns."""
    await scope.run("learning.begin_trial")


async def undo_trial(scope: Scope) -> None:
    await scope.run("learning.end_trial")
