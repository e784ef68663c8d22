"""Inviting colleagues, changing what they may do, and ending their access."""

from collections.abc import Sequence
from datetime import datetime
from urllib.parse import urlsplit
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import credentials, members, text
from knowledge.credentials import Issued, Kind
from knowledge.database import Database, Scope
from knowledge.members import Member, MemberRole
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings

INVITATION_DAYS = 7
MOST_INVITATION_DAYS = 30
MOST_MEMBERS = 100
_DAY = 86400


class Listed(Member, frozen=True):
    browsers: int = Field(description="How many are signed in.")
    tokens: int
    invited_until: datetime | None = Field(description="When their unused link expires.")
    used_at: datetime | None

    @property
    def access(self) -> str:
        if self.browsers:
            return "signed in"
        return "invited" if self.invited_until else "token only" if self.tokens else "signed out"


class Invitation(BaseModel, frozen=True):
    member: Member
    url: str = Field(repr=False, description="It signs one browser in, once. It is not shown again.")
    expires_at: datetime
    remarks: list[str]


class Changed(BaseModel, frozen=True):
    member: Member
    remarks: list[str]


def described(member: Member) -> str:
    """For the audit log, which names no line since it holds no number."""
    count = len(member.lines)
    lines = f" on {count} line{'s' * (count != 1)}" if member.role is MemberRole.STAFF else ""
    return f"{member.name}, {member.role}{lines}"


async def listed(scope: Scope) -> list[Listed]:
    held, found = await credentials.every(scope), []
    for member in await members.every(scope):
        own = [one for one in held if one.member_id == member.id]
        links = [one.expires_at for one in own if one.kind is Kind.LINK and one.expires_at]
        found.append(
            Listed(
                **dict(member),
                browsers=sum(one.kind is Kind.BROWSER for one in own),
                tokens=sum(one.kind is Kind.TOKEN for one in own),
                invited_until=max(links, default=None),
                used_at=max((one.used_at for one in own if one.used_at), default=None),
            )
        )
    return found


async def add(scope: Scope, name: str, role: MemberRole, line_ids: Sequence[UUID] | None) -> Member:
    """Staff for whom no lines are given get the account's only one."""
    await members.lock(scope)
    people = await members.every(scope)
    if len(people) >= MOST_MEMBERS:
        raise RefusedError(f"This account has {MOST_MEMBERS} members, which is the limit.", "Remove one.")
    return await members.add(scope, _unused(name, people), role, await _lines_for(scope, role, line_ids))


async def invite(
    scope: Scope, account_id: UUID, member: Member, console_url: str, days: int, by: UUID | None
) -> Invitation:
    """A link for a new member or for one who is signed out. Their earlier links stop working."""
    await credentials.revoke_links(scope, member.id)
    link = await credentials.issue(
        scope, account_id, Kind.LINK, "Invitation", days * _DAY, member_id=member.id, issued_by=by
    )
    remarks = _about(member)
    if urlsplit(console_url).hostname in ("127.0.0.1", "localhost", "::1"):
        remarks.append(
            "The link opens only on the machine that runs the console. For other devices, serve the console "
            "over HTTPS and set VOICE_AGENT_CONSOLE_URL to its address."
        )
    assert link.credential.expires_at
    # The secret is in the fragment, which no preview sends, and the page waits for a press before it uses it.
    url = f"{console_url}/sign-in?invited#{link.secret}"
    return Invitation(member=member, url=url, expires_at=link.credential.expires_at, remarks=remarks)


async def change(
    database: Database,
    settings: Settings,
    account_id: UUID,
    wanted: UUID | str,
    *,
    name: str | None = None,
    role: MemberRole | None = None,
    line_ids: Sequence[UUID] | None = None,
) -> Changed:
    """What is None stays as it is."""
    async with database.account(account_id) as scope:
        await members.lock(scope)
        before = await members.find(scope, wanted)
        others = [one for one in await members.every(scope) if one.id != before.id]
        role, had = role or before.role, [line.id for line in before.lines]
        if line_ids is None and role is before.role:
            line_ids = had
        if demoted := before.role is MemberRole.OWNER and role is MemberRole.STAFF:
            _keep_an_owner(before, others)
            await credentials.revoke_issued_by(scope, before.id)
        name = before.name if name is None else _unused(name, others)
        member = await members.change(scope, before.id, name, role, await _lines_for(scope, role, line_ids))
        narrowed = demoted or not all(map(member.works, had))
        rooms = await members.take_rooms(scope, member.id) if narrowed else []
    return Changed(member=member, remarks=[*_about(member), *await _close(settings, rooms)])


