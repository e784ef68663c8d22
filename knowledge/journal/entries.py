"""What a journal holds. Writing an entry twice has the effect of writing it once.

Entries also rest in spool files, which a later release must read: add fields with defaults, and rename none.
"""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import BaseModel, Field, TypeAdapter

from knowledge import audit, costs, notices
from knowledge.database import Scope
from knowledge.journal.call_entries import (
    ConfirmedMessage,
    ConsentGiven,
    DroppedMessage,
    Progress,
    UnconfirmedMessage,
    Withdrawal,
)
from knowledge.journal.caller_entries import CallClaimed, IntakeGiven, NotRemembered, Remembered
from knowledge.journal.event import Event, Text
from knowledge.journal.reading_entries import Forgot, Read
from knowledge.journal.run_entries import Finished, Written
from knowledge.journal.transfer_entries import TransferProgress
from knowledge.learning import analysis
from knowledge.recall import index
from knowledge.recall.sources import CitedSource
from knowledge.sessions import EndReason

NO_SUCH_TOOL = "there is no such tool"


class Turn(Event, frozen=True):
    """What one side said."""

    type: Literal["turn"] = "turn"
    role: Literal["user", "agent"]
    text: Text
    """An interrupted reply has only the words that were played."""
    interrupted: bool = False
    typed: bool = False
    latency_ms: dict[str, int] = Field(default_factory=dict)
    """`stt` and `end_of_turn` on a user's turn. On the agent's, `llm` (to the first token), `tts` (to the
    first audio) and `reply` (from the end of the user's speech).
    """
    recalled: tuple[UUID, ...] = ()
    """The ids of the memories that were recalled for it."""
    sources: tuple[CitedSource, ...] = ()
    """The places in documents whose words the agent's reply repeats."""
    unanswered: bool = False
    """Whether the agent told a caller that it does not know the answer to their question."""
    speaker: str | None = None
    """The speaker's name, if the turn was imported."""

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
    """What became of a tool call."""

    HELD = "held"
    """It waits for approval."""
    RUNNING = "running"
    """It is under way."""
    OK = "ok"
    """It succeeded."""
    DENIED = "denied"
    """The session does not have the tool, or it has been revoked or changed since the session began."""
    INVALID = "invalid"
    """The arguments are not JSON, or do not fit the tool's schema."""
    FAILED = "failed"
    """The tool failed, or its server could not be reached."""
    TIMED_OUT = "timed_out"
    """A built-in tool, or an App's read-only one, passed the deadline."""
    UNKNOWN = "outcome_unknown"
    """It was sent, and then the deadline passed, the connection broke or the session was lost; or Postgres did not
    confirm a built-in tool's change. It is not sent again.
    """
    DECLINED = "declined"
    """The owner said no."""
    CALLER_DECLINED = "caller_declined"
    """The caller said no, or turned to something else. Nothing went wrong."""
    EXPIRED = "expired"
    """The approval did not come in time."""
    DUPLICATE = "duplicate"
    """The same call to a server had just been made. The model got the first result."""


class ToolEvent(Event, frozen=True):
    """One tool call. It is written under one id when it is held, when it starts and when it ends."""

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
    """An error in one stage of a session."""

    type: Literal["error"] = "error"
    stage: Text
    message: Text
    """A model's explanation may quote what was said, so a call keeps it only with consent."""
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
    # These are among the input and output tokens, and have prices of their own. Audio that came from the cache
    # counts as read from it, and not as audio.
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    input_audio_tokens: int = 0
    output_audio_tokens: int = 0

    def without_speech(self) -> Self:
        return self

    async def write(self, scope: Scope, session_id: UUID) -> None:
        await scope.run("journal.usage", session_id, self)
        await costs.mark_stale(scope, session_id)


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
        await index.index_session(scope, session_id)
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
    | TransferProgress
    | ConfirmedMessage
    | UnconfirmedMessage
    | DroppedMessage
    | IntakeGiven
    | Remembered
    | NotRemembered
    | CallClaimed
    | Written
    | Finished
    | Read
    | Forgot
)
ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="type")])


def replaces_heard(entry: Entry) -> bool:
    return isinstance(entry, Heard) or (isinstance(entry, Turn) and entry.role == "user" and not entry.typed)
