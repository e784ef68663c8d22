from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy import read_back, schedule_rules, times, timing
from policy.errors import VoiceAgentError
from policy.schedule_rules import CatchUp
from policy.timing import Timing

BERLIN = ZoneInfo("Europe/Berlin")
# A Monday.
NOW = datetime(2027, 3, 1, 15, 0, tzinfo=BERLIN)


def decide(when, due, now, catch_up=CatchUp.ONCE, busy=False, shortest=60):
    return schedule_rules.decide(
        when, due, now, catch_up, busy=busy, on_time_seconds=60, shortest_seconds=shortest
    )


@pytest.mark.parametrize(
    ("zone", "day", "hour", "minute"),
    [
        ("Europe/Berlin", "2027-03-28", 2, 30),
        ("Europe/Berlin", "2027-10-31", 2, 30),
        ("America/New_York", "2027-03-14", 2, 0),
        ("America/New_York", "2027-11-07", 1, 30),
        ("America/Havana", "2027-03-14", 0, 30),
        ("Australia/Lord_Howe", "2027-04-04", 1, 45),
        ("Australia/Lord_Howe", "2027-10-03", 2, 15),
    ],
)
def test_s1_a_daily_job_in_a_skipped_or_repeated_hour_fires_once_that_day(zone, day, hour, minute):
    changed = datetime.fromisoformat(day).replace(hour=hour, minute=minute, tzinfo=ZoneInfo(zone))
    assert changed.utcoffset() != changed.replace(fold=1).utcoffset()
    first = (changed - timedelta(days=1)).astimezone(UTC)

    for daily in (Timing(zone, cron=f"{minute} {hour} * * *"), Timing(zone, first, every_seconds=86400)):
        due, fired = first, []
        for now in (first + timedelta(minutes=5 * step) for step in range(12 * 60)):
            # Also for a schedule that is made, or resumed, at this very moment.
            assert daily.following(now) > now
            if due <= now:
                at, skipped, due = decide(daily, due, now, CatchUp.SKIP, shortest=86400)
                fired += [] if skipped else [at.astimezone(ZoneInfo(zone)).date() - changed.date()]
        assert [one.days for one in fired] == [-1, 0, 1]


@given(
    st.integers(0, 10**7),
    st.sampled_from(CatchUp),
    st.booleans(),
    st.sampled_from(["* * * * *", "30 2 * * *"]),
)
def test_s2_after_any_downtime_nothing_is_early_and_nothing_is_still_due(down, catch_up, busy, cron):
    when = Timing("Europe/Berlin", cron=cron)
    due = when.following(NOW)
    now = due + timedelta(seconds=down)

    at, skipped, following = decide(when, due, now, catch_up, busy)

    assert due <= at <= now < following == when.following(now)
    assert bool(skipped) == (busy or (catch_up is CatchUp.SKIP and now - at > timedelta(seconds=60)))


def test_the_shortest_interval_holds_for_cron_and_when_it_is_raised_later():
    for cron in ("0,5 9 1 1 *", "55,0 23,0 * * *"):
        with pytest.raises(VoiceAgentError, match="300 seconds apart"):
            timing.check(Timing("UTC", cron=cron), NOW, 600)
    minutely = Timing("UTC", cron="* * * * *")
    due = minutely.following(NOW)

    assert decide(minutely, due, due, shortest=600).next_at - due == timedelta(minutes=10)


def test_an_hourly_job_keeps_its_pace_through_a_repeated_hour():
    start = datetime(2027, 10, 30, 22, 0, tzinfo=UTC)
    for hourly in (Timing("Europe/Berlin", cron="0 * * * *"), Timing("Europe/Berlin", start, 3600)):
        assert [due.hour for due in islice(hourly.after(start), 5)] == [23, 0, 1, 2, 3]


