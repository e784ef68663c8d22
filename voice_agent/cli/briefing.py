"""The briefing."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from voice_agent.cli.command import CommandContext, command, group
from voice_agent.tools.briefing import gather

app = group()


@command(app)
async def briefing(
    ctx: CommandContext,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="By default that of the agent's first line.")
    ] = None,
) -> None:
    """Print what is open in the inbox, today's bookings, reminders and open plans.

    It marks nothing as seen or done. To get it at set times, use `schedule add "Give me my briefing"`.
    """
    async with ctx.scope() as (scope, agent):
        found = await gather(scope, agent.id, datetime.now(UTC), language)
    ctx.show(found, found.text)
