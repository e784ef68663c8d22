"""The curated example skills."""

from collections import Counter
from typing import Annotated

import typer

from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.output import table
from voice_agent.skills import examples

app = group("Ready-made skills for the MCP presets.")


@command(app, "list")
async def list_examples(ctx: CommandContext) -> None:
    """List the groups and their examples. This needs no database."""
    rows = [
        {"group": name, "slug": skill.slug, "name": skill.name, "description": skill.description}
        for name, skills in examples.catalog(ctx.settings.skill_bytes).items()
        for skill in skills
    ]
    columns = ("group", "slug", "description")
    ctx.show(rows, table(columns, [[one[key] for key in columns] for one in rows]))


@command(app)
async def load(
    ctx: CommandContext,
    groups: Annotated[list[str], typer.Argument(metavar="GROUP...", help="With spaces or commas between.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and write nothing.")] = False,
) -> None:
    """Copy the examples of these groups into the account. It connects, grants and overwrites nothing.

    A skill is `created`, left alone as `existing`, or `blocked` if the account has no enabled server of its
    preset. It gets a `reconnect-warning` if that server needs a sign-in, has failed or is untested. The group
    google-workspace stands for Gmail, Calendar and Drive.
    """
    selection = examples.select(groups, ctx.settings.skill_bytes)
    async with ctx.scope() as (scope, _):
        outcomes = await examples.load(scope, selection, dry_run=dry_run)
    counts = Counter(outcome.result for outcome in outcomes)
    total = ", ".join(f"{counts[result]} {result}" for result in examples.Result)
    lines = [
        *(f"{name} stands for {', '.join(meant)}." for name, meant in selection.expanded.items()),
        table(("result", "group", "skill", ""), [(o.result, o.group, o.slug, o.detail) for o in outcomes]),
        f"Dry run, so nothing was written. It would be: {total}." if dry_run else f"{total}.",
    ]
    ctx.show({"dry_run": dry_run, "expanded": selection.expanded, "results": outcomes}, "\n".join(lines))
