"""Notices for the owner."""

from typing import Annotated

import typer

from knowledge import notices
from voice_agent.cli.command import CommandContext, LimitOption, command, group
from voice_agent.cli.output import moment, table

app = group()


@command(app, "list")
async def list_notices(
    ctx: CommandContext,
    everything: Annotated[bool, typer.Option("--all", help="Those that were read, too.")] = False,
    limit: LimitOption = 50,
) -> None:
    """List unread notices, newest first."""
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        found = await notices.recent(scope, include_read=everything, limit=limit)
    rows = [(moment(notice.created_at, account.time_zone), notice.text) for notice in found]
    ctx.show(found, table((), rows, "No notices."))


@command(app)
async def read(ctx: CommandContext) -> None:
    """Mark every notice as read."""
    async with ctx.scope() as (scope, _):
        count = await notices.mark_read(scope)
    ctx.show({"read": count}, f"Marked {count} as read.")
