"""Whom a line's callers are put through to, and listening in."""

import contextlib
from collections.abc import AsyncIterator
from typing import Annotated

import typer

from knowledge import lines
from knowledge.database import Database
from knowledge.lines import Line
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.output import table
from voice_agent.services import transfers
from voice_agent.services.line_options import line_named
from voice_agent.services.transfers import LineTransfers

app = group()

Name = Annotated[
    str, typer.Argument(metavar="NAME", help="What a caller asks for, such as `Ann` or `sales`.")
]
LineOption = Annotated[
    str | None, typer.Option("--line", metavar="NUMBER", help="Needed if you have several.")
]


@command(app, "set")
async def put(
    ctx: CommandContext,
    name: Name,
    people: Annotated[
        list[str],
        typer.Argument(metavar="PERSON...", help="A number, a `sip:` address or `console`. Up to 8."),
    ],
    number: LineOption = None,
) -> None:
    """Give a line a list of people to try in order, when a caller asks to be put through.

    The agent asks who is calling and why, and tells each person, who accepts, declines or gives an answer to pass on.
    If nobody accepts, it offers to take a message. `line set --transfer` hands a call on without asking.
    """
    async with _opened(ctx, number) as (database, line):
        saved = await transfers.save(
            database, ctx.settings, line, transfers.with_list(line, name, people), operator=True
        )
    ctx.show(saved, _told(saved))


@command(app, "list")
async def list_transfers(ctx: CommandContext) -> None:
    """List the transfer lists of this account's lines."""
    async with ctx.scope() as (scope, _):
        found = [LineTransfers.of(line) for line in await lines.every(scope)]
    ctx.show(found, "\n\n".join(map(_told, found)) or "No lines.")


@command(app)
async def remove(ctx: CommandContext, name: Name, number: LineOption = None) -> None:
    """Remove a list."""
    async with _opened(ctx, number) as (database, line):
        saved = await transfers.save(
            database, ctx.settings, line, transfers.without_list(line, name), operator=True
        )
    ctx.show(saved, _told(saved))


@command(app, "listen-in")
async def listen_in(
    ctx: CommandContext,
    state: Annotated[str, typer.Argument(metavar="on|off", help="It is off on a new line.")],
    number: LineOption = None,
) -> None:
    """Have the consent question also ask whether you may listen in from the console, and take over."""
    if state.lower() not in ("on", "off"):
        raise InvalidInputError(f"{state[:40]!r} is neither on nor off.", "Give one of the two.")
    async with _opened(ctx, number) as (database, line):
        saved = await transfers.save(
            database, ctx.settings, line, listen_in=state.lower() == "on", operator=True
        )
    ctx.show(saved, _told(saved))


@contextlib.asynccontextmanager
async def _opened(ctx: CommandContext, number: str | None) -> AsyncIterator[tuple[Database, Line]]:
    async with ctx.opened() as (database, account, _):
        async with database.account(account.id) as scope:
            line = await line_named(scope, number)
        yield database, line


def _told(of: LineTransfers) -> str:
    rows = [(one.name, ", then ".join(one.people)) for one in of.lists]
    heading = f"{of.line}: listening in is {'on' if of.listen_in else 'off'}."
    return "\n".join([heading, table(("name", "rings"), rows, "No transfer lists."), *of.remarks])
