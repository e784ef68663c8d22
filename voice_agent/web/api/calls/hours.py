"""A line's opening hours."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from knowledge import lines
from knowledge.lines import Line
from voice_agent.services import hours
from voice_agent.services.hours import HoursChange, HoursShown
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Opening hours")

Short = Annotated[str, Field(max_length=200)]


class OpeningHoursChange(Input, frozen=True):
    """What is left out stays as it is."""

    weekly: str | None = Field(
        None, max_length=2000, description="Such as `Mon-Fri 9-12, 14-18; Sat 9am-1pm`."
    )
    time_zone: Short | None = Field(None, description="Empty for the account's.")
    holidays: Short | None = Field(
        None, description="A country such as US, or a region such as DE-BY. Empty for none."
    )
    add_exceptions: dict[str, Short] = Field(
        {}, max_length=200, description="Hours or `closed`, by `2027-12-24` or `2027-12-24..2027-12-31`."
    )
    remove_exceptions: list[Short] = Field([], max_length=200)
    closed_greeting: str | None = Field(None, max_length=500)
    straight_through_when_closed: bool | None = None
    always_reachable: list[Short] | None = Field(
        None, max_length=50, description="The transfer targets that are also rung while it is closed."
    )


async def line_with(ctx: RequestContext, line_id: UUID) -> Line:
    async with ctx.scope() as scope:
        return await lines.get(scope, line_id)


@routes.get("/lines/{line_id}/hours")
async def get_hours(ctx: RequestContext, line_id: UUID) -> HoursShown:
    """The line's hours, and whether it is open."""
    return await hours.shown(ctx.database, await line_with(ctx, line_id))


@routes.patch("/lines/{line_id}/hours")
async def change_hours(ctx: RequestContext, line_id: UUID, body: OpeningHoursChange) -> HoursShown:
    """Change them. The next call goes by the new ones."""
    line = await line_with(ctx, line_id)
    return await hours.change(ctx.database, ctx.settings, line, HoursChange(**dict(body)), operator=False)


@routes.delete("/lines/{line_id}/hours")
async def remove_hours(ctx: RequestContext, line_id: UUID) -> None:
    """Take them away. The line is then always open, and callers cannot book."""
    await hours.remove(ctx.database, ctx.settings, await line_with(ctx, line_id), operator=False)
