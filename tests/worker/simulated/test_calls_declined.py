"""A caller's own no is not reported to the owner as a failure."""

import asyncio

import pytest

from knowledge import notices
from knowledge.journal.wrap_up import settle_calls, why_missed
from tests.rig.models import Calls
from tests.worker.simulated.test_calls_bookings import BOOK, CANCEL, book_for, salon

pytestmark = pytest.mark.slow

MESSAGE = Calls("take_message", {"message": "The plumber comes on Tuesday."})


async def reported(simulation, request, tool, *turns, consent="off"):
    """The tool's status, the kinds of notice, and whether it counts as a missed call."""
    async with salon(simulation, consent=consent) as phone:
        booking = await book_for(phone)
        await phone.call()
        await phone.say(request.format(booking.reference), tool)
        for turn in turns:
            await phone.say(turn)
        stored = await phone.hang_up()
        await settle_calls(phone.database)
        async with phone.scope() as scope:
            kinds = [one.kind for one in await notices.recent(scope)]
        return stored.tool_events[0].status, kinds, bool(why_missed(stored.call))


async def test_declining_times_a_cancellation_or_a_message_causes_no_notice(simulation):
    for arguments in (
        ("I'd like a haircut.", BOOK, "No.", "No."),
        ("I'd like a haircut.", BOOK, "None of those.", "On Friday.", "No, thanks."),
        (
            "I'd like a haircut.",
            BOOK,
            "No, none of those work for me.",
            "I will try somewhere else, goodbye.",
        ),
        ("Please cancel my booking {}.", CANCEL, "No."),
        ("A message, please.", MESSAGE, "No, forget it."),
    ):
        assert await reported(simulation, *arguments) == ("caller_declined", [], False), arguments
    given_up = await reported(simulation, "A message, please.", MESSAGE, "Never mind.", consent="notice")
    assert given_up == ("caller_declined", [], False)


async def test_a_caller_who_was_not_understood_is_still_reported(simulation):
    booking, message = await asyncio.gather(
        reported(simulation, "I'd like a haircut.", BOOK, *["837 walrus."] * 3),
        reported(simulation, "A message, please.", MESSAGE, "No."),
    )

    assert (booking[0], booking[2], message[0], message[2]) == ("failed", True, "caller_declined", True)
