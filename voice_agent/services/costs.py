"""The owner's work on prices and the monthly cap."""

import re
from datetime import date
from uuid import UUID

from knowledge import costs, lines
from knowledge.costs import MonthlyCost, Price
from knowledge.database import Database, Scope
from policy.costs import SMS, Rates
from policy.errors import InvalidInputError
from voice_agent.runs import pricing
from voice_agent.runtime.settings import Settings

_DIRECTIONS = ("inbound", "outbound")


async def of_month(
    database: Database, settings: Settings, account_id: UUID, month: str | None = None
) -> MonthlyCost:
    if month and not re.fullmatch(r"2[0-9]{3}-(0[1-9]|1[0-2])", month):
        raise InvalidInputError("That is not a month.", "Write it like 2027-03.")
    await pricing.price_stale(database, settings, account_id)
    async with database.account(account_id) as scope:
        return await costs.of_month(scope, date.fromisoformat(f"{month}-01") if month else None)


async def set_cap(scope: Scope, monthly: float | None) -> MonthlyCost:
    if monthly is not None and not 0 < monthly <= 1e9:
        raise InvalidInputError("A cap is an amount of US dollars above zero.", "Write it like 50, or 7.50.")
    await costs.set_cap(scope, monthly)
    return await costs.of_month(scope)


async def set_price(scope: Scope, name: str, rates: Rates) -> Price:
    """It holds for what is used from now on."""
    provider, _, model = (name := name.strip().lower()).partition("/")
    of_carrier = name != SMS and (provider == pricing.CARRIER or provider.startswith("+"))
    if not (provider and model and name.isprintable() and len(name) <= 200) or (
        of_carrier and model not in _DIRECTIONS
    ):
        raise InvalidInputError(
            "A price is for PROVIDER/MODEL, for carrier/inbound, carrier/outbound or carrier/sms, or for one line, "
            "like +12025550100/inbound.",
            "`voice-agent cost show` has the names that are in use.",
        )
    if provider.startswith("+") and provider not in {line.number for line in await lines.every(scope)}:
        raise InvalidInputError(
            f"You have no line {provider}.", "Write its number as `voice-agent line list` shows it."
        )
    if provider == "local":
        raise InvalidInputError("Local models cost nothing.", "Give a price for a hosted one.")
    given = set(rates.model_dump(exclude_none=True))
    if given and (given != {"per_message"} if name == SMS else "per_message" in given):
        raise InvalidInputError(
            f"The price of {SMS} is per message, and no other is.", "Give it in that unit."
        )
    if not given or (of_carrier and given != {"per_minute"}):
        raise InvalidInputError(
            "A carrier's price is per minute." if of_carrier else "The price has no rate.",
            "Give one, in US dollars.",
        )
    await costs.set_price(scope, price := Price(name=name, rates=rates))
    return price
