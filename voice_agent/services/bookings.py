"""The owner's own work on bookings. Times are given as people write them, in the line's zone."""

from datetime import UTC, date, datetime, timedelta
from uuid import UUID

from knowledge import accounts, bookings, calendars, lines, text
from knowledge.bookings import Booking, Status
from knowledge.database import Database
from knowledge.lines import Line
from policy import times
from policy.errors import InvalidInputError
from telephony import numbers
from voice_agent.calendars import appointments, remote, upkeep
from voice_agent.calendars.appointments import Appointments
from voice_agent.runtime.settings import Settings


class OwnersBookings:
    def __init__(self, database: Database, settings: Settings, account_id: UUID) -> None:
        self._database, self._settings, self._account_id = database, settings, account_id

    async def every(self, *, everything: bool = False, line_id: UUID | None = None) -> list[Booking]:
        """Those that are ahead, or also the past and the cancelled ones."""
        async with self._database.account(self._account_id) as scope:
            after = None if everything else datetime.now(UTC)
            return await bookings.every(scope, after=after, cancelled=everything, line_id=line_id)

    async def follow_calendars(self) -> list[str]:
        """Without waiting for a runner. Returns the problems."""
        async with self._database.account(self._account_id) as scope:
            connected = [one for one in await calendars.every(scope) if one.url]
        problems = [await upkeep.check(self._database, self._settings, one) for one in connected]
        return [problem for problem in problems if problem]

    async def free_slots(
        self, line: Line, service: str | None, first: date | None, days: int
    ) -> list[datetime]:
        """What a caller would be offered."""
        of_line, chosen = await self._of(line), line.options.booking.service(service)
        if not of_line.offered:
            raise InvalidInputError(
                "The line has no opening hours.", "Give them with `voice-agent hours set`."
            )
        today, timetable = datetime.now(of_line.zone).date(), await of_line.timetable()
        if abs(((first := first or today) - today).days) > 3660:
            return []
        return await of_line.free_slots(
            chosen, timetable.moment(first, 0), timetable.moment(first + timedelta(days), 0)
        )

    async def add(
        self,
        line: Line,
        service: str | None,
        start: str,
        name: str,
        number: str | None,
        *,
        outside_hours: bool,
    ) -> Booking:
        of_line = await self._of(line)
        return await of_line.book(
            line.options.booking.service(service),
            times.moment(start, datetime.now(UTC), of_line.zone),
            name=text.name(name, "customer"),
            number=numbers.e164(number, numbers.region_of(line.number)) if number else None,
            outside_hours=outside_hours,
        )

    async def move(self, wanted: str | UUID, start: str, *, outside_hours: bool) -> Booking:
        async with self._database.account(self._account_id) as scope:
            booking = await bookings.find(scope, str(wanted))
            line = await lines.find(scope, booking.line_number)
        of_line = await self._of(line)
        at = times.moment(start, datetime.now(UTC), of_line.zone)
        return await of_line.move(booking, at, outside_hours=outside_hours)

    async def rename(self, wanted: str | UUID, name: str) -> Booking:
        """Its CalDAV event first, so that nothing is changed while the server cannot be reached."""
        name = text.name(name, "customer")
        async with self._database.account(self._account_id) as scope:
            booking = await bookings.find(scope, str(wanted))
            calendar = await calendars.find(scope, booking.calendar_id)
        if booking.status is Status.CONFIRMED:
            async with remote.opened(self._database, self._settings, calendar) as server:
                if server:
                    await server.rename(booking, name)
        async with self._database.account(self._account_id) as scope:
            return await bookings.rename(scope, booking.id, name)

    async def cancel(self, wanted: str | UUID) -> Booking:
        async with self._database.account(self._account_id) as scope:
            booking = await bookings.find(scope, str(wanted))
        return await appointments.cancel(self._database, self._settings, self._account_id, booking)

    async def erase(self, wanted: str | UUID) -> list[str]:
        """Returns what there is to tell."""
        async with self._database.account(self._account_id) as scope:
            await bookings.erase_one(scope, (await bookings.find(scope, str(wanted))).id)
        return await upkeep.remove_erased(self._database, self._settings, self._account_id)

    async def _of(self, line: Line) -> Appointments:
        async with self._database.account(self._account_id) as scope:
            return Appointments(
                self._database, self._settings, line, (await accounts.current(scope)).time_zone
            )
