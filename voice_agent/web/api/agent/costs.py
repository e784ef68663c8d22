"""What the account spends, in US dollars. A call's own cost comes with the call."""

from pydantic import Field

from knowledge import costs
from knowledge.costs import MonthlyCost, Price
from policy.costs import Rates
from voice_agent.services import costs as service
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Cost")


class CostQuery(Input, frozen=True):
    month: str | None = Field(None, max_length=7, description="Like 2027-03. By default this one.")


class CostCap(Input, frozen=True):
    monthly: float | None = Field(description="Null for no cap.")


class PriceName(Input, frozen=True):
    name: str = Field(
        max_length=200, description="PROVIDER/MODEL, carrier/inbound, carrier/outbound, or LINE/inbound."
    )


class NewRates(Rates, frozen=True):
    """Those that are given are added up."""


class NewPrice(PriceName, frozen=True):
    rates: NewRates


@routes.get("/cost")
async def get_cost(ctx: RequestContext, query: CostQuery) -> MonthlyCost:
    """What a month's calls, conversations and runs cost."""
    return await service.of_month(ctx.database, ctx.settings, ctx.account_id, query.month)


@routes.put("/cost/cap")
async def set_cost_cap(ctx: RequestContext, body: CostCap) -> MonthlyCost:
    """Set the monthly cap, past which calls and paid models are refused."""
    async with ctx.scope() as scope:
        return await service.set_cap(scope, body.monthly)


@routes.get("/prices")
async def list_prices(ctx: RequestContext, query: Paging) -> Page[Price]:
    """The account's own prices."""
    async with ctx.scope() as scope:
        return query.among(await costs.prices(scope), lambda one: one.name)


@routes.put("/prices")
async def set_price(ctx: RequestContext, body: NewPrice) -> Price:
    """Give a price, in place of any of that name. Earlier calls keep their cost."""
    async with ctx.scope() as scope:
        return await service.set_price(scope, body.name, body.rates)


@routes.delete("/prices")
async def remove_price(ctx: RequestContext, query: PriceName) -> None:
    """Remove one of the account's own prices."""
    async with ctx.scope() as scope:
        await costs.remove_price(scope, query.name)
