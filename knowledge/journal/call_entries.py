"""The entries that only a phone call has."""

from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import BaseModel

from knowledge import notifications
from knowledge.database import Scope
from knowledge.journal.event import Event, Text
from policy import consent


class ConsentGiven(Event, frozen=True):
    """The outcome of the question or the notice, whichever way it went."""

    type: Literal["consent"] = "consent"
    status: consent.Status
    wording: str
    method: consent.Method

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("calls.consent", session_id, self.status, self.wording, self.method, self.at)


class Withdrawal(Event, frozen=True):
    type: Literal["withdrawal"] = "withdrawal"
    of: ConsentGiven
    method: consent.Method

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run(
            "calls.withdraw", session_id, self.of.wording, self.of.method, self.of.at, self.method, self.at
        )


class Progress(BaseModel, frozen=True):
    type: Literal["progress"] = "progress"
    dialled_at: datetime | None = None
    answered_at: datetime | None = None
    problem: Text | None = None
    message_begun: bool | None = None
    result: dict[str, bool | int | float | Text] = {}
    text_result: dict[str, Text] = {}

    def without_speech(self) -> Self:
        return self.model_copy(update={"text_result": {}})

    async def write(self, scope: Scope, session_id: UUID) -> None:
        times = (self.dialled_at, self.answered_at)
        await scope.run(
            "calls.progress",
            session_id,
            *times,
            self.problem,
            self.message_begun,
            self.result,
            self.text_result,
        )


class ConfirmedMessage(Event, frozen=True):
    """The caller heard it read back and said to store it, so it needs no other consent."""

    type: Literal["message"] = "message"
    text: Text

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("calls.add_message", session_id, self.id, self.at, self.text, True)
        await notifications.announce(scope, notifications.Event.MESSAGE, self.id, session_id=session_id)


class UnconfirmedMessage(Event, frozen=True):
    type: Literal["unconfirmed_message"] = "unconfirmed_message"
    text: Text

    def without_speech(self) -> None:
        return None

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("calls.add_message", session_id, self.id, self.at, self.text, False)


class DroppedMessage(Event, frozen=True):
    """Another has taken its place."""

    type: Literal["dropped_message"] = "dropped_message"
    message_id: str

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("calls.drop_message", session_id, self.message_id)
