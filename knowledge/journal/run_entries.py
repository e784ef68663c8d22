"""The entries that only a run has."""

from typing import Literal
from uuid import UUID

from knowledge import runs
from knowledge.database import Scope
from knowledge.journal.event import Event, Text


class Written(Event, frozen=True):
    """The reply so far, for whoever follows it."""

    type: Literal["written"] = "written"
    text: Text

    def without_speech(self) -> None:
        return None

    async def write(self, scope: Scope, session_id: UUID) -> None:
        # Before the row, as a cancellation takes them: a `Finished` may follow in this transaction.
        await runs.lock(scope)
        await scope.run("runs.write", session_id, self.text)


class Finished(Event, frozen=True):
    type: Literal["finished"] = "finished"
    status: runs.Status
    output: Text = ""
    error: Text | None = None

    def without_speech(self) -> None:
        return None

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await runs.finish(scope, session_id, self.status, self.output, self.error)
