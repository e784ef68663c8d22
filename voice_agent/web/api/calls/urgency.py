"""What a line counts as urgent."""

from uuid import UUID

from knowledge import lines
from voice_agent.services import urgency
from voice_agent.services.urgency import LineUrgency, UrgencyChange
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Urgency")


class UrgencyRulesChange(Input, UrgencyChange, frozen=True):
    """What is left out stays as it is."""


@routes.get("/lines/{line_id}/urgency")
async def get_urgency_rules(ctx: RequestContext, line_id: UUID) -> LineUrgency:
    """What the line counts as urgent, and where that is sent."""
    async with ctx.scope() as scope:
        return await urgency.of_line(scope, await lines.get(scope, line_id))


@routes.patch("/lines/{line_id}/urgency")
async def change_urgency_rules(ctx: RequestContext, line_id: UUID, body: UrgencyRulesChange) -> LineUrgency:
    """Change that. Items that are in the inbox already keep their urgency."""
    async with ctx.scope() as scope:
        line = await lines.get(scope, line_id)
    return await urgency.change(ctx.database, ctx.settings, line, body, operator=False)
