"""What a turn changes in a booking, and which times are then offered."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from policy.slots import Service
from voice_agent.worker.phone.booking.draft import Asked, Draft
from voice_agent.worker.phone.booking.offers import offer

# A Thursday. Every quarter of an hour from nine to five is free on the weekdays that follow.
NOW = datetime(2027, 1, 7, 18, 0, tzinfo=ZoneInfo("Europe/London"))
_QUARTERS = (NOW + timedelta(minutes=15 * step) for step in range(96 * 21))
FREE = [one for one in _QUARTERS if one.weekday() < 5 and 9 <= one.hour < 17]


def after(*turns):
    """The time that is chosen after these turns, or those that are offered."""
    draft = Draft()
    for said in turns:
        draft = draft.after(said, Asked.TIME, [Service(name="Haircut")], "en", NOW)
        if not (draft.start or draft.offer_stands):
            draft = replace(draft, offered=offer(FREE, draft.wish, draft.offered).times, offer_stands=True)
    return ", ".join(f"{one.day} {one:%H:%M}" for one in ([draft.start] if draft.start else draft.offered))


@pytest.mark.parametrize(
    ("turns", "times"),
    [
        (["next Tuesday afternoon"], "12 12:00, 12 13:00, 12 14:00"),
        (["next Tuesday afternoon", "the last one"], "12 14:00"),
        (["next Tuesday afternoon", "one o'clock"], "12 13:00"),
        (["next Tuesday afternoon", "three thirty"], "12 15:30"),
        (["next Tuesday afternoon", "anything later?"], "12 15:00, 12 16:00"),
        (["next Tuesday afternoon", "anything earlier?"], "12 09:45, 12 10:45, 12 11:45"),
        (["next Tuesday afternoon", "Wednesday would be better"], "13 12:00, 13 13:00, 13 14:00"),
        (["next Tuesday afternoon", "another day"], "13 09:00, 14 09:00, 15 09:00"),
        (["next Tuesday afternoon", "the first", "no, Wednesday"], "13 12:00"),
        (["next Tuesday afternoon", "the first", "no, the second one"], "12 13:00"),
        (["next Tuesday afternoon", "the first", "yes, Tuesday at noon"], "12 12:00"),
        (["sometime next week, not Monday"], "12 09:00, 13 09:00, 14 09:00"),
        (["sometime next week, not Monday", "Wednesday"], "13 09:00"),
        (["sometime next week, not Monday", "later"], "12 12:00, 13 12:00, 14 12:00"),
        (["Sunday afternoon"], "11 12:00, 11 13:00, 11 14:00"),
        (["Tuesday at 6 pm"], "12 16:15, 12 16:30, 12 16:45"),
        (["in December"], "28 14:45, 28 15:45, 28 16:45"),
    ],
)
def test_the_times_follow_what_the_caller_says(turns, times):
    assert after(*turns) == times
