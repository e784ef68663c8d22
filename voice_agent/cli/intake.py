"""The fields that a line asks its callers for."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from knowledge.lines import Line
from policy.errors import InvalidInputError
from policy.intake import FIELD_TYPES, Purpose
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.output import table
from voice_agent.services import intake
from voice_agent.services.intake import LineIntake
from voice_agent.services.line_options import line_named

app = group()

Which = Annotated[str | None, typer.Option("--line", metavar="NUMBER", help="If you have several.")]


@command(app)
async def show(ctx: CommandContext, which: Which = None) -> None:
    """Show what a line asks for, in its order."""
    async with ctx.scope() as (scope, _):
        _show(ctx, intake.of_line(await line_named(scope, which)))


@command(app)
async def add(
    ctx: CommandContext,
    fields: Annotated[
        list[str],
        typer.Argument(
            metavar="FIELD...",
            help=f"name, birth_date, reason, address, phone or email; or NAME:TYPE, of {FIELD_TYPES}.",
        ),
    ],
    which: Which = None,
    optional: Annotated[bool, typer.Option("--optional", help="Tell callers that they may skip it.")] = False,
    asked_for: Annotated[
        str, typer.Option("--for", metavar="|".join(Purpose), help="What it is asked with.")
    ] = Purpose.BOTH.value,
    question: Annotated[str, typer.Option(metavar="TEXT", help="Ask this, for one field.")] = "",
) -> None:
    """Ask callers for these fields. One that the line has already is replaced."""
    if question and len(fields) > 1:
        raise InvalidInputError("A question is for one field.", "Add the others apart.")
    options = {
        "required": not optional,
        "asked_for": one_of(Purpose, asked_for, "choice for --for"),
        "question": question,
    }
    await _change(ctx, which, lambda line: intake.with_added(line, fields, **options))


@command(app)
async def remove(
    ctx: CommandContext,
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="As `intake show` lists them.")],
    which: Which = None,
) -> None:
    """Stop asking for these fields. Answers that were given stay."""
    await _change(ctx, which, lambda line: intake.without(line, names))


async def _change(
    ctx: CommandContext, which: str | None, changed: Callable[[Line], list[dict[str, Any]]]
) -> None:
    async with ctx.opened() as (database, account, _):
        async with database.account(account.id) as scope:
            line = await line_named(scope, which)
        _show(ctx, await intake.save(database, ctx.settings, line, changed(line), operator=True))


def _show(ctx: CommandContext, shown: LineIntake) -> None:
    rows = [
        (
            one.name,
            "|".join(one.choices) or one.kind,
            "yes" if one.required else "no",
            one.asked_for,
            one.question,
        )
        for one in shown.fields
    ]
    nothing = f"{shown.number} asks for nothing. Add a field with `voice-agent intake add name`."
    ctx.show(shown, table(("field", "type", "required", "for", "question"), rows, nothing))
