"""Webhooks that a restore has paused, or that their receiver did not take for days."""

from pydantic import BaseModel

from knowledge import pauses
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import RequestContext, Routes

routes = Routes("Lines")


class WebhooksResumed(BaseModel, frozen=True):
    resumed: int


@routes.get("/webhooks/paused")
async def list_paused_webhooks(ctx: RequestContext, query: Paging) -> Page[pauses.PausedWebhook]:
    """The calls whose webhook is paused, oldest first."""
    async with ctx.scope() as scope:
        found = await pauses.webhooks(scope)
    return query.among(found, lambda one: f"{one.started_at} {one.session_id}")


@routes.post("/webhooks/resume")
async def resume_webhooks(ctx: RequestContext) -> WebhooksResumed:
    """Queue them for the runner. Each has the id that it had before, so a receiver can tell a repeat."""
    return WebhooksResumed(resumed=len(await pauses.resume_webhooks(ctx.database, ctx.account_id)))
