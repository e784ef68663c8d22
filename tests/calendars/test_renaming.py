"""The name on a booking, against a real Radicale."""

import pytest

from voice_agent.calendars.appointments import CalendarAwayError
from voice_agent.services.bookings import OwnersBookings


async def test_a_corrected_name_reaches_the_event_and_leaves_the_owners_words_there(surgery, radicale):
    owners = OwnersBookings(surgery.database, surgery.settings, surgery.agent.account_id)
    booking = await surgery.book("09:00", name="An")

    await owners.rename(booking.reference, "Ann")
    assert [one.summary.value for one in await radicale.events()] == ["Check-up: Ann"]

    await radicale.add(
        booking.id, f"DTSTART:{surgery.stamp('09:00')} DURATION:PT30M SUMMARY:Annual/Ann LOCATION:Up"
    )
    await owners.rename(booking.reference, "Zoë; Bo")
    [event] = await radicale.events()
    assert (event.summary.value, event.location.value) == ("Annual/Zoë; Bo", "Up")

    radicale.down = True
    with pytest.raises(CalendarAwayError):
        await owners.rename(booking.reference, "Never")
    assert [one.name for one in await owners.every()] == ["Zoë; Bo"]
