"""Returning callers."""

from typing import Annotated

import typer

from knowledge import lines, remembered
from policy.errors import InvalidInputError, NotFoundError
from telephony import numbers
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.intake import Which
from voice_agent.cli.output import moment, table
from voice_agent.services import returning
from voice_agent.services.line_options import line_named
from voice_agent.services.returning import LineReturning

app = group()


@command(app)
async def show(ctx: CommandContext, which: Which = None) -> None:
    """Show whether a line remembers its callers."""
    async with ctx.scope() as (scope, _):
        _show(ctx, returning.of_line(await line_named(scope, which)))


@command(app, "set")
async def change(
    ctx: CommandContext,
    which: Which = None,
    remember: Annotated[
        bool | None,
        typer.Option("--remember/--no-remember", help="Ask callers, once, whether they may be remembered."),
    ] = None,
    greet: Annotated[
        bool | None,
        typer.Option(
            "--greet-by-name/--name-after-pin",
            help="Whether a name is said on caller id alone. Choose the second where ringing you is private.",
        ),
    ] = None,
) -> None:
    """Change whether a line remembers its callers. The next call goes by it."""
    if remember is None and greet is None:
        raise InvalidInputError("There is nothing to change.", "See `voice-agent caller set --help`.")
    async with ctx.opened() as (database, account, _):
        async with database.account(account.id) as scope:
            line = await line_named(scope, which)
        changed = await returning.change(
            database, ctx.settings, line, enabled=remember, greet_by_name=greet, operator=True
        )
    _show(ctx, changed)


@command(app, "list")
async def list_callers(ctx: CommandContext, which: Which = None) -> None:
    """List the callers who agreed to be remembered."""
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        found = await remembered.page(scope, (await line_named(scope, which)).id if which else None)
    rows = [
        (
            one.number,
            one.line_number,
            moment(one.agreed_at, account.time_zone),
            "yes" if one.has_pin else "no",
            one.name,
        )
        for one in found
    ]
    ctx.show(found, table(("number", "line", "agreed", "pin", "name"), rows, "Nobody is remembered."))


@command(app)
async def forget(
    ctx: CommandContext,
    number: Annotated[str, typer.Argument(metavar="NUMBER", help="The caller's.")],
    which: Annotated[str | None, typer.Option("--line", metavar="NUMBER", help="On this line alone.")] = None,
) -> None:
    """Forget a caller's name and PIN. Their messages and bookings stay."""
    async with ctx.scope() as (scope, _):
        count = 0
        for line in [await line_named(scope, which)] if which else await lines.every(scope):
            whole = numbers.caller_id(number, line.number)
            count += await remembered.forget(scope, number=whole, line_id=line.id)
    if not count:
        raise NotFoundError(
            f"Nobody is remembered at {number[:40]!r}.", "`voice-agent caller list` shows who is."
        )
    ctx.show({"forgotten": count}, "Forgotten. `voice-agent call erase --number` also erases what they said.")


def _show(ctx: CommandContext, shown: LineReturning) -> None:
    how = "greets them by name" if shown.greet_by_name else "says nothing about them before their PIN"
    off = "does not remember callers, and recognises none of those whom `caller list` shows"
    ctx.show(shown, f"{shown.number} {f'remembers callers who agree, and {how}' if shown.enabled else off}.")
