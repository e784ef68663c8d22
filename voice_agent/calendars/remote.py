"""A connected calendar: its events are read for each question, and what the owner did to our own is followed."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from knowledge import bookings, calendars
from knowledge.bookings import Booking, Status
from knowledge.calendars import Calendar
from knowledge.database import Database
from policy.errors import NotFoundError
from policy.hours import Period
from voice_agent.calendars import events
from voice_agent.calendars.caldav import CalendarAwayError, Client, Resource
from voice_agent.calendars.events import Event
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings

_ALWAYS_READ = timedelta(days=60)


class Busy(NamedTuple):
    # A booking's id, if the event is one of ours.
    uid: str
    period: Period


class Remote:
    def __init__(self, database: Database, calendar: Calendar, client: Client) -> None:
        self._database, self._calendar, self._client = database, calendar, client

    def address_of(self, booking: Booking) -> str:
        return self._stored(booking) or self._client.address(f"{booking.id}.ics")

    async def busy(self, around: Period, zone: ZoneInfo) -> list[Busy]:
        """Bookings in this period are brought up to date with their events on the way."""
        # Before the events, so that a booking which is newer than they are is not taken for deleted.
        async with self._database.account(self._calendar.account_id) as scope:
            ours = await bookings.live(scope, self._calendar.id, around)
            doomed = await calendars.removals(scope, self._calendar)
        resources = await self._client.between(
            Period(around.start - events.MARGIN, around.end + events.MARGIN)
        )
        found = await _read([one for one in resources if one.url not in doomed], around, zone)
        by_uid = {event.uid: (url, event) for url, event in found.items()}
        # An appointment that was missed may have been dragged to a later day.
        async with self._database.account(self._calendar.account_id) as scope:
            ours += await bookings.past_of_events(scope, self._calendar.id, found)
        for booking in ours:
            if booking.status is Status.CONFIRMED and not booking.moving_to and self._stored(booking):
                await self._follow(booking, by_uid.get(str(booking.id)))
        return [Busy(event.uid, period) for event in found.values() for period in event.busy]

    async def create(self, booking: Booking) -> None:
        await self._client.create(
            self.address_of(booking), await asyncio.to_thread(events.written, [booking])
        )

    async def move(self, booking: Booking, start: datetime) -> None:
        if not self._stored(booking):
            await self._copy(booking)
        if (resource := await self._client.get(self.address_of(booking))) is None:
            raise NotFoundError("The booking has been deleted in the calendar.")
        [event] = (await _read([resource], booking.period, ZoneInfo(booking.time_zone))).values()
        if event.period is None:
            raise NotFoundError("The booking has been cancelled in the calendar.")
        if event.period != booking.at(start):
            data = await asyncio.to_thread(events.moved, resource.data, booking.at(start), datetime.now(UTC))
            await self._client.replace(resource, data)

    async def rename(self, booking: Booking, name: str) -> None:
        """One that has no event yet gets the new name when it is copied."""
        if (url := self._stored(booking)) and (resource := await self._client.get(url)):
            await _read([resource], booking.period, ZoneInfo(booking.time_zone))
            data = await asyncio.to_thread(events.renamed, resource.data, booking, name, datetime.now(UTC))
            await self._client.replace(resource, data)

    async def remove_queued(self) -> None:
        async with self._database.account(self._calendar.account_id) as scope:
            doomed = await calendars.removals(scope, self._calendar)
        for url in doomed:
            await self._client.delete(url)
            async with self._database.account(self._calendar.account_id) as scope:
                await calendars.mark_removed(scope, self._calendar.id, url)

    async def catch_up(self, now: datetime) -> None:
        """Does what is owed to the server, and follows every booking that is ahead."""
        await self.remove_queued()
        async with self._database.account(self._calendar.account_id) as scope:
            overdue = await bookings.overdue_moves(scope, self._calendar.id)
            ahead = await bookings.every(scope, after=now, calendar_id=self._calendar.id)
        for booking in overdue:
            await self._undo_move(booking)
        for booking in ahead:
            if not self._stored(booking):
                await self._copy(booking)
        zone = ZoneInfo(ahead[0].time_zone if ahead else "UTC")
        await self.busy(Period(now, max([now + _ALWAYS_READ, *(one.end for one in ahead)])), zone)

    def _stored(self, booking: Booking) -> str | None:
        """None if its event is in a calendar that was connected before, or in none."""
        url = booking.event_url
        return url if url and url.startswith(self._client.url) else None

    async def _copy(self, booking: Booking) -> None:
        """One from before the calendar was connected."""
        await self.create(booking)
        async with self._database.account(self._calendar.account_id) as scope:
            if not await bookings.set_event(scope, booking.id, self.address_of(booking)):
                await calendars.add_removal(scope, self._calendar.id, self.address_of(booking))

    async def _undo_move(self, booking: Booking) -> None:
        """The caller was told that the move had failed, though the server may have taken it."""
        event = await self._fetch(booking)
        if event and event.start_is_ours:
            await self.move(booking, booking.start)
        async with self._database.account(self._calendar.account_id) as scope:
            await bookings.release(scope, booking.id)

    async def _fetch(self, booking: Booking) -> Event | None:
        if (resource := await self._client.get(self.address_of(booking))) is None:
            return None
        return (await _read([resource], booking.period, ZoneInfo(booking.time_zone)))[resource.url]

    async def _follow(self, booking: Booking, listed: tuple[str, Event] | None) -> None:
        # One that is not listed may have been moved out of the period.
        url, event = listed or (self.address_of(booking), await self._fetch(booking))
        period = event.period if event else None
        if (url, period) == (booking.event_url, booking.period):
            return
        async with self._database.account(self._calendar.account_id) as scope:
            if period is None:
                await bookings.cancel(scope, booking.id, booking.revision)
            else:
                await bookings.follow_event(scope, booking, period, url)


@contextlib.asynccontextmanager
async def opened(database: Database, settings: Settings, calendar: Calendar) -> AsyncIterator[Remote | None]:
    """None for a built-in calendar."""
    if calendar.url is None or calendar.password is None:
        yield None
        return
    if (password := addresses.vault(settings).try_open(calendar.password)) is None:
        raise CalendarAwayError(
            "The calendar's password was stored under another secret key.",
            "Set VOICE_AGENT_SECOND_SECRET_KEY to that one, or connect it again with `voice-agent calendar connect`.",
        )
    async with Client(
        calendar.url,
        calendar.username or "",
        password,
        public_only=calendar.public_only,
        own_network=calendar.own_network,
    ) as client:
        yield Remote(database, calendar, client)


async def _read(resources: list[Resource], around: Period, zone: ZoneInfo) -> dict[str, Event]:
    def read(resource: Resource) -> Event:
        try:
            return events.read(resource.data, around, zone)
        except events.UnreadableEventError:
            # Passing over it would offer the time that it takes.
            raise CalendarAwayError(
                "An event in the calendar cannot be read, so it is not known what is free.",
                f"Correct or delete {resource.url.rpartition('/')[2][:80]} there.",
            ) from None

    return await asyncio.to_thread(lambda: {one.url: read(one) for one in resources})
