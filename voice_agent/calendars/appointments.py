"""Finding free slots on a line, and booking, moving and cancelling.

Postgres decides who gets a slot, under a lock on the calendar's row. With CalDAV the slot is only held there,
then written to the server, and then confirmed. No lock or connection is kept while the server is asked. A hold that is
never confirmed is undone by `upkeep`, with whatever the server took.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from knowledge import booking_changes, bookings, calendars, text
from knowledge.bookings import Booking, Status
from knowledge.calendars import Calendar
from knowledge.database import Database, DatabaseAwayError, Scope, UnconfirmedCommitError
from knowledge.lines import Line
from knowledge.sessions import Session
from policy import slots
from policy.errors import NotFoundError, RefusedError
from policy.hours import Period, Timetable
from policy.slots import Service
from voice_agent.calendars import remote
from voice_agent.calendars.caldav import CalendarAwayError as CalendarAwayError
from voice_agent.calendars.remote import Busy, Remote
from voice_agent.calendars.timetables import timetable_of
from voice_agent.runtime.settings import Settings

# Far longer than the requests that are made under a hold can take.
HOLD_SECONDS = 120
_OTHER_TIMES = "`voice-agent booking slots` shows what is free."
_FAR = timedelta(days=3660)
# For finding out what became of a commit that got no answer. A caller is waiting.
_DOUBT_SECONDS = 10
_RETRY_SECONDS = 0.5


class SlotTakenError(RefusedError):
    """The time is not free, not within the hours, too soon or too far ahead."""


class BookingInDoubtError(UnconfirmedCommitError):
    """The commit was the one that books, moves or cancels, and not that of a step before it."""


class _Opened(NamedTuple):
    calendar: Calendar
    remote: Remote | None


class Appointments:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        line: Line,
        account_time_zone: str,
        session: Session | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        """Without a session it is the owner, who needs no notice. A test's session has an empty calendar to itself."""
        self._database, self._settings, self._line, self._clock = database, settings, line, clock
        self._transaction = partial(database.account, line.account_id)
        self._deciding = partial(_deciding, database, line.account_id)
        self._session_id = session.id if session else None
        self._test_id = session.id if session and session.is_test else None
        self.zone = ZoneInfo(line.options.hours.time_zone or account_time_zone)
        self.services = line.options.booking.services
        self.offered = bool(self.services) and line.options.hours.weekly is not None

    async def timetable(self) -> Timetable:
        made = partial(timetable_of, self._line.options.hours, self.zone.key, self._clock())
        return await asyncio.to_thread(made) if self._line.options.hours.holidays else made()

    def service_of(self, booking: Booking) -> Service:
        """With the length that it has now, also if the line has lost its service."""
        service = self._line.options.booking.find(booking.service) or Service(name=booking.service)
        minutes = (booking.end - booking.start) // timedelta(minutes=1)
        buffers = {"buffer_before": booking.buffer_before, "buffer_after": booking.buffer_after}
        return service.model_copy(update={"minutes": minutes, **buffers})

    async def free_slots(
        self,
        service: Service,
        start: datetime | None = None,
        end: datetime | None = None,
        *,
        moving: Booking | None = None,
    ) -> list[datetime]:
        """Every free start from `start` up to `end`, in the line's zone."""
        timetable, now = await self.timetable(), self._clock()
        allowed = slots.bookable(service, timetable, now)
        wanted = Period(max(start or now, allowed.start), min(end or allowed.end, allowed.end))
        if wanted.start >= wanted.end:
            return []
        around = Period(service.with_buffers(wanted.start).start, service.with_buffers(wanted.end).end)
        async with self._open(moving) as opened:
            listed = await self._events(opened, around)
        async with self._transaction() as scope:
            busy = await self._busy(scope, opened.calendar, around, listed, moving)
        return [one.astimezone(self.zone) for one in slots.free_starts(service, timetable, busy, wanted, now)]

    async def book(
        self,
        service: Service,
        start: datetime,
        *,
        name: str,
        number: str | None,
        fields: Mapping[str, Any] = {},
        outside_hours: bool = False,
    ) -> Booking:
        """The same request again returns the same booking."""
        period, line = service.period(start), self._line
        async with self._open() as opened:
            draft = Booking(
                id=uuid4(),
                reference="",
                status=Status.PENDING,
                service=service.name,
                start=period.start,
                end=period.end,
                time_zone=self.zone.key,
                buffer_before=service.buffer_before,
                buffer_after=service.buffer_after,
                name=text.bounded(" ".join(name.split()), "name", 200),
                number=number,
                fields={k: text.storable(v) if isinstance(v, str) else v for k, v in fields.items()},
                calendar_id=opened.calendar.id,
                line_id=line.id,
                line_number=line.number,
                session_id=self._session_id,
                changed_at=self._clock(),
                is_test=self._test_id is not None,
            )
            async with self._transaction() as scope:
                same = await bookings.same_request(scope, draft)
            if same and same.status is Status.CONFIRMED:
                return same
            await self._require_bookable(service, period.start, outside_hours)
            listed = await self._events(opened, service.with_buffers(start))
            return await _settled(partial(_twice, partial(self._book, opened, service, draft, listed)))

    async def move(self, booking: Booking, start: datetime, *, outside_hours: bool = False) -> Booking:
        start = start.astimezone(UTC)
        async with self._transaction() as scope:
            booking = await _confirmed(scope, booking.id)
        if booking.start == start and not booking.moving_to:
            return booking
        service = self.service_of(booking)
        await self._require_bookable(service, start, outside_hours)
        async with self._open(booking) as opened:
            listed = await self._events(opened, service.with_buffers(start))
            return await _settled(partial(_twice, partial(self._move, opened, booking.id, start, listed)))

    async def cancel(self, booking: Booking) -> Booking:
        return await cancel(self._database, self._settings, self._line.account_id, booking, self._session_id)

    async def upcoming(self, number: str | None) -> list[Booking]:
        return await self._ahead(lambda one: number is not None and one.number == number)

    async def by_reference(self, reference: str) -> Booking | None:
        return next(iter(await self._ahead(lambda one: one.reference == reference)), None)

    async def _ahead(self, wanted: Callable[[Booking], bool]) -> list[Booking]:
        """As last known, if the calendar cannot be reached."""
        now = self._clock()

        async def stored() -> list[Booking]:
            async with self._transaction() as scope:
                calendar = await calendars.ensure(scope, self._line.options.booking.calendar)
                live = await bookings.live(scope, calendar.id, Period(now, now + _FAR), self._test_id)
            return [one for one in live if one.status is Status.CONFIRMED and one.end > now and wanted(one)]

        if found := await stored():
            with contextlib.suppress(CalendarAwayError):
                async with self._open() as opened:
                    await self._events(opened, Period(found[0].start, found[-1].end))
            return await stored()
        return []

    async def _book(
        self, opened: _Opened, service: Service, draft: Booking, listed: Sequence[Busy]
    ) -> Booking:
        async with (self._transaction if opened.remote else self._deciding)() as scope:
            await calendars.lock(scope, opened.calendar.id)
            held = await bookings.same_request(scope, draft)
            if held and held.status is Status.CONFIRMED:
                return held
            await self._require_free(scope, opened.calendar, service, draft.start, listed, held)
            if held is None:
                draft = draft.model_copy(update={"reference": await bookings.new_reference(scope)})
                held = await bookings.add(scope, draft, self._line.options.retention_days)
            if opened.remote is None:
                return await self._finish(scope, held, "booked", await bookings.confirm(scope, held.id))
            url = opened.remote.address_of(held)
            await bookings.hold(scope, held.id, HOLD_SECONDS, event_url=url)
        await opened.remote.create(held)
        try:
            async with self._deciding() as scope:
                return await self._finish(scope, held, "booked", await bookings.confirm(scope, held.id))
        except NotFoundError:
            # It was erased meanwhile, and its event may have been looked for before it was there.
            async with self._transaction() as scope:
                await calendars.add_removal(scope, opened.calendar.id, url)
            raise

    async def _move(
        self, opened: _Opened, booking_id: UUID, start: datetime, listed: Sequence[Busy]
    ) -> Booking:
        async with (self._transaction if opened.remote else self._deciding)() as scope:
            await calendars.lock(scope, opened.calendar.id)
            booking = await _confirmed(scope, booking_id)
            if booking.start == start and not booking.moving_to:
                return booking
            await self._require_free(scope, opened.calendar, self.service_of(booking), start, listed, booking)
            await bookings.hold(scope, booking.id, HOLD_SECONDS, moving_to=start)
            if opened.remote is None:
                return await self._finish(
                    scope, booking, "moved", await bookings.finish_move(scope, booking.id, start)
                )
        await opened.remote.move(booking, start)
        async with self._deciding() as scope:
            # So that another attempt waits for this one's commit, and sees it.
            await calendars.lock(scope, opened.calendar.id)
            moved = await self._finish(
                scope, booking, "moved", await bookings.finish_move(scope, booking.id, start)
            )
        if moved.start != start:
            raise SlotTakenError("Someone else is moving this booking.", "Look at it again.")
        return moved

    async def _finish(
        self, scope: Scope, booking: Booking, change: bookings.Change, changed: Booking | None
    ) -> Booking:
        if changed is None:
            # The same request, made twice at once, has done it.
            return await _confirmed(scope, booking.id)
        if not changed.is_test:
            await booking_changes.announce(scope, changed, change, self._session_id)
        return changed

    async def _require_bookable(self, service: Service, start: datetime, outside_hours: bool) -> None:
        timetable, now = await self.timetable(), self._clock()
        if self._session_id:
            just_then = Period(start, start + timedelta(seconds=1))
            if start not in slots.free_starts(service, timetable, (), just_then, now):
                raise SlotTakenError("That time is not offered.", _OTHER_TIMES)
        elif not now <= start < now + _FAR:
            raise SlotTakenError("That time has passed, or is more than ten years ahead.", _OTHER_TIMES)
        elif not (outside_hours or slots.is_within_hours(service.period(start), timetable)):
            raise SlotTakenError(
                "The line is closed for some of that time.", "Choose another, or book outside the hours."
            )

    async def _require_free(
        self,
        scope: Scope,
        calendar: Calendar,
        service: Service,
        start: datetime,
        listed: Sequence[Busy],
        own: Booking | None,
    ) -> None:
        busy = await self._busy(scope, calendar, service.with_buffers(start), listed, own)
        if not slots.is_free(service, start, busy):
            raise SlotTakenError("That time is taken.", _OTHER_TIMES)

    async def _busy(
        self, scope: Scope, calendar: Calendar, around: Period, listed: Sequence[Busy], own: Booking | None
    ) -> list[Period]:
        """What this call has tried to book in vain is not in its way."""
        live = await bookings.live(scope, calendar.id, around, self._test_id)
        failed = [one for one in live if one.status is Status.PENDING and one.session_id]
        ignored = {str(one.id) for one in failed if one.session_id == self._session_id} | {
            str(own and own.id)
        }
        return [
            *(period for one in live if str(one.id) not in ignored for period in one.taken()),
            *(one.period for one in listed if one.uid not in ignored),
        ]

    async def _events(self, opened: _Opened, around: Period) -> list[Busy]:
        return await opened.remote.busy(around, self.zone) if opened.remote else []

    @contextlib.asynccontextmanager
    async def _open(self, of: Booking | None = None) -> AsyncIterator[_Opened]:
        """A booking stays in its calendar when its line changes to another."""
        async with self._transaction() as scope:
            name = self._line.options.booking.calendar
            calendar = await (calendars.find(scope, of.calendar_id) if of else calendars.ensure(scope, name))
        if self._test_id:
            yield _Opened(calendar, None)
            return
        async with remote.opened(self._database, self._settings, calendar) as server:
            yield _Opened(calendar, server)


