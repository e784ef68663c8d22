"""What calls and models cost, the monthly cap, and the owner's own prices."""

from typing import Annotated

import typer
from pydantic import ValidationError

from knowledge import costs
from knowledge.costs import CostItem, Price
from policy.costs import Rates, counted, guessed_at, money
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.output import table

app = group()

Name = Annotated[
    str,
    typer.Argument(
        metavar="NAME",
        help="PROVIDER/MODEL, carrier/inbound, carrier/outbound, carrier/sms, or LINE/inbound.",
    ),
]


@command(app)
async def show(
    ctx: CommandContext,
    month: Annotated[str | None, typer.Option(metavar="YYYY-MM", help="Else this one.")] = None,
) -> None:
    """Show what a month's calls, conversations and runs cost, in US dollars."""
    from voice_agent.services import costs as service

    async with ctx.opened() as (database, account, _):
        spent = await service.of_month(database, ctx.settings, account.id, month)
    total = money(spent.known) if spent.total is not None else f"{money(spent.known)} + unknown"
    if spent.total is None and not spent.known:
        total = "unknown"
    told = [
        f"{spent.month}: {total}. {f'The cap is {money(spent.cap)}.' if spent.cap else 'There is no cap.'}",
        table(("for", "sessions", "cost"), [(one.name, one.sessions, _amount(one)) for one in spent.items]),
    ]
    if spent.total is None:
        told.append(
            "What has no price counts towards the cap at a high guess. Give one with `voice-agent cost price`."
        )
    ctx.show(spent, "\n".join(filter(None, told)))


@command(app)
async def cap(
    ctx: CommandContext,
    amount: Annotated[str, typer.Argument(metavar="DOLLARS", help="For a calendar month, or `off`.")],
) -> None:
    """Cap the account's monthly cost. You get a notice at 80%, and at the cap calls and paid models are refused."""
    from voice_agent.services import costs as service

    try:
        monthly = None if amount.strip().lower() == "off" else float(amount.strip().removeprefix("$"))
    except ValueError:
        raise InvalidInputError("That is not an amount.", "Write it like 50 or 7.50, or `off`.") from None
    async with ctx.scope() as (scope, _):
        spent = await service.set_cap(scope, monthly)
        refusal = await costs.refusal(scope)
        priced = {one.name for one in await costs.prices(scope)}
    if monthly is None:
        ctx.show(spent, "There is no cap.")
        return
    told = f"The cap is {money(monthly)} a month, of which {counted(spent.known, spent.guessed)} is spent."
    unpriced = [guessed_at(one.name) for one in spent.items if one.unpriced and one.name not in priced]
    ctx.show(spent, "\n".join([refusal or told, *unpriced]))


@command(app)
async def price(
    ctx: CommandContext,
    name: Name,
    per_minute: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="Of audio, or of a call.")
    ] = None,
    per_million_characters: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="Of a voice.")
    ] = None,
    per_million_input_tokens: Annotated[float | None, typer.Option(metavar="DOLLARS", help="Read.")] = None,
    per_million_output_tokens: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="Written.")
    ] = None,
    per_message: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="Of each part of an SMS.")
    ] = None,
) -> None:
    """Give a price of your own, where none is known or yours differs. Earlier calls keep their cost."""
    from voice_agent.services import costs as service

    try:
        rates = Rates(
            per_minute=per_minute,
            per_million_characters=per_million_characters,
            per_million_input_tokens=per_million_input_tokens,
            per_million_output_tokens=per_million_output_tokens,
            per_message=per_message,
        )
    except ValidationError:
        raise InvalidInputError(
            "A rate is between 0 and a million US dollars.", "Write it like 0.0085."
        ) from None
    async with ctx.scope() as (scope, _):
        stored = await service.set_price(scope, name, rates)
    ctx.show(stored, f"From now on, {stored.name} costs {_rates(stored)}.")


@command(app)
async def prices(ctx: CommandContext) -> None:
    """List your own prices."""
    async with ctx.scope() as (scope, _):
        found = await costs.prices(scope)
    ctx.show(found, table((), [(one.name, _rates(one)) for one in found], "You have given no prices."))


@command(app, "remove-price")
async def remove_price(ctx: CommandContext, name: Name) -> None:
    """Remove a price of your own."""
    async with ctx.scope() as (scope, _):
        await costs.remove_price(scope, name)
    ctx.show({"removed": name}, f"Removed the price of {name}.")


def _amount(item: CostItem) -> str:
    if item.unpriced == item.sessions:
        return "unknown"
    return money(item.known) + (f", and unknown for {item.unpriced}" if item.unpriced else "")


def _rates(stored: Price) -> str:
    given = stored.rates.model_dump(exclude_none=True)
    return " and ".join(f"${rate:g} {unit.replace('_', ' ')}" for unit, rate in given.items())
