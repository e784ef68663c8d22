"""Signing in and out, and the account's tokens."""

import re
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import accounts, agents, credentials, members
from knowledge.accounts import Account
from knowledge.credentials import Credential, Kind
from knowledge.members import Actor, LineNumber, MemberRole
from policy.errors import RefusedError
from policy.lifecycle import State
from voice_agent.services import members as service
from voice_agent.web import auth
from voice_agent.web.links import sign_in_link
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Access")

# Each names those before it in its User-Agent too.
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}


class SignIn(Input, frozen=True):
    link: str = Field(max_length=200, description="What follows the # of a sign-in link.")


class AgentName(BaseModel, frozen=True):
    id: UUID
    name: str
    is_default: bool
    state: State


class Me(BaseModel, frozen=True):
    account: Account
    credential: Credential
    member: Actor
    lines: list[LineNumber] = Field(description="Those that the member works.")
    agents: list[AgentName] = Field(description="None for staff.")


class NewToken(Input, frozen=True):
    name: str
    days: int | None = Field(None, ge=1, le=3660)
    member_id: UUID | None = Field(None, description="Whom it acts as, in place of yourself.")
    role: MemberRole | None = Field(None, description="`staff` for a token with lines of its own.")
    line_ids: list[UUID] | None = Field(None, max_length=1000)


class SignInLink(BaseModel, frozen=True):
    url: str = Field(description="It signs one browser in, once.")


class TokenChange(Input, frozen=True):
    name: str = Field(max_length=200)


class IssuedToken(BaseModel, frozen=True):
    credential: Credential
    token: str = Field(description="Shown this once.")


@routes.post("/sign-in", public=True)
async def sign_in(ctx: RequestContext, body: SignIn) -> None:
    """Use a one-time link up, and get the console's cookie."""
    auth.check_origin(ctx.request, needed=False)
    said = ctx.request.headers.get("User-Agent", "")
    browser = next((name for mark, name in _BROWSERS.items() if mark in said), "A browser")
    system = re.search("Android|iPhone|iPad|Windows|Mac|Linux", said)
    name = f"{browser} on {system[0]}" if system else browser
    key, seconds = auth.browser_key(ctx.request), ctx.settings.sign_in_seconds
    if not (issued := await credentials.sign_in(ctx.database, body.link, name, seconds, key)):
        raise auth.auth_failure(ctx.request, "This link has been used, or has expired.")
    ctx.cookies[ctx.request.app[auth.COOKIE]] = issued.secret + (auth.NEEDS_KEY if key else "")
    ctx.signed_in, ctx.subject = issued.credential, name


@routes.post("/me/sign-in-link", 201, staff=True)
async def create_sign_in_link(ctx: RequestContext) -> SignInLink:
    """A link with which a member who is signed in signs in on another device."""
    if ctx.credential.kind is not Kind.BROWSER:
        raise RefusedError("A token cannot make a link for itself.", "Use the console.")
    url, member_id = auth.console_url(ctx.request), ctx.actor.member_id
    link = await sign_in_link(ctx.account_database, ctx.settings, ctx.account_id, url, member_id)
    # A person passes it on, perhaps by mail, so it waits for a press as an invitation does.
    return SignInLink(url=link.replace("#", "?invited#"))


@routes.post("/sign-out", staff=True)
async def sign_out(ctx: RequestContext) -> None:
    """End this browser's sign-in. A token is left as it is."""
    if ctx.credential.kind is Kind.BROWSER:
        async with ctx.account_database.account(ctx.account_id) as scope:
            await credentials.revoke(scope, ctx.credential.id)
        ctx.cookies[ctx.request.app[auth.COOKIE]] = None


@routes.get("/me", staff=True)
async def me(ctx: RequestContext) -> Me:
    """Who the request acts as, in which account, and its agents.

    It renews a staff member's sign-in, since they have no command line to get a new link from.
    """
    if ctx.actor.is_staff and ctx.credential.kind is Kind.BROWSER:
        async with ctx.account_database.account(ctx.account_id) as scope:
            await credentials.renew(scope, ctx.credential.id, ctx.settings.sign_in_seconds)
        cookie = ctx.request.app[auth.COOKIE]
        ctx.cookies[cookie] = ctx.request.cookies[cookie]
    async with ctx.scope() as scope:
        if ctx.actor.is_staff:
            account, every = await members.visible_account(scope), []
        else:
            account, every = await accounts.current(scope), await agents.every(scope)
        lines = await members.visible_lines(scope)
    named = [AgentName(**dict(one)) for one in every]
    return Me(account=account, credential=ctx.credential, member=ctx.actor, lines=lines, agents=named)


@routes.get("/tokens")
async def list_tokens(ctx: RequestContext, query: Paging) -> Page[Credential]:
    """The tokens, the unused sign-in links and the browsers that are signed in."""
    async with ctx.scope() as scope:
        return query.among(
            await credentials.every(scope), lambda one: f"{one.created_at} {one.id}", reverse=True
        )


@routes.post("/tokens", 201)
async def create_token(ctx: RequestContext, body: NewToken) -> IssuedToken:
    """Make a bearer token."""
    auth.refuse_expiring_token(ctx.credential)
    async with ctx.scope() as scope:
        stored, token = await service.create_token(
            scope,
            ctx.account_id,
            body.name,
            body.days,
            member=body.member_id,
            role=body.role,
            line_ids=body.line_ids,
            by=ctx.actor.member_id,
        )
    ctx.subject = stored.described
    return IssuedToken(credential=stored, token=token)


@routes.patch("/tokens/{token_id}")
async def rename_token(ctx: RequestContext, token_id: UUID, body: TokenChange) -> Credential:
    """Rename a token or a browser's sign-in. It keeps working."""
    async with ctx.scope() as scope:
        renamed = await credentials.rename(scope, token_id, body.name)
    ctx.subject = renamed.described
    return renamed


@routes.delete("/tokens/{token_id}")
async def revoke_token(ctx: RequestContext, token_id: UUID) -> None:
    """End a token, a link or a browser's sign-in."""
    async with ctx.scope() as scope:
        revoked = await credentials.revoke(scope, token_id)
    ctx.subject = revoked.described
