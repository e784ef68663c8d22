from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from policy.errors import VoiceAgentError
from policy.history import Limits, window

BERLIN = ZoneInfo("Europe/Berlin")


def covered(days=None, since=None, until=None):
    found = window(datetime(2026, 12, 25, 12, tzinfo=BERLIN), BERLIN, Limits(7, 31, 100), days, since, until)
    return " to ".join(f"{at.astimezone(BERLIN):%m-%d %H}" for at in found)


def test_a_window_goes_by_the_owners_calendar():
    assert covered() == "12-18 12 to 12-25 12"
    assert covered(since="2026-12-24") == "12-24 00 to 12-25 12"
    assert covered(since="2026-03-01T08:00Z", days=2) == "03-01 09 to 03-03 09"
    # October has an hour more than its 31 days.
    assert covered(since="2026-10-01", until="2026-10-31") == "10-01 00 to 11-01 00"


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ({"days": 32}, "1 to 31"),
        ({"days": 0}, "1 to 31"),
        ({"days": 10**30}, "1 to 31"),
        ({"since": "2026-10-01", "until": "2026-11-01"}, "32 days"),
        ({"since": "2027-01-01"}, "ends before"),
        ({"since": "yesterday"}, "not a date"),
        ({"until": "9999-12-31"}, "not a date"),
        ({"until": "0001-01-01"}, "not a date"),
        ({"days": 1, "since": "2026-12-01", "until": "2026-12-02"}, "Leave one out"),
    ],
)
def test_a_window_that_cannot_be_searched_is_refused(given, told):
    with pytest.raises(VoiceAgentError, match=told):
        covered(**given)
