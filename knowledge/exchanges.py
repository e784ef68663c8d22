"""A chat as it is read: each of the owner's messages, with what has come of it so far."""

from collections import defaultdict
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import runs
from knowledge.database import Scope
from knowledge.journal.entries import ToolEvent, Turn
from knowledge.runs import Run


class Exchange(BaseModel, frozen=True):
    run: Run = Field(description="Its brief is the message.")
    steps: list[Turn | ToolEvent] = Field(description="What followed the message, oldest first.")
    writing: str = Field(description="The end of the reply, which is in no turn yet.")


async def recent(
    scope: Scope, chat_id: UUID, before: tuple[datetime, UUID] | None, limit: int
) -> list[Exchange]:
    """Newest first. `before` is a run's `created_at` and id."""
    found = await runs.recent(scope, chat_id=chat_id, before=before, limit=limit)
    # The session of a run that is queued again is that of the attempt which died.
    attempts = [run.session_id for run in found if run.status is not runs.Status.QUEUED]
    turns: dict[UUID | None, list[Turn]] = defaultdict(list)
    tools: dict[UUID | None, list[ToolEvent]] = defaultdict(list)
    for row in await scope.records("chats.turns", attempts):
        turns[row["session_id"]].append(Turn.model_validate(dict(row)))
    for row in await scope.records("chats.tool_events", attempts):
        tools[row["session_id"]].append(ToolEvent.model_validate(dict(row)))
    return [_exchange(run, turns[run.session_id], tools[run.session_id]) for run in found]


def _exchange(run: Run, turns: list[Turn], tools: list[ToolEvent]) -> Exchange:
    writing = run.output
    for turn in turns:
        # The output has no read-backs, and may be behind the turns, which were read after it.
        if turn.role == "agent":
            writing = "" if turn.text.startswith(writing) else writing.removeprefix(turn.text).lstrip()
    # The first turn is the message.
    steps: list[Turn | ToolEvent] = [*turns[1:], *tools]
    return Exchange(run=run, steps=sorted(steps, key=lambda step: step.at), writing=writing)
