from datetime import UTC, datetime
from itertools import islice

import pytest

from policy import timing
from policy.errors import InvalidInputError

MONDAY = datetime(2027, 1, 4, tzinfo=UTC)


def due(cron, shown, count):
    return " ".join(
        f"{one:{shown}}" for one in islice(timing.read("UTC", MONDAY, None, None, cron).after(MONDAY), count)
    )


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        ("sat-sun", "Sat Sun Sat"),
        ("MON-SUN", "Mon Tue Wed Thu Fri Sat Sun Mon"),
        ("wed,fri-mon", "Mon Wed Fri Sat Sun Mon"),
        ("6-0", "Sat Sun Sat"),
        ("thu-tue/2", "Mon Thu Sat Mon"),
        ("Thursday-Friday", "Thu Fri Thu"),
        ("sun-tue", "Mon Tue Sun"),
        ("7-2", "Mon Tue Sun Mon"),
    ],
)
def test_a_range_of_weekdays_may_run_over_the_weeks_end(days, expected):
    assert due(f"0 9 * * {days}", "%a", len(expected.split())) == expected


def test_a_range_of_months_may_run_over_the_years_end():
    assert due("0 9 15 nov-February *", "%b", 5) == "Jan Feb Nov Dec Jan"


@pytest.mark.parametrize("days", ["sat-", "sat-sunny", "9-1", "sat-sun/0"])
def test_what_is_no_range_of_weekdays_is_refused(days):
    with pytest.raises(InvalidInputError, match="day-of-week"):
        due(f"0 9 * * {days}", "%a", 1)
