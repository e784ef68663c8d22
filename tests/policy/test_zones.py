from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from knowledge.accounts import time_zone_named
from policy import zones
from policy.errors import InvalidInputError

OFFSETS = {
    "GMT+1": 1,
    "gmt-5": -5,
    "UTC +02:00": 2,
    "+0100": 1,
    "UTC+14": 14,
    "GMT-12": -12,
    "GMT-0": 0,
    "UTC\N{MINUS SIGN}3": -3,
    "UTC plus 9": 9,
    "GMT+5:30": 5.5,
    "UTC+5.45": 5.75,
    "UTC+9:30": 9.5,
    "UTC+3:30": 3.5,
    "UTC+4:30": 4.5,
    "UTC+6:30": 6.5,
    "UTC+8:45": 8.75,
    "UTC-9:30": -9.5,
    # The database's own name keeps the database's meaning.
    "Etc/GMT+1": -1,
}


@pytest.mark.parametrize(("written", "hours"), OFFSETS.items())
def test_an_offset_means_what_people_mean_all_year_and_is_read_again_as_it_is_shown(written, hours):
    zone = time_zone_named(written)
    offsets = {datetime(2027, month, 1, tzinfo=ZoneInfo(zone)).utcoffset() for month in (1, 7)}
    assert offsets == {timedelta(hours=hours)}
    assert time_zone_named(zones.shown(zone)) == zone


@pytest.mark.parametrize("written", ["GMT+15", "UTC-13", "UTC-3:30"])
def test_an_offset_that_no_zone_keeps_is_refused(written):
    with pytest.raises(InvalidInputError, match="Give a place"):
        time_zone_named(written)