async def remove(database: Database, settings: Settings, account_id: UUID, wanted: UUID | str) -> Changed:
    async with database.account(account_id) as scope:
        await members.lock(scope)
        member = await members.find(scope, wanted)
        _keep_an_owner(member, [one for one in await members.every(scope) if one.id != member.id])
        rooms = await members.take_rooms(scope, member.id)
        await members.remove(scope, member.id)
    remarks = await _close(settings, rooms)
    if member.role is MemberRole.OWNER:
        remarks.append(
            "What they set up as an owner stays. "
            "Check the notifications, webhooks, calendar feeds and the owner's phone."
        )
    return Changed(member=member, remarks=remarks)


async def create_token(
    scope: Scope,
    account_id: UUID,
    name: str,
    days: int | None,
    *,
    member: UUID | str | None = None,
    role: MemberRole | None = None,
    line_ids: Sequence[UUID] | None = None,
    by: UUID | None = None,
) -> Issued:
    """It acts as a member, or as staff with lines of its own, or else as whoever makes it."""
    if member is not None:
        if role or line_ids is not None:
            raise InvalidInputError(
                "A member's token has that member's role and lines.", "Give a member, or a role and lines."
            )
        member_id: UUID | None = (await members.find(scope, member)).id
    else:
        role = role or (MemberRole.OWNER if line_ids is None else MemberRole.STAFF)
        member_id, line_ids = by, await _lines_for(scope, role, line_ids)
        if role is MemberRole.STAFF:
            if not line_ids:
                raise InvalidInputError("A staff token without a line could see nothing.", "Give it a line.")
            member_id = (await members.add(scope, text.name(name, "token"), role, line_ids, is_token=True)).id
    return await credentials.issue(
        scope, account_id, Kind.TOKEN, name, days and days * _DAY, member_id=member_id, issued_by=by
    )


def _unused(name: str, others: Sequence[Member]) -> str:
    name = text.name(name, "member")
    if any(one.name.lower() == name.lower() for one in others):
        raise InvalidInputError(
            f"There is already a member named {name!r}.", "Choose another name, or give them a new link."
        )
    return name


def _keep_an_owner(member: Member, others: Sequence[Member]) -> None:
    if not any(one.role is MemberRole.OWNER for one in others):
        raise RefusedError(f"{member.name} is the account's last owner.", "Make someone else an owner first.")


async def _lines_for(scope: Scope, role: MemberRole, given: Sequence[UUID] | None) -> list[UUID]:
    if role is MemberRole.OWNER:
        if given:
            raise InvalidInputError("An owner has every line.", "Give lines only to staff.")
        return []
    every = await members.visible_lines(scope)
    if given is None and len(every) > 1:
        numbers = ", ".join(line.number for line in every)
        raise InvalidInputError("This account has several lines.", f"Say which they work: {numbers}.")
    if not set(given or ()) <= {line.id for line in every}:
        raise NotFoundError("This account has no such line.", "It may have been removed.")
    return [line.id for line in every if given is None or line.id in given]


def _about(member: Member) -> list[str]:
    idle = member.role is MemberRole.STAFF and not member.lines
    return [f"{member.name} has no line, and sees nothing until they are given one."] if idle else []


async def _close(settings: Settings, rooms: Sequence[str]) -> list[str]:
    """Returns what there is to tell."""
    if not rooms or not (server := addresses.livekit(settings)):
        return []
    import aiohttp  # noqa: PLC0415
    from livekit import api  # noqa: PLC0415

    from telephony.livekit_client import livekit_client  # noqa: PLC0415

    try:
        async with livekit_client(server.url, server.key, server.secret) as livekit:
            for room in (await livekit.retrying.room.list_rooms(api.ListRoomsRequest(names=rooms))).rooms:
                try:
                    await livekit.retrying.room.delete_room(api.DeleteRoomRequest(room=room.name))
                except api.TwirpError as error:
                    if error.code != api.TwirpErrorCode.NOT_FOUND:
                        raise
    except (api.TwirpError, aiohttp.ClientError, TimeoutError):
        return ["LiveKit did not answer, so a conversation that they are in now may go on until it ends."]
    return []
