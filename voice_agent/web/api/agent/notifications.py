"""Where the owner is told of messages, bookings and missed calls, and callers' confirmations by SMS."""

from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field

from knowledge import destinations, lines, notifications
from knowledge.destinations import Destination, EventKind
from knowledge.notifications import Delivery
from policy.caller_sms import CallerSms, SmsMode
from voice_agent.notifications.forms import Form
from voice_agent.services import caller_sms
from voice_agent.services import destinations as service
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Notifications")


class DestinationChange(Input, frozen=True):
    """What is left out stays as it is."""

    name: str | None = Field(None, max_length=80)
    events: list[EventKind] | None = Field(None, max_length=20)
    lines: list[str] | None = Field(None, max_length=200, description="Ids or numbers. Empty for all lines.")
    digest_at: str | None = Field(None, max_length=8, description="Like 18:00. Empty for no digest.")

    def choices(self) -> service.Choices:
        return service.Choices(self.name, self.events, self.lines, self.digest_at)


class NewDestination(DestinationChange, frozen=True):
    """By default it is told of everything but other notices, on all lines."""

    form: Form


class DeliveryQuery(Paging, frozen=True):
    failed: bool = Field(False, description="Only those that have a problem.")


class RetriedDeliveries(BaseModel, frozen=True):
    retried: int


class CallerSmsChange(Input, frozen=True):
    """What is left out stays as it is."""

    mode: SmsMode | None = None
    through: str | None = Field(
        None, max_length=80, description="An SMS destination's id or name. Empty for the line's carrier."
    )
    per_number: int | None = Field(None, ge=1, le=10)
    per_day: int | None = Field(None, ge=1, le=1000)


@routes.get("/destinations")
async def list_destinations(ctx: RequestContext, query: Paging) -> Page[Destination]:
    """Where notifications go. No address is shown whole."""
    async with ctx.scope() as scope:
        return query.among(await destinations.every(scope), lambda one: one.name)


@routes.post("/destinations", 201)
async def add_destination(ctx: RequestContext, body: NewDestination) -> Destination:
    """Add a destination. Its server must be public, unless the operator's account names its own."""
    return await service.add(
        ctx.database, ctx.settings, ctx.account_id, body.form, body.choices(), operator=False
    )


@routes.patch("/destinations/{destination_id}")
async def change_destination(
    ctx: RequestContext, destination_id: UUID, body: DestinationChange
) -> Destination:
    """Change what it is told of."""
    async with ctx.scope() as scope:
        return await service.change(scope, destination_id, body.choices())


@routes.delete("/destinations/{destination_id}")
async def remove_destination(ctx: RequestContext, destination_id: UUID) -> None:
    """Remove it, with whatever still waits for it."""
    async with ctx.scope() as scope:
        await service.remove(scope, destination_id)


@routes.post("/destinations/{destination_id}/test")
async def send_test_notification(ctx: RequestContext, destination_id: UUID) -> Destination:
    """Send a test now. If it is not accepted, the error says why."""
    return await service.send_test(ctx.database, ctx.settings, ctx.account_id, destination_id)


@routes.get("/deliveries")
async def list_deliveries(ctx: RequestContext, query: DeliveryQuery) -> Page[Delivery]:
    """What was sent, what waits and what failed, newest first."""
    before = query.after(tuple[AwareDatetime, UUID])
    async with ctx.scope() as scope:
        found = await notifications.recent(scope, troubled=query.failed, before=before, limit=query.limit + 1)
    return query.page(found, lambda one: (one.created_at, one.id))


@routes.post("/deliveries/retry")
async def retry_deliveries(ctx: RequestContext) -> RetriedDeliveries:
    """Try again now what has failed."""
    async with ctx.scope() as scope:
        return RetriedDeliveries(retried=await notifications.retry(scope))


@routes.patch("/lines/{line_id}/caller-sms")
async def change_caller_sms(ctx: RequestContext, line_id: UUID, body: CallerSmsChange) -> CallerSms:
    """Change whether the line confirms bookings and messages to its callers by SMS."""
    async with ctx.scope() as scope:
        line = await lines.get(scope, line_id)
    given = caller_sms.SmsChange(**dict(body))
    return await caller_sms.change(ctx.database, ctx.settings, line, given, operator=False)
