"""Whether a line remembers its callers, and those who agreed."""

from uuid import UUID

from pydantic import AwareDatetime

from knowledge import lines, remembered
from knowledge.remembered import RememberedCaller
from policy.errors import NotFoundError
from voice_agent.services import returning
from voice_agent.services.returning import LineReturning
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Returning callers")


class ReturningChange(Input, frozen=True):
    """What is left out stays as it is."""

    enabled: bool | None = None
    greet_by_name: bool | None = None


@routes.get("/lines/{line_id}/returning")
async def get_returning(ctx: RequestContext, line_id: UUID) -> LineReturning:
    """Whether the line remembers its callers."""
    async with ctx.scope() as scope:
        return returning.of_line(await lines.get(scope, line_id))


@routes.patch("/lines/{line_id}/returning")
async def change_returning(ctx: RequestContext, line_id: UUID, body: ReturningChange) -> LineReturning:
    """Change that. Switching it off forgets nobody."""
    async with ctx.scope() as scope:
        line = await lines.get(scope, line_id)
    return await returning.change(ctx.database, ctx.settings, line, **dict(body), operator=False)


@routes.get("/callers")
async def list_remembered_callers(ctx: RequestContext, query: Paging) -> Page[RememberedCaller]:
    """Those who agreed to be remembered, newest first."""
    after = query.after(tuple[AwareDatetime, UUID])
    async with ctx.scope() as scope:
        found = await remembered.page(scope, None, after, query.limit + 1)
    return query.page(found, lambda one: (one.agreed_at, one.id))


@routes.delete("/callers/{caller_id}")
async def forget_caller(ctx: RequestContext, caller_id: UUID) -> None:
    """Forget their name and PIN. Their messages and bookings stay."""
    async with ctx.scope() as scope:
        if not await remembered.forget(scope, caller_id=caller_id):
            raise NotFoundError("No such caller is remembered.", "They may have been forgotten already.")