async def cancel(
    database: Database, settings: Settings, account_id: UUID, booking: Booking, session_id: UUID | None = None
) -> Booking:
    """It holds also while the calendar cannot be reached: the event is then deleted later."""

    async def attempt() -> Booking:
        async with _deciding(database, account_id) as scope:
            if (cancelled := await bookings.cancel(scope, booking.id)) is None:
                return await bookings.get(scope, booking.id)
            if not cancelled.is_test:
                await booking_changes.announce(scope, cancelled, "cancelled", session_id)
            if cancelled.event_url:
                await calendars.add_removal(scope, cancelled.calendar_id, cancelled.event_url)
            return cancelled

    if (cancelled := await _settled(attempt)).event_url:
        with contextlib.suppress(CalendarAwayError, DatabaseAwayError):
            async with database.account(account_id) as scope:
                calendar = await calendars.find(scope, cancelled.calendar_id)
            async with remote.opened(database, settings, calendar) as server:
                if server:
                    await server.remove_queued()
    return cancelled


async def _confirmed(scope: Scope, booking_id: UUID) -> Booking:
    if (booking := await bookings.get(scope, booking_id)).status is not Status.CONFIRMED:
        raise NotFoundError("The booking has been cancelled.", "Make a new one.")
    return booking


@contextlib.asynccontextmanager
async def _deciding(database: Database, account_id: UUID) -> AsyncIterator[Scope]:
    """The transaction whose commit makes the change."""
    try:
        async with database.account(account_id) as scope:
            yield scope
    except UnconfirmedCommitError as error:
        raise BookingInDoubtError(
            "Postgres went away, and it is not known whether the change was saved.",
            "Once it is back, make the same change again. It will not be made twice.",
        ) from error


async def _settled(attempt: Callable[[], Awaitable[Booking]]) -> Booking:
    """After a commit without an answer, another attempt finds the change made, or makes it."""
    try:
        return await attempt()
    except BookingInDoubtError:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_DOUBT_SECONDS):
                while True:
                    with contextlib.suppress(DatabaseAwayError, CalendarAwayError):
                        return await attempt()
                    await asyncio.sleep(_RETRY_SECONDS)
        raise


async def _twice(attempt: Callable[[], Awaitable[Booking]]) -> Booking:
    """A write whose answer was lost may have gone through, and the second try finds that out."""
    with contextlib.suppress(CalendarAwayError):
        return await attempt()
    return await attempt()
