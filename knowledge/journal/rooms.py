"""A session as its room's visitor finds it, who knows the room's name before there is a session."""

from uuid import UUID

from pydantic import BaseModel, Field

from knowledge.database import Scope
from knowledge.journal import transcripts
from policy.errors import NotFoundError


class Record(BaseModel, frozen=True):
    conversation: transcripts.Conversation
    memories: dict[UUID, str] = Field(
        description="The texts of what its turns recalled, unless deleted since."
    )


async def session_in(scope: Scope, room: str) -> UUID:
    session_id: UUID | None = await scope.value("calls.in_room", room)
    if session_id is None:
        raise NotFoundError(
            "This account has no session in that room.", "One begins when the agent has come."
        )
    return session_id


async def record(scope: Scope, room: str) -> Record:
    conversation = await transcripts.conversation(scope, await session_in(scope, room))
    recalled = list({memory_id for turn in conversation.turns for memory_id in turn.recalled})
    found = await scope.records("rooms.recalled", recalled)
    return Record(conversation=conversation, memories={row["id"]: row["text"] for row in found})
