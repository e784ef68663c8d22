"""Realistic data for Bookings."""

from datetime import UTC, datetime, time, timedelta

from knowledge import calendars, lines
from policy import hours_text
from policy.hours import DatedHours, Hours
from policy.slots import BookingRules, Service
from tests.rig.console import HOSTILE
from voice_agent.calendars.appointments import Appointments
from voice_agent.runtime import addresses

CHECK_UP = Service(name="Check-up", minutes=20, buffer_after=10)
CLEANING = Service(name="Cleaning", minutes=45, notice_minutes=24 * 60)


async def populate(console):
    """Returns a value for each path parameter that it made something for, and the pages to look at."""
    day = datetime.now(UTC).date() + timedelta(days=2)
    away = DatedHours(first=day + timedelta(days=20), last=day + timedelta(days=27))
    options = lines.Options(
        hours=Hours(
            weekly=hours_text.weekly("Mon-Fri 9-12, 14-18; Sat 9am-1pm"), holidays="US-NY", exceptions=(away,)
        ),
        booking=BookingRules(services=(CHECK_UP, CLEANING)),
        transfers={"Emergency dentist": "+12025550111"},
    )
    number = f"+1646555{console.agent.account_id.int % 10_000:04}"
    async with console.scope() as scope:
        line = await lines.put(
            scope, console.agent.id, number, options, addresses.vault(console.settings).seal("{}")
        )
        spare = await calendars.ensure(scope, "second chair")
        await calendars.replace_feed(scope, spare)
    owners = Appointments(console.database, console.settings, line, "America/New_York")
    for service, hours, name, fields in (
        (CHECK_UP, 9, "Maya Lindqvist", {"reason": "A filling has come loose"}),
        (CLEANING, 10, HOSTILE, {}),
        (CHECK_UP, 24 + 15, "Tomás Ferreira", {}),
    ):
        start = datetime.combine(day, time(), owners.zone) + timedelta(hours=hours)
        booking = await owners.book(
            service, start, name=name, number="+12025550143", fields=fields, outside_hours=True
        )
    return {"booking_id": booking.id, "calendar_id": spare.id}, [
        f"/bookings/{tab}" for tab in ("appointments", "hours", "services", "calendars")
    ]
