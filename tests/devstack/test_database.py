from zoneinfo import ZoneInfoNotFoundError

import pytest

from voice_agent.devstack import database


@pytest.mark.parametrize(
    ("variable", "of_system", "zone"),
    [
        (":Asia/Tokyo", "Europe/Berlin", "Asia/Tokyo"),
        ("", "Europe/Berlin", "Europe/Berlin"),
        ("nowhere", "Etc/UTC", "UTC"),
    ],
)
def test_the_time_zone_is_that_of_tz_and_else_the_systems(variable, of_system, zone, monkeypatch):
    monkeypatch.setenv("TZ", variable)
    monkeypatch.setattr(database.tzlocal, "get_localzone_name", lambda: of_system)
    assert database.local_time_zone() == zone


def test_where_the_systems_settings_disagree_the_zone_is_the_one_that_its_clock_follows(
    monkeypatch, tmp_path
):
    def disagree():
        raise ZoneInfoNotFoundError("Multiple conflicting time zone configurations found")

    (link := tmp_path / "localtime").symlink_to(tmp_path / "zoneinfo/America/New_York")
    monkeypatch.delenv("TZ", raising=False)
    monkeypatch.setattr(database.tzlocal, "get_localzone_name", disagree)
    monkeypatch.setattr(database, "_LOCALTIME", str(link))
    assert database.local_time_zone() == "America/New_York"
