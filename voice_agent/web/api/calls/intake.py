"""The fields that a line asks its callers for."""

from uuid import UUID

from pydantic import Field

from knowledge import lines
from policy.intake import MOST_FIELDS, IntakeField
from voice_agent.services import intake
from voice_agent.services.intake import LineIntake
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Intake")


class IntakeChange(Input, frozen=True):
    fields: list[IntakeField] = Field(max_length=MOST_FIELDS, description="In the order of asking.")


@routes.get("/lines/{line_id}/intake")
async def get_intake(ctx: RequestContext, line_id: UUID) -> LineIntake:
    """What the line asks for."""
    async with ctx.scope() as scope:
        return intake.of_line(await lines.get(scope, line_id))


@routes.put("/lines/{line_id}/intake")
async def set_intake(ctx: RequestContext, line_id: UUID, body: IntakeChange) -> LineIntake:
    """Replace its fields. Answers that were given stay."""
    async with ctx.scope() as scope:
        line = await lines.get(scope, line_id)
    fields = [field.model_dump() for field in body.fields]
    return await intake.save(ctx.database, ctx.settings, line, fields, operator=False)
