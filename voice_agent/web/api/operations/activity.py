"""Usage and latency."""

from pydantic import BaseModel, Field

from knowledge import activity
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Activity")


class ActivityQuery(Input, frozen=True):
    days: int = Field(7, ge=1, le=31, description="Up to today, in the account's time zone.")


class ActivityReport(BaseModel, frozen=True):
    days: list[activity.Day]
    latency: list[activity.Latency] = Field(
        description="Of each stage by day, and with no day over them all."
    )
    today: activity.Today
    limits: activity.Today


@routes.get("/activity")
async def get_activity(ctx: RequestContext, query: ActivityQuery) -> ActivityReport:
    """The account's tokens, sessions, call minutes and latency by day, and today's use beside its limits."""
    limits = activity.Today(
        tokens=ctx.settings.daily_tokens,
        call_minutes=ctx.settings.daily_call_minutes,
        dials=ctx.settings.daily_dials,
        learning_requests=ctx.settings.daily_learning_calls,
    )
    async with ctx.scope() as scope:
        return ActivityReport(
            days=await activity.by_day(scope, query.days),
            latency=await activity.latency(scope, query.days),
            today=await activity.today(scope),
            limits=limits,
        )
