"""Consolidation that the owner asks for: one run after another until nothing is new, and then the pruning.

Whoever asked keeps the runs so far, so no process has to outlive them.
"""

from collections.abc import Sequence
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import runs
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.learning import consolidation, proposals
from knowledge.learning.proposals import Proposal
from knowledge.memories import Memory
from knowledge.runs import Run
from policy.errors import NotFoundError


class Summary(BaseModel, frozen=True):
    improvements: list[Proposal]
    pruned: list[Memory]
    stopped: bool = Field(description="The last run did not succeed, and the rest was left unread.")


class Progress(BaseModel, frozen=True):
    run_ids: list[UUID] = Field(description="To give again once the last of them is over.")
    summary: Summary | None = Field(description="Once nothing is left to do.")


async def start_next(
    scope: Scope, agent: Agent, done: Sequence[Run], seconds: float, *, dry_run: bool
) -> Run | None:
    """None if nothing is left, or the last run has failed."""
    waiting = await consolidation.waiting(scope, agent)
    # A dry run leaves its conversation unread.
    tried = {run.about_id for run in done if dry_run}
    left = [one for one in waiting if one not in tried]
    if not left or _has_stopped(done, waiting):
        return None
    return await consolidation.start(scope, agent, left[0], seconds, dry_run=dry_run)


async def conclude(scope: Scope, agent: Agent, done: Sequence[Run], *, dry_run: bool) -> Summary:
    stopped = _has_stopped(done, await consolidation.waiting(scope, agent))
    pruned = await consolidation.prune(scope, agent, dry_run=dry_run)
    made = [
        one
        for run in done
        if run.session_id
        for one in (await proposals.page(scope, session_id=run.session_id)).proposals
    ]
    return Summary(improvements=made, pruned=pruned, stopped=stopped)


async def advance(
    scope: Scope, agent: Agent, run_ids: Sequence[UUID], seconds: float, *, dry_run: bool
) -> Progress:
    """Whichever step is next, for a caller that cannot wait. While a run is under way, that is none."""
    done = [await runs.get(scope, run_id) for run_id in run_ids]
    if any(
        (run.agent_id, run.kind, run.dry_run) != (agent.id, runs.Kind.CONSOLIDATION, dry_run) for run in done
    ):
        raise NotFoundError("One of those runs is not of this consolidation.", "Start again without them.")
    if not all(run.over for run in done):
        return Progress(run_ids=list(run_ids), summary=None)
    if started := await start_next(scope, agent, done, seconds, dry_run=dry_run):
        return Progress(run_ids=[*run_ids, started.id], summary=None)
    return Progress(run_ids=list(run_ids), summary=await conclude(scope, agent, done, dry_run=dry_run))


def _has_stopped(done: Sequence[Run], waiting: Sequence[UUID]) -> bool:
    if not done or done[-1].status is runs.Status.SUCCEEDED:
        return False
    # It is also skipped if a run that was due has read the conversation first.
    return done[-1].status is not runs.Status.SKIPPED or done[-1].about_id in waiting
