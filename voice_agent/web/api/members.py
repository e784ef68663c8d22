"""The account's members, and their invitations."""

from uuid import UUID

from pydantic import Field

from knowledge import members
from knowledge.database import Scope
from knowledge.members import Member, MemberRole
from voice_agent.services import members as service
from voice_agent.services.members import Changed, Invitation, Listed
from voice_agent.web import auth
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Members")


class InvitationLife(Input, frozen=True):
    days: int = Field(service.INVITATION_DAYS, ge=1, le=service.MOST_INVITATION_DAYS)


class NewMember(InvitationLife, frozen=True):
    name: str = Field(max_length=200)
    role: MemberRole = MemberRole.STAFF
    line_ids: list[UUID] | None = Field(
        None, max_length=1000, description="For staff. Needed if the account has several lines."
    )


class MemberChange(Input, frozen=True):
    """What is left out stays as it is."""

    name: str | None = Field(None, max_length=200)
    role: MemberRole | None = None
    line_ids: list[UUID] | None = Field(None, max_length=1000, description="In place of all theirs.")


@routes.get("/members", staff=True)
async def list_members(ctx: RequestContext, query: Paging) -> Page[Member]:
    """Oldest first. Staff are shown only those lines of a colleague that they work too."""
    async with ctx.scope() as scope:
        return query.among(await members.every(scope), lambda one: f"{one.created_at} {one.id}")


@routes.get("/members/access")
async def list_member_access(ctx: RequestContext, query: Paging) -> Page[Listed]:
    """The members, each with whether they are invited or signed in."""
    async with ctx.scope() as scope:
        return query.among(await service.listed(scope), lambda one: f"{one.created_at} {one.id}")


@routes.post("/members", 201)
async def invite_member(ctx: RequestContext, body: NewMember) -> Invitation:
    """Add a member, and get the link by which they join."""
    async with ctx.scope() as scope:
        return await _invite(ctx, scope, await service.add(scope, body.name, body.role, body.line_ids), body)


@routes.post("/members/{member_id}/invitation", 201)
async def invite_member_again(ctx: RequestContext, member_id: UUID, body: InvitationLife) -> Invitation:
    """A new link for a member, in place of their unused ones."""
    async with ctx.scope() as scope:
        return await _invite(ctx, scope, await members.find(scope, member_id), body)


@routes.patch("/members/{member_id}")
async def change_member(ctx: RequestContext, member_id: UUID, body: MemberChange) -> Changed:
    """Change their name, role or lines. It holds at once."""
    changed = await service.change(ctx.database, ctx.settings, ctx.account_id, member_id, **dict(body))
    ctx.subject = service.described(changed.member)
    return changed


@routes.delete("/members/{member_id}")
async def remove_member(ctx: RequestContext, member_id: UUID) -> Changed:
    """End their browsers, tokens and conversations at once, and free what was assigned to them."""
    removed = await service.remove(ctx.database, ctx.settings, ctx.account_id, member_id)
    ctx.subject = service.described(removed.member)
    return removed


async def _invite(ctx: RequestContext, scope: Scope, member: Member, life: InvitationLife) -> Invitation:
    auth.refuse_expiring_token(ctx.credential)
    ctx.subject = service.described(member)
    url = auth.console_url(ctx.request)
    return await service.invite(scope, ctx.account_id, member, url, life.days, ctx.actor.member_id)
