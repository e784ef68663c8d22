"""What a journal holds. Writing an entry twice has the effect of writing it once.

Entries also rest in spool files, which a later release must read: add fields with defaults, and rename none.
"""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Literal
from uuid import UUID, uuid4

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter

from knowledge import audit
from knowledge.database import Scope
from knowledge.sessions import EndReason
from knowledge.text import storable

Text = Annotated[str, BeforeValidator(storable)]


class _Event(BaseModel, frozen=True):
    id: Text = Field(default_factory=lambda: uuid4().hex)
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Turn(_Event, frozen=True):
    type: Literal["turn"] = "turn"
    role: Literal["user", "agent"]
    text: Text
    interrupted: bool = False
    typed: bool = False
    latency_ms: dict[str, int] = {}
    recalled: tuple[UUID, ...] = ()

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("journal.turn", session_id, self)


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


class ToolEvent(_Event, frozen=True):
    """Written under one id when a call is held, when it starts and when it ends."""

    type: Literal["tool"] = "tool"
    tool: Text
    status: ToolStatus
    reason: Text
    arguments: Text | None = None
    result: Text | None = None
    duration_ms: int | None = None

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("journal.tool_event", session_id, self)


class Failure(_Event, frozen=True):
    type: Literal["error"] = "error"
    stage: Text
    message: Text
    recovered: bool = False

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

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("journal.usage", session_id, self)


class Audited(BaseModel, frozen=True):
    type: Literal["audit"] = "audit"
    decisions: tuple[audit.Decision, ...]

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await audit.append(scope, *self.decisions)


class End(_Event, frozen=True):
    type: Literal["end"] = "end"
    reason: EndReason

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("sessions.end", session_id, self.at, self.reason)
        await scope.run("journal.abandon_tools", session_id)


Entry = Turn | ToolEvent | Failure | Usage | Audited | End
ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="type")])
