"""Which skills one agent preloads, may use, and may not."""

from typing import Annotated

import typer

from policy.errors import InvalidInputError
from voice_agent.cli.command import Call, command, group
from voice_agent.cli.output import table

app = group()

Names = Annotated[list[str] | None, typer.Argument(metavar="[SKILL...]", help="Without any, show the lists.")]
Remove = Annotated[bool, typer.Option("--remove", help="Take these off the list.")]
Clear = Annotated[bool, typer.Option("--clear", help="Empty the list first.")]


@command(app)
async def preload(call: Call, which: Names = None, remove: Remove = False, clear: Clear = False) -> None:
    """Put these skills whole into the agent's prompt."""
    await _change(call, "preload", which or [], remove, clear)


@command(app)
async def allow(call: Call, which: Names = None, remove: Remove = False, clear: Clear = False) -> None:
    """Limit the agent to the allowed and the preloaded skills. An empty list allows all."""
    await _change(call, "allow", which or [], remove, clear)


@command(app)
async def exclude(call: Call, which: Names = None, remove: Remove = False, clear: Clear = False) -> None:
    """Keep these skills from the agent, even if they are allowed or preloaded."""
    await _change(call, "exclude", which or [], remove, clear)


async def _change(call: Call, kind: str, which: list[str], remove: bool, clear: bool) -> None:
    from knowledge.skills import Rule
    from voice_agent.skills import owning

    names = [name for given in which for name in given.split(",") if name.strip()]
    if remove and (clear or not names):
        raise InvalidInputError("--remove takes skills, and no --clear.", "Name them, or give --clear alone.")
    async with call.scope() as (scope, agent):
        if remove or clear:
            rules = await owning.remove_rules(scope, agent, Rule(kind), None if clear else names)
        if not remove:
            rules = await owning.add_rules(scope, agent, call.settings, Rule(kind), names)
    rows = [
        (rule, ", ".join(slugs) or ("(all)" if rule == Rule.ALLOW else "(none)")) for rule, slugs in rules
    ]
    call.show(rules, table((), rows))
