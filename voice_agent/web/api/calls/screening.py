"""Whom a line puts straight through, and whom it turns away."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from knowledge import lines
from policy.screening import WithheldCalls
from voice_agent.services import screening
from voice_agent.services.screening import Rules, RulesChange
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Screening")

Entry = Annotated[str, Field(max_length=80)]


class ScreeningChange(Input, frozen=True):
    """What is left out stays as it is."""

    add_straight_through: list[Entry] = Field(
        [], max_length=500, description="Contacts, by id, name or number."
    )
    remove_straight_through: list[Entry] = Field([], max_length=500)
    add_refused: list[Entry] = Field(
        [], max_length=2000, description="Numbers, or prefixes that end in a star."
    )
    remove_refused: list[Entry] = Field([], max_length=2000)
    ring: Entry | None = Field(
        None, description="The transfer list that those contacts ring. Empty for the first."
    )
    withheld: WithheldCalls | None = None
    end_silent_calls: bool | None = None
    end_sales_calls: bool | None = None


@routes.get("/lines/{line_id}/screening")
async def get_screening(ctx: RequestContext, line_id: UUID) -> Rules:
    """How the line screens its calls."""
    async with ctx.scope() as scope:
        return await screening.rules_of(scope, await lines.get(scope, line_id))


@routes.patch("/lines/{line_id}/screening")
async def change_screening(ctx: RequestContext, line_id: UUID, body: ScreeningChange) -> Rules:
    """Change it. The next call goes by the new rules."""
    async with ctx.scope() as scope:
        line = await lines.get(scope, line_id)
    return await screening.change(ctx.database, ctx.settings, line, RulesChange(**dict(body)), operator=False)
