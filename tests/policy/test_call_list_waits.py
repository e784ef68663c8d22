from datetime import datetime, time
from zoneinfo import ZoneInfo

import pytest

from policy.call_lists import why_wait
from policy.call_rules import Limits, Load

BERLIN = ZoneInfo("Europe/Berlin")
LIMITS = Limits(8, 600, 30, 3, time(21), time(8))
IDLE = Load(0, 0, 0, 0)


@pytest.mark.parametrize(
    ("hour", "load", "limits", "until"),
    [
        (8, IDLE, LIMITS, None),
        (7, IDLE, LIMITS, "2027-03-27T08:00:00+01:00"),
        # The clocks go forward that night.
        (21, IDLE, LIMITS, "2027-03-28T08:00:00+02:00"),
        (12, IDLE._replace(dials=30), LIMITS, "2027-03-28T08:00:00+02:00"),
        (12, IDLE._replace(minutes=600), LIMITS._replace(quiet_from=time(8)), "2027-03-28T00:00:00+01:00"),
        (12, IDLE._replace(calls=8), LIMITS, "2027-03-27T12:00:15+01:00"),
        (12, IDLE._replace(dials_to_number=3), LIMITS, None),
    ],
)
def test_a_list_waits_until_it_may_dial_again(hour, load, limits, until):
    wait = why_wait(datetime(2027, 3, 27, hour, tzinfo=BERLIN), load, limits)
    assert (wait and wait.until.isoformat()) == until
