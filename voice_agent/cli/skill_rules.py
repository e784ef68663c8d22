"""Which skills one agent preloads, may use, and may not."""

from typing import Annotated

import typer

from knowledge.skills import Rule
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.output import table
from voice_agent.services import skills

app = group()

Names = Annotated[list[str] | None, typer.Argument(metavar="[SKILL...]", help="Without any, show the lists.")]
Remove = Annotated[bool, typer.Option("--remove", help="Take these off the list.")]
Clear = Annotated[bool, typer.Option("--clear", help="Empty the list first.")]


@command(app)
async def preload(
    ctx: CommandContext, which: Names = None, remove: Remove = False, clear: Clear = False
) -> None:
    """Put these skills whole into the agent's prompt.

    The prompt has room for 40,000 characters of them, or 1,000 with the trial model.
    """
    await _change(ctx, "preload", which or [], remove, clear)


@command(app)
async def allow(
    ctx: CommandContext, which: Names = None, remove: Remove = False, clear: Clear = False
) -> None:
    """Limit the agent to the allowed and the preloaded skills. An empty list allows all.

    A deleted skill stays on the list, so deleting the last allowed one does not allow all others.
    """
    await _change(ctx, "allow", which or [], remove, clear)


@command(app)
async def exclude(
    ctx: CommandContext, which: Names = None, remove: Remove = False, clear: Clear = False
) -> None:
    """Keep these skills from the agent, even if they are allowed or preloaded."""
    await _change(ctx, "exclude", which or [], remove, clear)


async def _change(ctx: CommandContext, kind: str, which: list[str], remove: bool, clear: bool) -> None:
    names = [name for given in which for name in given.split(",") if name.strip()]
    if remove and (clear or not names):
        raise InvalidInputError("--remove takes skills, and no --clear.", "Name them, or give --clear alone.")
    async with ctx.scope() as (scope, agent):
        if remove or clear:
            rules = await skills.remove_rules(scope, agent, Rule(kind), None if clear else names)
        if not remove:
            rules = await skills.add_rules(scope, agent, ctx.settings, Rule(kind), names)
    rows = [
        (rule, ", ".join(slugs) or ("(all)" if rule == Rule.ALLOW else "(none)")) for rule, slugs in rules
    ]
    ctx.show(rules, table((), rows))
