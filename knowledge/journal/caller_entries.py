"""The entries of a line's intake, and of remembering a caller."""

from typing import Literal, Self
from uuid import UUID

from pydantic import Field, field_validator

from knowledge.database import Scope
from knowledge.journal.event import Event, Text
from knowledge.text import storable
from policy import consent
from policy.intake import IntakeAnswer
from policy.returning import Recognition


class IntakeGiven(Event, frozen=True):
    """All of a call's answers that are confirmed, or all that are not. Confirmed ones need no other consent."""

    type: Literal["intake"] = "intake"
    answers: tuple[IntakeAnswer, ...]
    confirmed: bool

    @field_validator("answers")
    @classmethod
    def _storable(cls, answers: tuple[IntakeAnswer, ...]) -> tuple[IntakeAnswer, ...]:
        return tuple(one.model_copy(update={"value": one.value and storable(one.value)}) for one in answers)

    def without_speech(self) -> Self | None:
        return self if self.confirmed else None

    async def write(self, scope: Scope, session_id: UUID) -> None:
        answers = [one.model_dump() for one in self.answers]
        await scope.run("calls.set_intake", session_id, self.confirmed, self.at, answers)
        if self.confirmed:
            await scope.run("calls.drop_unconfirmed_intake", session_id, self.at)


class Remembered(Event, frozen=True):
    """The caller heard the name and agreed that it is kept, so it needs no other consent."""

    type: Literal["remembered"] = "remembered"
    caller_id: UUID
    name: Text
    greet_by_name: bool
    wording: str
    method: consent.Method

    async def write(self, scope: Scope, session_id: UUID) -> None:
        for line_id, number in await scope.records("remembered.settle", session_id, Recognition.AGREED):
            # Someone who has a PIN is not replaced.
            await scope.run("remembered.remove_earlier", line_id, number, self.at, False)
            given = (self.name, self.greet_by_name, session_id, self.wording, self.method, self.at)
            await scope.run("remembered.add", self.caller_id, line_id, number, *given)


class NotRemembered(Event, frozen=True):
    type: Literal["not_remembered"] = "not_remembered"
    forgotten: bool

    async def write(self, scope: Scope, session_id: UUID) -> None:
        outcome = Recognition.FORGOTTEN if self.forgotten else Recognition.DECLINED
        for line_id, number in await scope.records("remembered.settle", session_id, outcome):
            await scope.run("remembered.remove_earlier", line_id, number, self.at, self.forgotten)


class CallClaimed(Event, frozen=True):
    """A remembered caller keyed their PIN on this call, or chose one."""

    type: Literal["call_claimed"] = "call_claimed"
    caller_id: UUID
    # Of the one that they chose, in hexadecimal.
    pin_hash: str | None = Field(None, repr=False)

    async def write(self, scope: Scope, session_id: UUID) -> None:
        # If another call has set one meanwhile, this call must not become theirs.
        if self.pin_hash is None or await scope.value(
            "remembered.set_pin", self.caller_id, bytes.fromhex(self.pin_hash)
        ):
            await scope.run("remembered.claim_call", self.caller_id, session_id)
