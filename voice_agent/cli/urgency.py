"""What a line counts as urgent."""

from collections.abc import Sequence
from typing import Annotated

import typer

from knowledge.inbox import Kind
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.intake import Which
from voice_agent.notifications import urgent
from voice_agent.services import urgency
from voice_agent.services.line_options import line_named
from voice_agent.services.urgency import LineUrgency, UrgencyChange, UrgencySelection

app = group()

Words = Annotated[
    list[str] | None,
    typer.Argument(metavar="[WORD]...", help="A word, or a phrase in quotes. Any form of it counts."),
]
Kinds = Annotated[list[str] | None, typer.Option("--kind", metavar="KIND", help=f"Of {', '.join(Kind)}.")]
Contacts = Annotated[
    list[str] | None, typer.Option("--contact", metavar="NAME", help="All from this contact.")
]
Answers = Annotated[
    list[str] | None, typer.Option("--answer", metavar="FIELD=VALUE", help="This answer to an intake field.")
]


@command(app)
async def show(ctx: CommandContext, which: Which = None) -> None:
    """Show what a line counts as urgent, and where that is sent."""
    async with ctx.scope() as (scope, _):
        _show(ctx, await urgency.of_line(scope, await line_named(scope, which)))


@command(app)
async def add(
    ctx: CommandContext,
    words: Words = None,
    kinds: Kinds = None,
    contacts: Contacts = None,
    answers: Answers = None,
    which: Which = None,
) -> None:
    """Count these as urgent, from the next call on."""
    await _change(ctx, which, UrgencyChange(add=_selection(words, kinds, contacts, answers)))


@command(app)
async def remove(
    ctx: CommandContext,
    words: Words = None,
    kinds: Kinds = None,
    contacts: Contacts = None,
    answers: Answers = None,
    which: Which = None,
) -> None:
    """No longer count these as urgent."""
    await _change(ctx, which, UrgencyChange(remove=_selection(words, kinds, contacts, answers)))


@command(app, "set")
async def change(
    ctx: CommandContext,
    usual: Annotated[
        bool | None,
        typer.Option(
            "--usual-words/--no-usual-words", help="Urgent, emergency and the like, in the line's languages."
        ),
    ] = None,
    minutes: Annotated[
        int | None,
        typer.Option("--repeat", metavar="MINUTES", help="How soon an item that nobody took is sent again."),
    ] = None,
    which: Which = None,
) -> None:
    """Switch the usual words on or off, or change how often an urgent item is sent."""
    await _change(ctx, which, UrgencyChange(usual_words=usual, repeat_minutes=minutes))


@command(app, "try")
async def try_words(
    ctx: CommandContext,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What a caller might say.")],
    which: Which = None,
) -> None:
    """Say whether a message's words would make it urgent."""
    async with ctx.scope() as (scope, _):
        found = urgent.has_urgent_word((await line_named(scope, which)).options, text)
    ctx.show({"urgent": found}, "Urgent." if found else "Not urgent.")


def _selection(
    words: list[str] | None, kinds: list[str] | None, contacts: list[str] | None, answers: list[str] | None
) -> UrgencySelection:
    named = [one_of(Kind, kind, "kind") for kind in kinds or ()]
    return UrgencySelection(words=words or [], kinds=named, contacts=contacts or [], answers=answers or [])


async def _change(ctx: CommandContext, which: str | None, wanted: UrgencyChange) -> None:
    if wanted == UrgencyChange():
        raise InvalidInputError("There is nothing to change.", "See `voice-agent urgency --help`.")
    async with ctx.opened() as (database, account, _):
        async with database.account(account.id) as scope:
            line = await line_named(scope, which)
        _show(ctx, await urgency.change(database, ctx.settings, line, wanted, operator=True))


def _show(ctx: CommandContext, shown: LineUrgency) -> None:
    rules: dict[str, Sequence[str]] = {
        "The usual words": shown.usual if shown.usual_words else [],
        "Words": shown.words,
        "Kinds": shown.kinds,
        "Contacts": [one.name for one in shown.contacts],
        "Answers": [f"{one.field}={one.value}" for one in shown.answers],
    }
    listed = [f"  {name}: {', '.join(some)}" for name, some in rules.items() if some]
    heading = (
        f"Urgent on {shown.number}:" if listed else f"Only what a person marks is urgent on {shown.number}."
    )
    sent = (
        f"It is sent to {', '.join(shown.destinations)}, and again after {shown.repeat_minutes} minutes until taken."
        if shown.destinations
        else "It is sent nowhere. Add a destination with `voice-agent notify add`."
    )
    ctx.show(shown, "\n".join([heading, *listed, sent]))
