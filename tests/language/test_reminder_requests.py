from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from voice_agent.language.reminder_requests import read


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Remind me tomorrow at nine to call the bank", ("call the bank", "tomorrow at nine")),
        ("Could you remind me to call the bank tomorrow at 9 a.m.?", ("call the bank", "tomorrow at 9 a.m")),
        ("Tomorrow, remind me to go to the bank at nine.", ("go to the bank", "Tomorrow, at nine")),
        ("Remind me in 20 minutes about the cake, please.", ("the cake", "in 20 minutes")),
        ("Set a reminder for Friday at noon to pay Ann.", ("pay Ann", "Friday at noon")),
        ("Remind me to book room 9.", None),
        ("Remind me who my dentist is.", None),
        ("Remind me to stretch every day at nine.", None),
        ("Don't remind me at nine to call the bank.", None),
    ],
)
def test_a_request_is_read_only_if_it_has_one_time_and_a_subject(said, expected):
    assert read(said, datetime(2027, 3, 1, 12, tzinfo=UTC), ZoneInfo("UTC")) == expected
