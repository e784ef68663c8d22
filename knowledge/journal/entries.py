"""What a journal holds. Writing an entry twice has the effect of writing it once.

Entries also rest in spool files, which a later release must read: add fields with defaults, and rename none.
"""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, TypeAdapter

from knowledge import audit, notices
from knowledge.database import Scope
from knowledge.journal.call_entries import (
    ConfirmedMessage,
    ConsentGiven,
    DroppedMessage,
    Progress,
    UnconfirmedMessage,
    Withdrawal,
)
from knowledge.journal.event import Event, Text
from knowledge.journal.run_entries import Finished, Written
from knowledge.learning import analysis
from knowledge.recall import index
from knowledge.sessions import EndReason

NO_SUCH_TOOL = "there is no such tool"


class Turn(Event, frozen=True):
    type: Literal["turn"] = "turn"
    role: Literal["user", "agent"]
    text: Text
    interrupted: bool = False
    typed: bool = False
    latency_ms: dict[str, int] = Field(default_factory=dict)
    recalled: tuple[UUID, ...] = ()
    # Of an imported turn.
    speaker: str | None = None

    def without_speech(self) -> None:
        return None

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("journal.turn", session_id, self)


class Heard(Event, frozen=True):
    """The words so far of a turn that has not ended. It is only spooled, and lands if the process dies."""

    type: Literal["heard"] = "heard"
    text: Text

    def without_speech(self) -> None:
        return None

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await Turn(id=self.id, at=self.at, role="user", text=self.text).write(scope, session_id)


class ToolStatus(StrEnum):
    HELD = "held"
    RUNNING = "running"
    OK = "ok"
    DENIED = "denied"
    INVALID = "invalid"
    FAILED = "failed"
    TIMED_OUT = "timed_out"
    UNKNOWN = "outcome_unknown"
    DECLINED = "declined"
    EXPIRED = "expired"
    DUPLICATE = "duplicate"


class ToolEvent(Event, frozen=True):
    """Written under one id when a call is held, when it starts and when it ends."""

    type: Literal["tool"] = "tool"
    tool: Text
    status: ToolStatus
    reason: Text
    arguments: Text | None = None
    result: Text | None = None
    duration_ms: int | None = None
    ended_at: datetime | None = None

    def without_speech(self) -> Self:
        # An invented name is the model's own words.
        tool = "" if self.reason == NO_SUCH_TOOL else self.tool
        return self.model_copy(update={"tool": tool, "arguments": None, "result": None})

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("journal.tool_event", session_id, self)


class Failure(Event, frozen=True):
    type: Literal["error"] = "error"
    stage: Text
    message: Text
    recovered: bool = False

    def without_speech(self) -> Self:
        return self.model_copy(update={"message": ""})

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("journal.error", session_id, self)


class Usage(BaseModel, frozen=True):
    """The session's total so far for one model."""

    type: Literal["usage"] = "usage"
    stage: Text
    provider: Text
    model: Text
    input_tokens: int = 0
    output_tokens: int = 0
    characters: int = 0
    audio_seconds: float = 0

    def without_speech(self) -> Self:
        return self

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("journal.usage", session_id, self)


class Audited(BaseModel, frozen=True):
    type: Literal["audit"] = "audit"
    decisions: tuple[audit.Decision, ...]

    def without_speech(self) -> Self:
        return self

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await audit.append(scope, *self.decisions)


class Noticed(BaseModel, frozen=True):
    """A notice that holds no speech, and is not about this session alone."""

    type: Literal["notice"] = "notice"
    kind: Text
    subject: Text
    text: Text

    def without_speech(self) -> Self:
        return self

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await notices.post(scope, self.kind, self.subject, self.text)


class End(Event, frozen=True):
    type: Literal["end"] = "end"
    reason: EndReason

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("sessions.end", session_id, self.at, self.reason)
        await scope.run("journal.abandon_tools", session_id)
        await index.shelve_session(scope, session_id)
        if self.reason in (EndReason.ERROR, EndReason.TIME_LIMIT):
            await analysis.after_failure(scope, session_id)


Entry = (
    Turn
    | Heard
    | ToolEvent
    | Failure
    | Usage
    | Audited
    | Noticed
    | End
    | ConsentGiven
    | Withdrawal
    | Progress
    | ConfirmedMessage
    | UnconfirmedMessage
    | DroppedMessage
    | Written
    | Finished
)
ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="type")])


def replaces_heard(entry: Entry) -> bool:
    return isinstance(entry, Heard) or (isinstance(entry, Turn) and entry.role == "user" and not entry.typed)
