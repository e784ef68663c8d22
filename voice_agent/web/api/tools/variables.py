"""A line's variables, and the hook that supplies them when a call starts."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from knowledge import lines
from policy import variables
from voice_agent.services import line_variables
from voice_agent.services.line_variables import HookTried, Shown, VariablesChange
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Variables")


class LineVariablesChange(Input, frozen=True):
    """What is left out stays as it is."""

    defaults: dict[str, str] = Field(
        {}, max_length=variables.MOST, description="These are added or replaced."
    )
    remove: list[Annotated[str, Field(max_length=40)]] = Field([], max_length=variables.MOST)
    hook: str | None = Field(None, max_length=2000, description="A public URL. Empty for none.")
    deadline_seconds: float | None = Field(None, ge=0.1, le=variables.LONGEST_DEADLINE_SECONDS)
    new_secret: bool = Field(False, description="The old one also signs for a day.")


class HookTest(Input, frozen=True):
    number: str | None = Field(None, max_length=40, description="The caller's. Else it is withheld.")


@routes.get("/lines/{line_id}/variables")
async def get_line_variables(ctx: RequestContext, line_id: UUID) -> Shown:
    """The line's variables with their defaults, and its hook."""
    async with ctx.scope() as scope:
        return line_variables.shown(ctx.settings, await lines.get(scope, line_id))


@routes.patch("/lines/{line_id}/variables")
async def change_line_variables(ctx: RequestContext, line_id: UUID, body: LineVariablesChange) -> Shown:
    """Change them. The next call goes by it."""
    async with ctx.scope() as scope:
        line = await lines.get(scope, line_id)
    return await line_variables.change(
        ctx.database, ctx.settings, line, VariablesChange(**dict(body)), operator=False
    )


@routes.post("/lines/{line_id}/variables/test")
async def test_line_hook(ctx: RequestContext, line_id: UUID, body: HookTest) -> HookTried:
    """Ask the line's hook as a call would. A failure is in `problem`."""
    async with ctx.scope() as scope:
        line = await lines.get(scope, line_id)
    return await line_variables.try_hook(ctx.settings, line, body.number, operator=False)
