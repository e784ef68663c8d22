"""The entries by which a session's words are erased with the calls that they came from."""

from typing import Literal
from uuid import UUID

from knowledge import readings
from knowledge.database import Scope
from knowledge.journal.event import Event


class Read(Event, frozen=True):
    type: Literal["read"] = "read"
    sources: tuple[UUID, ...]

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await readings.note(scope, session_id, self.sources, self.at)


class Forgot(Event, frozen=True):
    """The model is no longer shown what came of these erased readings, so its replies are stored again."""

    type: Literal["forgot"] = "forgot"
    readings: tuple[UUID, ...]

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("readings.forget", session_id, self.readings, self.at)
