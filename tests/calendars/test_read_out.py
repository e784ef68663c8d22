"""A booking that was read out to the owner."""

from knowledge import bookings
from tests.calendars.conftest import Surgery
from tests.rig.models import Calls
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually


async def test_what_was_read_out_of_a_booking_is_erased_with_it(work, models):
    surgery = Surgery(work.database, work.settings, work.agent)
    surgery.line = await surgery.add_line()
    booking = await surgery.book("09:00", name="Zebulon")
    models.replies.extend([Calls("list_bookings"), "Zebulon comes at nine."])
    chat = await work.chat()
    async with work.runner():
        assert (await chat.say("Who has booked?")).output == "Zebulon comes at nine."
        await eventually(
            lambda: surgery.sql("SELECT status = 'ended' FROM sessions WHERE chat_id = $1", chat.id)
        )

    async with work.scope() as scope:
        await bookings.erase_one(scope, booking.id)

    assert "zebulon" not in (await everything_stored(work.database)).lower()
