"""All that is stored about one run."""

from uuid import UUID

from pydantic import BaseModel

from knowledge import runs
from knowledge.database import Scope
from knowledge.journal import transcripts
from knowledge.journal.entries import Failure, ToolEvent, Usage
from knowledge.runs import Run
from policy.resolution import Policy


class RelatedRun(BaseModel, frozen=True):
    id: UUID
    parent_run_id: UUID | None
    agent: str
    kind: runs.Kind
    status: runs.Status
    # Its start.
    brief: str


class RunReport(BaseModel, frozen=True):
    """The tool events, errors, usage and policy are the latest attempt's."""

    run: Run
    events: list[runs.Event]
    tool_events: list[ToolEvent]
    errors: list[Failure]
    usage: list[Usage]
    policy: Policy | None
    # Every run under its root, itself too, oldest first.
    lineage: list[RelatedRun]


async def of(scope: Scope, run: Run) -> RunReport:
    stored = await transcripts.conversation(scope, run.session_id) if run.session_id else None
    root = (run.root_run_id, None) if run.root_run_id else (run.id, run.root_session_id)
    return RunReport(
        run=run,
        events=await runs.events(scope, run.id),
        tool_events=stored.tool_events if stored else [],
        errors=stored.errors if stored else [],
        usage=stored.usage if stored else [],
        policy=stored.policy_snapshots[0].policy if stored and stored.policy_snapshots else None,
        lineage=await scope.all(RelatedRun, "runs.lineage", *root),
    )
