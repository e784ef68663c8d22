"""The calendars that bookings go into, and their private feeds."""

from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import calendars
from knowledge.calendars import Calendar
from voice_agent.services import calendars as service
from voice_agent.web.api.calls.hours import Short
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Download, Input, RequestContext, Routes

routes = Routes("Calendars")


class NewCalendar(Input, frozen=True):
    name: Short


class CalendarConnection(Input, frozen=True):
    url: str = Field(
        max_length=2000,
        description="Of a CalDAV server, an account there, or one calendar. "
        "It must be public, unless the operator's account names its own.",
    )
    username: Short = ""
    password: Short = Field("", repr=False)
    choose: Short | None = Field(None, description="The calendar's name on the server, if it has several.")


class CalendarFeed(BaseModel, frozen=True):
    url: str = Field(description="Whoever has it can read the bookings. It is not shown again.")


@routes.get("/calendars")
async def list_calendars(ctx: RequestContext, query: Paging) -> Page[Calendar]:
    """By name."""
    async with ctx.scope() as scope:
        return query.among(await service.every(scope), lambda one: one.name)


@routes.post("/calendars", 201)
async def add_calendar(ctx: RequestContext, body: NewCalendar) -> Calendar:
    """Add a built-in calendar. A name that is taken is refused."""
    async with ctx.scope() as scope:
        return await calendars.add(scope, body.name)


@routes.patch("/calendars/{calendar_id}")
async def rename_calendar(ctx: RequestContext, calendar_id: UUID, body: NewCalendar) -> Calendar:
    """Rename a calendar other than `main`. Its lines, bookings and feed stay with it."""
    async with ctx.scope() as scope:
        return await calendars.rename(scope, await calendars.find(scope, calendar_id), body.name)


@routes.delete("/calendars/{calendar_id}")
async def remove_calendar(ctx: RequestContext, calendar_id: UUID) -> None:
    """Remove a calendar that no line uses, with its past bookings."""
    async with ctx.scope() as scope:
        await service.remove(scope, calendar_id)


@routes.put("/calendars/{calendar_id}/connection")
async def connect_calendar(ctx: RequestContext, calendar_id: UUID, body: CalendarConnection) -> Calendar:
    """Keep its bookings in a CalDAV calendar, whose other events then block time."""
    async with ctx.scope() as scope:
        name = (await calendars.find(scope, calendar_id)).name
    account = (body.url, body.username, body.password)
    return await service.connect(
        ctx.database, ctx.settings, ctx.account_id, name, *account, operator=False, choice=body.choose
    )


@routes.delete("/calendars/{calendar_id}/connection")
async def disconnect_calendar(ctx: RequestContext, calendar_id: UUID) -> None:
    """Make it built in again, and forget its password."""
    await service.disconnect(ctx.database, ctx.settings, ctx.account_id, calendar_id)


@routes.post("/calendars/{calendar_id}/check")
async def check_calendar(ctx: RequestContext, calendar_id: UUID) -> Calendar:
    """Reach its server now, and follow what was moved or deleted there."""
    return await service.check(ctx.database, ctx.settings, ctx.account_id, calendar_id)


@routes.post("/calendars/{calendar_id}/feed", 201)
async def replace_calendar_feed(ctx: RequestContext, calendar_id: UUID) -> CalendarFeed:
    """Give it a new private address. The earlier one stops working."""
    console = ctx.settings.console_url or f"{ctx.request.scheme}://{ctx.request.host}"
    async with ctx.scope() as scope:
        return CalendarFeed(url=await service.new_feed(scope, calendar_id, console))


@routes.delete("/calendars/{calendar_id}/feed")
async def remove_calendar_feed(ctx: RequestContext, calendar_id: UUID) -> None:
    """Turn its feed off."""
    async with ctx.scope() as scope:
        await service.remove_feed(scope, calendar_id)


@routes.get("/calendar-feeds/{feed_secret}/bookings.ics", public=True)
async def get_calendar_feed(ctx: RequestContext, feed_secret: str) -> Download:
    """The bookings in iCalendar, for calendar programs, which cannot sign in."""
    return Download(await service.feed(ctx.database, feed_secret), "text/calendar; charset=utf-8")
