"""The people of an account: owners, who may do everything, and staff, who work the lines given to them."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge.accounts import Account
from knowledge.database import Scope
from policy.errors import NotFoundError


class MemberRole(StrEnum):
    OWNER = "owner"
    STAFF = "staff"


class Actor(BaseModel, frozen=True):
    """Who does something."""

    member_id: UUID
    name: str
    role: MemberRole

    @property
    def is_staff(self) -> bool:
        return self.role is MemberRole.STAFF


class LineNumber(BaseModel, frozen=True):
    id: UUID
    number: str
    name: str = ""


class Member(BaseModel, frozen=True):
    id: UUID
    name: str
    role: MemberRole
    lines: list[LineNumber] = Field(description="Of staff. An owner has every line.")
    is_token: bool = Field(exclude=True)
    created_at: datetime

    def works(self, line_id: UUID) -> bool:
        return self.role is MemberRole.OWNER or any(line.id == line_id for line in self.lines)


async def every(scope: Scope) -> list[Member]:
    """The people, oldest first."""
    return await scope.all(Member, "members.list", None)


async def get(scope: Scope, member_id: UUID) -> Member:
    if member := await scope.first(Member, "members.list", member_id):
        return member
    raise NotFoundError("There is no member with that id.", "`voice-agent member list` shows them.")


async def find(scope: Scope, id_or_name: UUID | str) -> Member:
    """A person, by their whole id, their name, their first name or the start of their id."""
    wanted, people = " ".join(str(id_or_name).lower().split()), await every(scope)
    found = (
        [one for one in people if str(one.id) == wanted]
        or [one for one in people if one.name.lower() == wanted]
        or [one for one in people if one.name.lower().startswith(f"{wanted} ")]
        or [one for one in people if len(wanted) >= 8 and str(one.id).startswith(wanted)]
    )
    if len(found) != 1:
        how_many = "Several members have" if found else "No member has"
        raise NotFoundError(f"{how_many} that name or id.", "`voice-agent member list` shows them.")
    return found[0]


async def first_owner(scope: Scope) -> Actor:
    """The owner of longest standing, as whom the command line and the owner's conversation act."""
    return await scope.one(Actor, "members.first_owner")


async def visible_lines(scope: Scope) -> list[LineNumber]:
    """All of the account's, or in a staff member's scope their own."""
    return await scope.all(LineNumber, "members.lines")


async def visible_account(scope: Scope) -> Account:
    """What staff too may know of the account: its name and its time zone."""
    return await scope.one(Account, "members.account")


async def lock(scope: Scope) -> None:
    """Nobody else changes the account's members until the transaction ends."""
    await scope.run("members.lock")


async def add(
    scope: Scope, name: str, role: MemberRole, line_ids: Sequence[UUID], *, is_token: bool = False
) -> Member:
    return await get(scope, await scope.value("members.add", name, role, is_token, line_ids))


async def change(
    scope: Scope, member_id: UUID, name: str, role: MemberRole, line_ids: Sequence[UUID]
) -> Member:
    await scope.run("members.change", member_id, name, role, line_ids)
    return await get(scope, member_id)


async def note_room(scope: Scope, member_id: UUID, room: str) -> None:
    await scope.run("members.note_room", member_id, room)


async def take_rooms(scope: Scope, member_id: UUID) -> list[str]:
    """The rooms that they have tokens for. A session that has not begun in one never will."""
    return [room for (room,) in await scope.records("members.take_rooms", member_id)]


async def remove(scope: Scope, member_id: UUID) -> None:
    """Their tokens, links and browsers go with them, and those that they made for others."""
    await scope.run("members.remove", member_id)
