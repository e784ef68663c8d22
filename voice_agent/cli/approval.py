"""Calls that wait for the owner."""

import json
from typing import Annotated

import typer

from knowledge import approvals
from voice_agent.cli.command import CommandContext, LimitOption, command, group
from voice_agent.cli.output import moment

app = group()

Id = Annotated[str, typer.Argument(metavar="ID", help="An id from `approval list`, or its start.")]


@command(app, "list")
async def list_approvals(
    ctx: CommandContext,
    everything: Annotated[bool, typer.Option("--all", help="Those that are settled, too.")] = False,
    limit: LimitOption = 50,
) -> None:
    """List the calls that are waiting, with their exact arguments."""
    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        found = await approvals.recent(scope, pending_only=not everything, limit=limit)
    found = [one for one in found if ctx.agent is None or one.agent_id == agent.id]
    # Whole and unwrapped: this is what a yes is given to.
    blocks = [
        f"{str(one.id)[:8]}  {one.tool} on {one.channel}: {one.status}, "
        f"until {moment(one.expires_at, account.time_zone)}\n{_visible(one.arguments)}"
        for one in found
    ]
    data = [dict(one, arguments=json.loads(one.arguments)) for one in found]
    ctx.show(data, "\n\n".join(blocks) or "Nothing is waiting.")


@command(app)
async def approve(ctx: CommandContext, approval: Id) -> None:
    """Let the call run, once, with exactly its arguments."""
    await _decide(ctx, approval, approved=True)


@command(app)
async def deny(ctx: CommandContext, approval: Id) -> None:
    """Refuse the call."""
    await _decide(ctx, approval, approved=False)


async def _decide(ctx: CommandContext, wanted: str, *, approved: bool) -> None:
    async with ctx.scope() as (scope, _):
        decided = await approvals.decide(
            scope, (await approvals.find(scope, wanted)).id, approved, approvals.Way.COMMAND
        )
    ctx.show(dict(decided, arguments=json.loads(decided.arguments)), f"{decided.tool}: {decided.status}.")


def _visible(arguments: str) -> str:
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in arguments)
