"""What can be booked on a line, its free slots, and bookings."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import bookings, lines, members
from knowledge.bookings import Booking
from knowledge.lines import Line
from policy.errors import NotFoundError
from voice_agent.calendars.appointments import CalendarAwayError
from voice_agent.services import bookable
from voice_agent.services.bookable import Bookable, ServiceChange
from voice_agent.services.bookings import OwnersBookings
from voice_agent.web.api.calls.hours import Short, line_with
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Bookings")


class ServiceNamed(Input, frozen=True):
    name: Short


class ServiceGiven(ServiceNamed, frozen=True):
    """What is left out stays as it is. Lengths are in minutes."""

    minutes: int | None = None
    buffer_before: int | None = None
    buffer_after: int | None = None
    notice_minutes: int | None = None
    days_ahead: int | None = None
    step_minutes: int | None = None
    new_name: Short | None = None
    replace: bool = Field(True, description="If false, a name that the line has already is refused.")


class LineCalendar(Input, frozen=True):
    calendar: Short = Field(description="Its name or id.")


class SlotQuery(Input, frozen=True):
    service: Short | None = Field(None, description="Needed if the line has several.")
    first: date | None = Field(None, description="In place of today.")
    days: int = Field(7, ge=1, le=62)


class FreeSlots(BaseModel, frozen=True):
    starts: list[datetime]


class BookingQuery(Paging, frozen=True):
    everything: bool = Field(False, description="Past and cancelled ones too, the latest first.")
    line_id: UUID | None = None


class BookingTime(Input, frozen=True):
    start: Short = Field(description="In ISO 8601 or in words. Without an offset, in the line's zone.")
    outside_hours: bool = False


class NewBooking(BookingTime, frozen=True):
    name: Short
    number: Short | None = None
    service: Short | None = Field(None, description="Needed if the line has several.")


class BookingName(Input, frozen=True):
    name: Short = Field(description="Whom it is for.")


def _bookings(ctx: RequestContext) -> OwnersBookings:
    return OwnersBookings(ctx.database, ctx.settings, ctx.account_id)


@contextmanager
def _unconfined(ctx: RequestContext) -> Iterator[OwnersBookings]:
    """Free time depends on the line's settings and on all else in its calendar, none of which staff can read."""
    try:
        yield OwnersBookings(ctx.account_database, ctx.settings, ctx.account_id)
    except CalendarAwayError:
        if not ctx.actor.is_staff:
            raise
        # The cause may name the calendar's server, or one of the owner's own events.
        raise CalendarAwayError("The calendar cannot be used now.", "Try again, or tell an owner.") from None


async def _worked_line(ctx: RequestContext, line_id: UUID) -> Line:
    async with ctx.scope() as scope:
        if all(line.id != line_id for line in await members.visible_lines(scope)):
            raise NotFoundError("You have no such line.", "It may have been removed.")
    async with ctx.account_database.account(ctx.account_id) as scope:
        return await lines.get(scope, line_id)


async def _visible(ctx: RequestContext, booking_id: UUID) -> Booking:
    async with ctx.scope() as scope:
        return await bookings.get(scope, booking_id)


@routes.get("/lines/{line_id}/services", staff=True)
async def list_services(ctx: RequestContext, line_id: UUID) -> Bookable:
    """What callers can book on the line, and in which calendar."""
    return bookable.shown(await _worked_line(ctx, line_id))


@routes.post("/lines/{line_id}/services")
async def put_service(ctx: RequestContext, line_id: UUID, body: ServiceGiven) -> Bookable:
    """Add a service, or change the one of that name."""
    line, given = await line_with(ctx, line_id), ServiceChange(**body.model_dump(exclude={"name", "replace"}))
    return await bookable.put(
        ctx.database, ctx.settings, line, body.name, given, operator=False, replace=body.replace
    )


@routes.post("/lines/{line_id}/services/remove")
async def remove_service(ctx: RequestContext, line_id: UUID, body: ServiceNamed) -> Bookable:
    """Stop offering a service. Its bookings stay."""
    return await bookable.remove(
        ctx.database, ctx.settings, await line_with(ctx, line_id), body.name, operator=False
    )


@routes.put("/lines/{line_id}/calendar")
async def use_calendar(ctx: RequestContext, line_id: UUID, body: LineCalendar) -> Bookable:
    """Have the line book in this calendar from now on."""
    line = await line_with(ctx, line_id)
    return await bookable.use_calendar(ctx.database, ctx.settings, line, body.calendar, operator=False)


@routes.get("/lines/{line_id}/slots", staff=True)
async def list_free_slots(ctx: RequestContext, line_id: UUID, query: SlotQuery) -> FreeSlots:
    """The times that a caller could book, in the line's zone."""
    line = await _worked_line(ctx, line_id)
    with _unconfined(ctx) as whole:
        return FreeSlots(starts=await whole.free_slots(line, query.service, query.first, query.days))


@routes.post("/lines/{line_id}/bookings", 201, staff=True)
async def add_booking(ctx: RequestContext, line_id: UUID, body: NewBooking) -> Booking:
    """Book a time that is free. The same request again returns the same booking."""
    line = await _worked_line(ctx, line_id)
    with _unconfined(ctx) as whole:
        booked = await whole.add(
            line, body.service, body.start, body.name, body.number, outside_hours=body.outside_hours
        )
    # The same request may have been made on another line of that calendar.
    return await _visible(ctx, booked.id) if ctx.actor.is_staff else booked


@routes.get("/bookings", staff=True)
async def list_bookings(ctx: RequestContext, query: BookingQuery) -> Page[Booking]:
    """Those that are ahead, the next first."""
    found = await _bookings(ctx).every(everything=query.everything, line_id=query.line_id)
    return query.among(found, lambda one: f"{one.start:%FT%T} {one.id}", reverse=query.everything)


@routes.get("/bookings/{booking_id}", staff=True)
async def get_booking(ctx: RequestContext, booking_id: UUID) -> Booking:
    """One booking."""
    return await _visible(ctx, booking_id)


@routes.patch("/bookings/{booking_id}", staff=True)
async def rename_booking(ctx: RequestContext, booking_id: UUID, body: BookingName) -> Booking:
    """Correct the name on it, also in a CalDAV calendar. The customer is not told."""
    booking = await _visible(ctx, booking_id)
    with _unconfined(ctx) as whole:
        return await whole.rename(booking.id, body.name)


@routes.post("/bookings/{booking_id}/move", staff=True)
async def move_booking(ctx: RequestContext, booking_id: UUID, body: BookingTime) -> Booking:
    """Move it to a time that is free. The customer is not told."""
    booking = await _visible(ctx, booking_id)
    with _unconfined(ctx) as whole:
        return await whole.move(booking.id, body.start, outside_hours=body.outside_hours)


@routes.post("/bookings/{booking_id}/cancel", staff=True)
async def cancel_booking(ctx: RequestContext, booking_id: UUID) -> Booking:
    """Cancel it. The customer is not told."""
    with _unconfined(ctx) as whole:
        return await whole.cancel((await _visible(ctx, booking_id)).id)


@routes.delete("/bookings/{booking_id}")
async def erase_booking(ctx: RequestContext, booking_id: UUID) -> None:
    """Erase it, also from a CalDAV calendar."""
    await _bookings(ctx).erase(booking_id)
