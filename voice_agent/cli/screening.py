"""A line's screening rules."""

from typing import Annotated

import typer

from policy.errors import InvalidInputError
from policy.screening import Handling, WithheldCalls
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.services import screening
from voice_agent.services.line_options import line_named
from voice_agent.services.screening import Rules, RulesChange

app = group()

Which = Annotated[str | None, typer.Argument(metavar="[LINE]", help="Its number, if you have several.")]
_HANDLINGS = {
    Handling.ANSWER: "answered as usual",
    Handling.PUT_THROUGH: "put straight through",
    Handling.MESSAGE_ONLY: "asked for a message, and nothing else",
    Handling.TURN_AWAY: "refused with a short sentence",
    Handling.LEAVE_UNANSWERED: "refused unanswered",
}


@command(app)
async def show(ctx: CommandContext, which: Which = None) -> None:
    """Show how a line screens its calls."""
    async with ctx.scope() as (scope, _):
        rules = await screening.rules_of(scope, await line_named(scope, which))
    ctx.show(rules, _told(rules))


@command(app, "set")
async def change(
    ctx: CommandContext,
    which: Which = None,
    straight_through: Annotated[
        list[str] | None,
        typer.Option(metavar="CONTACT", help="Put them through without a question. Repeatable."),
    ] = None,
    no_straight_through: Annotated[
        list[str] | None, typer.Option(metavar="CONTACT", help="Have the agent answer them again.")
    ] = None,
    ring: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="The transfer list that they ring. Empty for the first."),
    ] = None,
    refuse: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NUMBER", help="Turn it away unanswered. End a prefix with a star: '0900*'. Repeatable."
        ),
    ] = None,
    no_refuse: Annotated[
        list[str] | None, typer.Option(metavar="NUMBER", help="Take its calls again.")
    ] = None,
    withheld: Annotated[
        str | None,
        typer.Option(metavar="|".join(WithheldCalls), help="What a caller gets who shows no number."),
    ] = None,
    end_silent_calls: Annotated[
        bool | None,
        typer.Option(
            "--end-silent-calls/--keep-silent-calls", help="When a caller makes no sound, though asked to."
        ),
    ] = None,
    end_sales_calls: Annotated[
        bool | None,
        typer.Option(
            "--end-sales-calls/--keep-sales-calls", help="When a sales pitch turns out to be a recording."
        ),
    ] = None,
) -> None:
    """Change how a line screens its calls. The next call goes by it."""
    given = RulesChange(
        straight_through or (),
        no_straight_through or (),
        refuse or (),
        no_refuse or (),
        ring,
        None if withheld is None else one_of(WithheldCalls, withheld, "choice for withheld numbers"),
        end_silent_calls,
        end_sales_calls,
    )
    if given == RulesChange():
        raise InvalidInputError("There is nothing to change.", "See `voice-agent screening set --help`.")
    async with ctx.opened() as (database, account, _):
        async with database.account(account.id) as scope:
            line = await line_named(scope, which)
        rules = await screening.change(database, ctx.settings, line, given, operator=True)
    ctx.show(rules, _told(rules))


@command(app)
async def check(
    ctx: CommandContext,
    caller: Annotated[str, typer.Option("--from", metavar="NUMBER", help="The caller's, or `withheld`.")],
    which: Which = None,
) -> None:
    """Show what a call from a number would get, and why."""
    async with ctx.scope() as (scope, _):
        screened = await screening.try_number(scope, await line_named(scope, which), caller)
    ctx.show(screened._asdict(), f"The caller is {_HANDLINGS[screened.handling]}. {screened.reason}")


def _told(rules: Rules) -> str:
    names = ", ".join(contact.name for contact in rules.straight_through)
    lines = (
        f"Screening on {rules.number}",
        f"Straight through: {names or 'nobody'}{f', to {rules.ring}' if names and rules.ring else ''}",
        f"Refused: {', '.join(rules.refused) or 'no number'}",
        f"Withheld numbers: {_HANDLINGS[rules.withheld.handling]}",
        f"Silent calls: {'ended' if rules.end_silent_calls else 'kept'}",
        f"Recorded sales calls: {'ended' if rules.end_sales_calls else 'kept'}",
    )
    return "\n".join([*lines, *rules.remarks])
