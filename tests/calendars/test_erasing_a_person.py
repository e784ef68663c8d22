from tests.calendars.conftest import ANN
from tests.rig.tools import everything_stored
from voice_agent.services import people


async def erased(surgery, names=()):
    await surgery.sql("UPDATE sessions SET status = 'ended', end_reason = 'hung_up', ended_at = now()")
    return await people.erase(
        surgery.database, surgery.settings, people.Request(surgery.agent.account_id, ANN, names)
    )


async def test_their_appointment_leaves_the_server_at_once_and_the_owner_is_told_of_it(surgery, radicale):
    booking = await surgery.book("10:00", name="Okapi")

    done = await erased(surgery)

    assert ([one.id for one in done.upcoming_bookings], await radicale.events()) == ([booking.id], [])


async def test_a_server_that_is_away_is_named_and_loses_the_event_later(surgery, radicale):
    await surgery.book("10:00", name="Okapi")
    radicale.down = True

    done = await erased(surgery)
    radicale.down = False

    assert "as soon as it can" in done.stays[0]
    assert "Okapi" not in await everything_stored(surgery.database)
    await surgery.some_minutes_later()
    assert await radicale.events() == []


async def test_an_appointment_that_has_only_their_name_leaves_the_server_too(surgery, radicale):
    await surgery.book("10:00", name="Ann Okapi")
    await surgery.sql("UPDATE bookings SET number = NULL, session_id = NULL")

    done = await erased(surgery, names=["Ann Okapi"])

    assert ([one.name for one in done.upcoming_bookings], await radicale.events()) == (["Ann Okapi"], [])
