"""Calls out on which a person talks in the agent's place."""

from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Scope
from knowledge.transfers import new_identity


class Speaker(BaseModel, frozen=True):
    """Whom the second room of such a call admits."""

    session_id: UUID
    identity: str

    @property
    def room(self) -> str:
        return f"speaker-{self.session_id.hex}"


async def add_speaker(scope: Scope, session_id: UUID, member_id: UUID) -> Speaker:
    return await scope.one(Speaker, "call_backs.add_speaker", session_id, new_identity(), member_id)


async def speaker(scope: Scope, session_id: UUID) -> Speaker | None:
    """None for a call of the agent's."""
    return await scope.first(Speaker, "call_backs.speaker", session_id)


async def is_allowed(scope: Scope, session_id: UUID) -> bool:
    """Whether its speaker is still a member, and has the line."""
    return bool(await scope.value("call_backs.is_allowed", session_id))


async def is_under_way(scope: Scope, number: str, member_id: UUID) -> bool:
    """This member's own try counts only once it is dialled, since they may have given it up before."""
    return bool(await scope.value("call_backs.is_under_way", number, member_id))
