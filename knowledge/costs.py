"""What an account has spent in a month of its own time zone, its cap, and its own prices."""

from collections.abc import Iterable
from datetime import date
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from knowledge import notices
from knowledge.database import Scope
from policy.costs import SMS, WARN_AT, CostPart, Rates, counted, guess_for, guessed_at, money, why_not_spend
from policy.errors import NotFoundError, RefusedError


class CostItem(BaseModel, frozen=True):
    name: str
    known: float
    sessions: int
    unpriced: int
    """In how many of those sessions it had no price. They are not in `known`."""


class MonthlyCost(BaseModel, frozen=True):
    """A month's calls, conversations and runs, as `cost show` prints them."""

    month: str
    currency: Literal["USD"] = "USD"
    known: float
    total: float | None
    """Null if anything had no price."""
    cap: float | None
    guessed: float
    """What the cap counts beside `known`, for what had no price. It is 0 for an earlier month."""
    items: list[CostItem]


class Price(BaseModel, frozen=True):
    name: str
    rates: Rates


class _Spent(BaseModel, frozen=True):
    month: str
    known: float
    guessed: float
    cap: float | None


async def mark_stale(scope: Scope, session_id: UUID) -> None:
    """A runner prices it within seconds. The price list is too large for a call's process."""
    await scope.run("costs.mark_stale", session_id)


async def add_summary_tokens(
    scope: Scope, session_id: UUID, provider: str, model: str, input_tokens: int, output_tokens: int
) -> None:
    await scope.run("costs.add_summary_tokens", session_id, provider, model, input_tokens, output_tokens)


async def add_to_day(scope: Scope, part: CostPart, guess: float) -> None:
    """What was spent outside any session. Each day counts as one. The `guess` is for a part without a price."""
    await scope.run("costs.add_to_day", part, guess if part.amount is None else 0)
    if part.amount is None:
        await warn_of_unpriced(scope, [part.name])
    await warn_near_cap(scope)


async def add_sms(scope: Scope, messages: int) -> None:
    amount = next((one.rates.of(messages=messages) for one in await prices(scope) if one.name == SMS), None)
    part = CostPart(stage="sms", name=SMS, amount=amount, source="unknown" if amount is None else "owner")
    await add_to_day(scope, part, guess_for(part.stage).of(messages=messages) or 0)


async def of_month(scope: Scope, first_day: date | None = None) -> MonthlyCost:
    spent = await scope.one(_Spent, "costs.spent")
    first_day = first_day or date.fromisoformat(f"{spent.month}-01")
    items = await scope.all(CostItem, "costs.by_name", first_day)
    known = round(sum(item.known for item in items), 8)
    total = None if any(item.unpriced for item in items) else known
    month = f"{first_day:%Y-%m}"
    guessed = round(spent.guessed, 8) if month == spent.month else 0
    return MonthlyCost(month=month, known=known, total=total, cap=spent.cap, guessed=guessed, items=items)


async def refusal(scope: Scope) -> str | None:
    spent = await scope.one(_Spent, "costs.spent")
    return why_not_spend(spent.known, spent.guessed, spent.cap)


async def refuse_past_cap(scope: Scope) -> None:
    if reason := await refusal(scope):
        raise RefusedError(reason)


async def warn_near_cap(scope: Scope) -> None:
    """Once for each month and cap, and once more when it is reached."""
    spent = await scope.one(_Spent, "costs.spent")
    if spent.cap is None or spent.known + spent.guessed < WARN_AT * spent.cap:
        return
    reached = why_not_spend(spent.known, spent.guessed, spent.cap)
    near = (
        f"{counted(spent.known, spent.guessed)} of this month's cap of {money(spent.cap)} is spent. "
        "At the cap, calls and paid models are refused."
    )
    subject = f"{spent.month} {spent.cap} {'reached' if reached else 'near'}"
    await notices.post(scope, notices.COST, subject, reached or near)


async def warn_of_unpriced(scope: Scope, names: Iterable[str]) -> None:
    """Once for each, and only an owner who relies on a cap."""
    if (await scope.one(_Spent, "costs.spent")).cap is not None:
        # In one order, so that two sessions which are priced at once do not wait for each other.
        for name in sorted(set(names)):
            await notices.post(scope, notices.COST, f"unpriced {name}", guessed_at(name))


async def set_cap(scope: Scope, monthly: float | None) -> None:
    await scope.run("costs.set_cap", monthly)
    await warn_near_cap(scope)


async def prices(scope: Scope) -> list[Price]:
    return await scope.all(Price, "costs.prices")


async def set_price(scope: Scope, price: Price) -> None:
    await scope.run("costs.set_price", price.name, price.rates)


async def remove_price(scope: Scope, name: str) -> None:
    if not await scope.value("costs.remove_price", name.strip().lower()):
        raise NotFoundError("You have given no price of that name.", "`voice-agent cost prices` shows them.")
