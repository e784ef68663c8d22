"""What holds for a booking in either kind of calendar."""

import asyncio
import contextlib

import pytest

from knowledge import bookings, calls
from knowledge.bookings import Booking
from knowledge.database import Database
from knowledge.staging import Staging
from policy.errors import NotFoundError
from tests.rig.fixtures import new_agent
from tests.rig.phone import ANN
from tests.rig.tools import everything_stored
from voice_agent.calendars.appointments import Appointments, SlotTakenError

ALL = "09:00 09:30 10:00 10:30 11:00 11:30"


async def test_a_booking_takes_its_time_until_it_is_moved_or_cancelled(surgery, either):
    caller = await surgery.caller()
    booking = await surgery.book("10:00", caller)
    assert await surgery.free() == "09:00 09:30 10:30 11:00 11:30"
    assert await caller.by_reference(booking.reference) == booking

    moved = await caller.move(booking, surgery.at("11:30"))
    assert (await surgery.free(), await caller.upcoming(ANN)) == ("09:00 09:30 10:00 10:30 11:00", [moved])
    if either:
        assert [(one.dtstart.value, one.dtend.value) for one in await either.events()] == [moved.period]

    assert await caller.cancel(moved) == await caller.cancel(moved)
    assert (await surgery.free(), await caller.by_reference(booking.reference)) == (ALL, None)
    assert not either or await either.events() == []
    with pytest.raises(NotFoundError, match="cancelled"):
        await caller.move(moved, surgery.at("09:00"))


async def test_of_callers_who_race_on_two_lines_for_times_that_clash_by_a_buffer_one_wins(surgery, either):
    shared, buffered = (
        (surgery.line, await surgery.add_line()),
        surgery.service.model_copy(update={"buffer_after": 5}),
    )
    mover = await surgery.caller()
    early = await surgery.book("09:00", mover, service=buffered)
    async with contextlib.AsyncExitStack() as stack:
        pools = [await stack.enter_async_context(Database(surgery.database.url)) for _ in range(8)]
        callers = [await surgery.caller(shared[n % 2], database=pool) for n, pool in enumerate(pools)]
        racing = [
            surgery.book(("10:00", "10:30")[n // 4], one, service=buffered) for n, one in enumerate(callers)
        ]
        results = await asyncio.gather(
            *racing, mover.move(early, surgery.at("10:30")), return_exceptions=True
        )

    assert sorted(type(one).__name__ for one in results) == [Booking.__name__, *[SlotTakenError.__name__] * 8]
    assert not either or len(await either.events()) == len(await surgery.stored())


async def test_the_same_request_at_once_or_again_is_one_booking(surgery, either):
    caller = await surgery.caller()

    made = [
        *await asyncio.gather(*(surgery.book("10:00", caller) for _ in range(3))),
        await surgery.book("10:00", caller, "Anne"),
    ]

    assert (len({one.id for one in made}), await surgery.stored()) == (1, [("10:00", "confirmed")])
    assert not either or len(await either.events()) == 1


async def test_a_caller_gets_only_what_is_offered_and_the_owner_any_free_time(surgery):
    owner = Appointments(surgery.database, surgery.settings, surgery.line, "Europe/Berlin")
    hurried = await surgery.caller(clock=lambda: surgery.at("09:10"))
    for clock, who in (("12:00", hurried), ("10:40", hurried), ("10:00", hurried), ("11:45", owner)):
        with pytest.raises(SlotTakenError):
            await surgery.book(clock, who)

    await surgery.book("10:40", owner)
    await surgery.book("20:00", owner, outside_hours=True)

    assert await surgery.free() == "09:00 09:30 10:00 11:30"


async def test_another_calendar_and_another_account_have_their_own_time(surgery):
    booking = await surgery.book("10:00")
    apart = await surgery.caller(await surgery.add_line("second chair"))
    neighbour = type(surgery)(surgery.database, surgery.settings, await new_agent(surgery.database))
    stranger = await neighbour.caller(await neighbour.add_line())

    for other in (apart, stranger):
        assert (await surgery.free(caller=other), await other.by_reference(booking.reference)) == (ALL, None)


async def test_a_test_call_neither_sees_nor_touches_the_real_calendar(surgery, radicale):
    real = await surgery.book("10:00")
    staged, before = await surgery.caller(staging=Staging()), list(radicale.requests)
    session = surgery.session

    assert (await staged.upcoming(ANN), await staged.by_reference(real.reference)) == ([], None)
    await staged.cancel(await staged.move(await surgery.book("10:00", staged), surgery.at("09:00")))
    await surgery.book("11:00", staged)

    assert (radicale.requests, await surgery.stored()) == (before, [("10:00", "confirmed")])
    assert ("11:00" in await surgery.free(), "11:00" in await surgery.free(caller=staged)) == (True, False)
    async with surgery.scope() as scope:
        assert [one.status for one in await bookings.of_call(scope, session.id)] == ["cancelled", "confirmed"]


@pytest.mark.parametrize("by", ["session_id", "number"])
async def test_a_booking_is_erased_with_its_call_or_caller_also_from_the_server(surgery, radicale, by):
    caller = await surgery.caller()
    await surgery.book("10:00", caller, "Okapi")
    radicale.down = True

    async with surgery.scope() as scope:
        await calls.erase(scope, **{by: ANN if by == "number" else surgery.session.id})
    await surgery.some_minutes_later()
    assert "Okapi" not in await everything_stored(surgery.database)
    radicale.down = False

    with pytest.raises(NotFoundError, match="erased"):
        await surgery.book("11:00", caller)
    assert await surgery.free() == ALL
    await surgery.some_minutes_later()
    assert await radicale.events() == []


async def test_retention_spares_a_booking_until_it_has_been_over_for_as_long(surgery, radicale):
    await surgery.book("10:00", await surgery.caller(await surgery.add_line(retention_days=2)))
    await surgery.sql(
        "UPDATE sessions SET status = 'ended', end_reason = 'hung_up', ended_at = now() - interval '9 days'"
    )
    async with surgery.database.operator() as scope:
        await scope.run("calls.expire")
    await surgery.some_minutes_later()
    assert (await surgery.sql("SELECT consent_status FROM calls"), len(await surgery.stored())) == (
        "erased",
        1,
    )

    await surgery.sql(
        "UPDATE bookings SET start = now() - interval '50 hours', \"end\" = now() - interval '49 hours'"
    )
    await surgery.some_minutes_later()

    assert (await surgery.stored(), await radicale.events()) == ([], [])


async def test_a_booking_is_not_kept_if_the_owner_cannot_be_told_in_its_transaction(surgery, monkeypatch):
    async def fail(*_):
        raise ZeroDivisionError

    monkeypatch.setattr("knowledge.booking_changes.announce", fail)

    with pytest.raises(ZeroDivisionError):
        await surgery.book("10:00")
    assert await surgery.free() == ALL
