"""The rows behind the Markdown pages of an export."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Scope


class ExportedMemory(BaseModel, frozen=True):
    status: str
    kind: str
    sensitivity: str
    audience: str
    text: str
    created_at: datetime


class ExportedConversation(BaseModel, frozen=True):
    id: UUID
    channel: str
    is_chat: bool
    name: str
    started_at: datetime
    end_reason: str | None
    imported_as: str | None
    # The rest are a call's.
    direction: str | None
    number: str | None
    contact: str | None
    consent_status: str | None
    consent_answer: str | None
    summary: str | None


class ExportedTurn(BaseModel, frozen=True):
    """A turn, or a message that a caller left."""

    at: datetime
    role: str
    speaker: str | None
    text: str


async def memories(scope: Scope, agent_id: UUID) -> list[ExportedMemory]:
    return await scope.all(ExportedMemory, "export.memories", agent_id)


async def conversations(scope: Scope, agent_id: UUID) -> list[ExportedConversation]:
    return await scope.all(ExportedConversation, "export.conversations", agent_id)


async def turns(scope: Scope, session_id: UUID) -> list[ExportedTurn]:
    return await scope.all(ExportedTurn, "export.spoken", session_id)
