"""The console's server, its sign-in links, and the API's tokens."""

import sys
from typing import Annotated

import typer

from knowledge import credentials
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.member import Lines, RoleOption, audited, lines_named, role_named
from voice_agent.cli.output import moment, table
from voice_agent.runtime import addresses, logs
from voice_agent.services import members
from voice_agent.web.links import sign_in_link

app = group()
token_app = group()


@command(app)
async def serve(ctx: CommandContext) -> None:
    """Run the API and the console alone."""
    from voice_agent.web import server  # noqa: PLC0415

    settings = ctx.settings
    logs.configure(settings.log_level)
    async with (
        ctx.opened(server.CONNECTIONS) as (database, account, _),
        server.as_a_service(database, settings) as stop,
    ):
        url = addresses.console_url(settings)
        # A link must not end up in a service's log.
        link = await sign_in_link(database, settings, account.id) if sys.stdout.isatty() else None
        how = f"Sign in: {link}" if link else "`voice-agent console` prints a sign-in link."
        ctx.show({"console_url": url}, f"The console is at {url}\n{how}")
        await stop.wait()


@command(app)
async def console(ctx: CommandContext) -> None:
    """Print a link that signs one browser in to this account's console.

    The link works once.
    """
    async with ctx.opened() as (database, account, _):
        link = await sign_in_link(database, ctx.settings, account.id)
    ctx.show({"url": link}, link)


@command(token_app)
async def create(
    ctx: CommandContext,
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="What it is for.")] = "Token",
    days: Annotated[int | None, typer.Option(min=1, max=3660, help="Else it does not expire.")] = None,
    member: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whom it acts as. It ends when they are removed.")
    ] = None,
    role: RoleOption = None,
    line: Lines = None,
) -> None:
    """Make a bearer token for the API. It is shown once.

    It can do all that the first owner can, unless you give it a member, or the role staff and lines.
    Only its hash is stored. A token that expires cannot make another.
    """
    async with ctx.scope() as (scope, agent):
        stored, token = await members.create_token(
            scope,
            agent.account_id,
            name,
            days,
            member=member,
            role=role_named(role),
            line_ids=await lines_named(scope, line),
        )
        await audited(scope, f"create token: {stored.described}")
    ctx.show(stored.model_dump() | {"token": token}, token)


@command(token_app, "list")
async def list_tokens(ctx: CommandContext) -> None:
    """List the tokens, the unused sign-in links and the browsers that are signed in."""
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        found = await credentials.every(scope)
    rows = [
        (
            str(one.id)[:8],
            one.kind,
            one.member,
            one.role,
            *(moment(at, account.time_zone) if at else "never" for at in (one.used_at, one.expires_at)),
            one.name,
        )
        for one in found
    ]
    ctx.show(
        found,
        table(("id", "kind", "acts as", "role", "last used", "expires", "name"), rows, "There are none."),
    )


@command(token_app)
async def rename(
    ctx: CommandContext,
    token: Annotated[str, typer.Argument(metavar="ID", help="An id, its start, or a name.")],
    new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")],
) -> None:
    """Rename a token or a browser's sign-in. It keeps working."""
    async with ctx.scope() as (scope, _):
        renamed = await credentials.rename(scope, (await credentials.named(scope, token)).id, new_name)
        await audited(scope, f"rename token: {renamed.described}")
    ctx.show(renamed, f"It is now {renamed.name}.")


@command(token_app)
async def revoke(
    ctx: CommandContext,
    token: Annotated[str, typer.Argument(metavar="ID", help="An id, its start, or a name.")],
) -> None:
    """End a token, a link or a browser's sign-in at once."""
    async with ctx.scope() as (scope, _):
        revoked = await credentials.revoke(scope, token)
        await audited(scope, f"revoke token: {revoked.described}")
    ctx.show(revoked, f"Revoked: {revoked.name}.")
