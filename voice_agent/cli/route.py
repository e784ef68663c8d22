"""Which server does an action that several can do."""

from typing import Annotated

import typer

from policy.channels import Channel
from policy.routes import Routed
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.output import table

app = group()

Action = Annotated[str, typer.Argument(metavar="ACTION", help="web.search or web.fetch.")]


@command(app)
async def pin(
    ctx: CommandContext, action: Action, server: Annotated[str, typer.Argument(metavar="SERVER")]
) -> None:
    """Use this server for the action and no other, even when it is unavailable."""
    await _prefer(ctx, action, server)


@command(app)
async def auto(ctx: CommandContext, action: Action) -> None:
    """Use the first server in the catalog that is allowed and available.

    This is the default. The order is exa, tavily, brave. A session keeps the routes that it began with.
    """
    await _prefer(ctx, action, None)


@command(app, "list")
async def list_routes(
    ctx: CommandContext,
    channel: Annotated[str, typer.Option(metavar="C", help=", ".join(Channel))] = "owner_voice",
) -> None:
    """Show where each action goes on a channel, and why."""
    await _show(ctx, one_of(Channel, channel, "channel"))


def described(routed: Routed) -> str:
    return f"{routed.server}/{routed.tool}: {routed.reason}" if routed.name else f"nowhere: {routed.reason}"


async def _prefer(ctx: CommandContext, action: str, server: str | None) -> None:
    from voice_agent.services import grants  # noqa: PLC0415

    async with ctx.scope() as (scope, agent):
        await grants.prefer(scope, agent, action.strip().lower(), server)
    await _show(ctx, Channel.OWNER_VOICE)


async def _show(ctx: CommandContext, channel: Channel) -> None:
    from voice_agent.tools.catalog import policy_of  # noqa: PLC0415

    async with ctx.opened() as (database, _, agent):
        routes = (await policy_of(database, agent, channel)).routes
    rows = [(action, routed.mode, described(routed)) for action, routed in routes.items()]
    ctx.show(routes, table(("action", "mode", f"on {channel}"), rows, "No server has a routed tool."))