@pytest.mark.parametrize(
    ("written", "meant"),
    {
        "tomorrow 9am": "03-02 09:00",
        "Tomorrow at nine in the morning": "03-02 09:00",
        "9.30 p.m. tomorrow": "03-02 21:30",
        "tomorrow evening at six forty-five": "03-02 18:45",
        "tonight at 8": "03-01 20:00",
        "this afternoon at 4 o'clock": "03-01 16:00",
        "9:00": "03-02 09:00",
        "17:30": "03-01 17:30",
        "12am": "03-02 00:00",
        "midnight": "03-02 00:00",
        "on Friday at noon": "03-05 12:00",
        "monday 16:00": "03-01 16:00",
        "next Mon 16:00": "03-08 16:00",
        "March 3rd, 2027 at 2pm": "03-03 14:00",
        "Wednesday the 3rd of March 14:00": "03-03 14:00",
        "3 March 10 am": "03-03 10:00",
        "24.12.2027 18:00": "12-24 18:00",
        "12/24 6pm": "12-24 18:00",
        "2027-07-01 9:05": "07-01 09:05",
        "2027-07-01t07:00z": "07-01 09:00",
        "in twenty-five minutes": "03-01 15:25",
        "in an hour and 5 mins": "03-01 16:05",
        "in half an hour": "03-01 15:30",
        "+1h30m": "03-01 16:30",
    }.items(),
)
def test_a_time_is_read_as_people_write_it(written, meant):
    assert f"{times.moment(written, NOW, BERLIN).astimezone(BERLIN):%Y-%m-%d %H:%M}" == f"2027-{meant}"


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"at": "tomorrow at nine"}, "09:00 or 21:00"),
        ({"at": "3/4 9am"}, "'4 March' or '3 April'"),
        ({"at": "2027-03-05"}, "no time of day"),
        ({"at": "Friday midnight"}, "start of that day or its end"),
        ({"at": "Tuesday 3 March 9am"}, "is a Wednesday"),
        ({"at": "2027-03-28 02:30"}, "skip 02:30"),
        ({"at": "2027-10-31 02:30"}, r"\+02:00 or .*\+01:00"),
        ({"at": "today 9am"}, "has passed"),
        ({"at": "30 February 9am"}, "cannot be read"),
        ({"at": "9999-12-31T23:59"}, "cannot be read"),
        ({"every": "15"}, "no unit"),
        ({"every": "-5m"}, "not a length"),
        ({"every": "1 month"}, "need a cron"),
        ({"every": "59s"}, "shortest interval is 60"),
        ({"cron": "61 * * * *"}, "bad minute"),
        ({"cron": "0 0 9 * * *"}, "6 fields"),
        ({"cron": "0 0 * * 1#2/3"}, "not a cron expression"),
        ({"cron": "0 0 */20 * 1#2"}, "never due"),
        ({"cron": "@daily", "at": "9am"}, "without a time"),
        ({}, "does not say when"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(options, told):
    with pytest.raises(VoiceAgentError, match=told):
        timing.check(
            timing.read(BERLIN.key, NOW, **dict.fromkeys(("at", "every", "cron")) | options), NOW, 60
        )


PIECES = "in at 0 9 31 99 2027 : . / - + am pm h d may fri night today ² ٣ T"


@given(st.lists(st.sampled_from(PIECES.split() + [" "] * 6)))
def test_no_text_is_worse_than_refused(parts):
    try:
        read = times.moment("".join(parts), NOW, BERLIN, guess=True)
    except VoiceAgentError as error:
        read = error.remedy
    assert read


@pytest.mark.parametrize(
    ("zone", "options", "said"),
    [
        (BERLIN.key, ("tomorrow at nine", None, None), "tomorrow, Tuesday 2 March, at 9 in the morning"),
        (BERLIN.key, ("at nine", None, None), "today, Monday 1 March, at 9 in the evening"),
        (
            "America/New_York",
            ("2 Jan at 3", None, None),
            "on Sunday 2 January 2028, at 3 in the afternoon, New York time",
        ),
        (
            BERLIN.key,
            (None, "90m", None),
            "every 90 minutes, next today, Monday 1 March, at 4:30 in the afternoon",
        ),
        (BERLIN.key, (None, None, "0 12 * * fri"), "at noon on Friday, next on Friday 5 March, at noon"),
    ],
)
def test_the_read_back_has_the_real_day_and_time(zone, options, said):
    assert read_back.when(timing.read(zone, NOW, *options, guess=True), NOW, BERLIN.key) == said
