from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from knowledge import bookings, calls, lines
from policy import hours_text
from policy.hours import Hours
from policy.slots import BookingRules, Service
from tests.rig.phone import ANN, unused_number
from tests.rig.radicale import Radicale
from voice_agent.calendars import upkeep
from voice_agent.calendars.appointments import Appointments
from voice_agent.runtime import addresses

BERLIN = ZoneInfo("Europe/Berlin")


class Surgery:
    """It is open from 9 to 12 each day, in Berlin."""

    service = Service(name="Check-up", minutes=30, step_minutes=30, days_ahead=365)

    def __init__(self, database, settings, agent):
        self.database, self.settings, self.agent = database, settings, agent
        self.day = datetime.now(BERLIN).date() + timedelta(days=3)

    def scope(self):
        return self.database.account(self.agent.account_id)

    def at(self, clock, days=0):
        return datetime.combine(self.day + timedelta(days), time.fromisoformat(clock), BERLIN)

    def stamp(self, clock, days=0):
        return f"{self.at(clock, days).astimezone(UTC):%Y%m%dT%H%M%SZ}"

    async def add_line(self, calendar="main", **more):
        rules = BookingRules(services=(self.service,), calendar=calendar)
        options = lines.Options(hours=Hours(weekly=hours_text.weekly("daily 9-12")), booking=rules, **more)
        async with self.scope() as scope:
            return await lines.put(
                scope, self.agent.id, unused_number(), options, addresses.vault(self.settings).seal("{}")
            )

    async def caller(self, line=None, staging=None, database=None, **more):
        async with self.scope() as scope:
            self.session, _ = await calls.begin(
                scope, line or self.line, calls.Direction.INBOUND, ANN, staging=staging
            )
        return Appointments(
            database or self.database, self.settings, line or self.line, BERLIN.key, self.session, **more
        )

    async def book(self, clock, caller=None, name="Ann", service=None, **more):
        caller = caller or await self.caller()
        return await caller.book(service or self.service, self.at(clock), name=name, number=ANN, **more)

    async def free(self, days=0, caller=None):
        caller = caller or await self.caller()
        found = await caller.free_slots(self.service, self.at("00:00", days), self.at("23:59", days))
        return " ".join(f"{start:%H:%M}" for start in found)

    async def stored(self):
        async with self.scope() as scope:
            found = await bookings.every(scope, cancelled=True)
        return [(f"{one.local_start:%H:%M}", one.status) for one in found]

    async def sql(self, statement, *arguments):
        async with self.scope() as scope:
            return await scope.connection.fetchval(statement, *arguments)

    async def some_minutes_later(self):
        await self.sql("UPDATE bookings SET held_until = held_until - interval '5 minutes'")
        await self.sql("UPDATE calendar_connections SET checked_at = checked_at - interval '5 minutes'")
        await upkeep.look(self.database, self.settings)


@pytest.fixture
async def surgery(database, home, agent):
    surgery = Surgery(database, home.settings, agent)
    surgery.line = await surgery.add_line()
    return surgery


@pytest.fixture
async def radicale(surgery, tmp_path):
    with Radicale(tmp_path) as server:
        await server.connect(surgery.database, surgery.settings, surgery.agent.account_id)
        yield server


@pytest.fixture(params=["built in", "CalDAV"])
async def either(request, surgery, tmp_path):
    """The server, if there is one."""
    with Radicale(tmp_path) as server:
        if connected := request.param == "CalDAV":
            await server.connect(surgery.database, surgery.settings, surgery.agent.account_id)
        yield server if connected else None
