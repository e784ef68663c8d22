"""Appointments."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from knowledge.bookings import Booking
from policy import hours_text
from policy.errors import InvalidInputError
from voice_agent.cli import output
from voice_agent.cli.command import CommandContext, Opened, Yes, command, group
from voice_agent.cli.hours import WhichLine, line_of

if TYPE_CHECKING:
    from voice_agent.services.bookings import OwnersBookings

app = group()

Which = Annotated[str, typer.Argument(metavar="REFERENCE", help="Or its id.")]
Start = Annotated[
    str, typer.Argument(metavar="TIME", help="In the line's zone: 'Friday 2pm', or 2027-03-01T09:30.")
]
Service = Annotated[str | None, typer.Option(metavar="NAME", help="If the line has several.")]
OutsideHours = Annotated[bool, typer.Option("--outside-hours", help="Also if the line is closed then.")]


@asynccontextmanager
async def _bookings(ctx: CommandContext) -> AsyncIterator[tuple["OwnersBookings", Opened]]:
    from voice_agent.services.bookings import OwnersBookings

    async with ctx.opened() as opened:
        yield OwnersBookings(opened.database, ctx.settings, opened.account.id), opened


@command(app, "list")
async def list_bookings(
    ctx: CommandContext,
    which: WhichLine = None,
    everything: Annotated[bool, typer.Option("--all", help="Past and cancelled ones too.")] = False,
) -> None:
    """List the bookings that are ahead."""
    async with _bookings(ctx) as (bookings, opened):
        for problem in await bookings.follow_calendars():
            print(output.printable(f"This list may be out of date. {problem}"), file=sys.stderr)
        line_id = (await line_of(opened, which)).id if which else None
        found = await bookings.every(everything=everything, line_id=line_id)
    rows = [(one.reference, _when(one), one.status, one.service, one.number or "", one.name) for one in found]
    ctx.show(
        found,
        output.table(("reference", "when", "status", "service", "number", "name"), rows, "No bookings."),
    )


@command(app)
async def slots(
    ctx: CommandContext,
    service: Service = None,
    which: WhichLine = None,
    first: Annotated[str | None, typer.Option("--from", metavar="DATE", help="In place of today.")] = None,
    days: Annotated[int, typer.Option(min=1, max=366, metavar="N", help="How many days to show.")] = 7,
) -> None:
    """Show the free times that a caller could book."""
    day = hours_text.dates(first)[0] if first else None
    async with _bookings(ctx) as (bookings, opened):
        free = await bookings.free_slots(await line_of(opened, which), service, day, days)
    by_day = groupby(free, lambda start: f"{start:%a %Y-%m-%d}")
    rows = [(name, " ".join(f"{start:%H:%M}" for start in starts)) for name, starts in by_day]
    ctx.show(free, output.table((), rows, "Nothing is free on those days."))


@command(app)
async def add(
    ctx: CommandContext,
    start: Start,
    name: Annotated[str, typer.Option(help="Whom it is for.")],
    number: Annotated[str | None, typer.Option(help="Their phone number.")] = None,
    service: Service = None,
    which: WhichLine = None,
    outside_hours: OutsideHours = False,
) -> None:
    """Book a time that is free. You need no notice."""
    async with _bookings(ctx) as (bookings, opened):
        line = await line_of(opened, which)
        _show(
            ctx, "Booked", await bookings.add(line, service, start, name, number, outside_hours=outside_hours)
        )


@command(app)
async def move(ctx: CommandContext, wanted: Which, start: Start, outside_hours: OutsideHours = False) -> None:
    """Move a booking to a time that is free. The customer is not told."""
    async with _bookings(ctx) as (bookings, _):
        _show(ctx, "Moved", await bookings.move(wanted, start, outside_hours=outside_hours))


@command(app)
async def rename(
    ctx: CommandContext,
    wanted: Which,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Whom it is for.")],
) -> None:
    """Correct the name on a booking, also in a CalDAV calendar. The customer is not told."""
    async with _bookings(ctx) as (bookings, _):
        _show(ctx, "Renamed", await bookings.rename(wanted, name))


@command(app)
async def cancel(ctx: CommandContext, wanted: Which) -> None:
    """Cancel a booking. The customer is not told."""
    async with _bookings(ctx) as (bookings, _):
        _show(ctx, "Cancelled", await bookings.cancel(wanted))


@command(app)
async def erase(ctx: CommandContext, wanted: Which, yes: Yes = False) -> None:
    """Erase a booking, with its name and number, also from a CalDAV calendar."""
    if not yes:
        raise InvalidInputError("An erased booking cannot be brought back.", "Say --yes.")
    async with _bookings(ctx) as (bookings, _):
        remarks = await bookings.erase(wanted)
    ctx.show({"erased": 1, "remarks": remarks}, "\n".join(["Erased.", *remarks]))


def _when(booking: Booking) -> str:
    return (
        f"{booking.local_start:%a %Y-%m-%d %H:%M}-{booking.end.astimezone(booking.local_start.tzinfo):%H:%M}"
    )


def _show(ctx: CommandContext, done: str, booking: Booking) -> None:
    ctx.show(
        booking,
        f"{done}: {booking.service} for {booking.name}, {_when(booking)}. Reference {booking.reference}.",
    )
