"""Reading opening hours, whether a line is open, and which slots are free."""

import contextlib
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy import hours_text, slots
from policy.errors import InvalidInputError
from policy.hours import DatedHours, Hours, Period, Span, Timetable
from policy.slots import Service

BERLIN = ZoneInfo("Europe/Berlin")
MINUTE = timedelta(minutes=1)
# By an hour at night, at midnight, by half an hour, and by a whole day.
CLOCK_CHANGES = [
    ("Europe/Berlin", "2027-03-28"),
    ("Europe/Berlin", "2027-10-31"),
    ("America/Santiago", "2024-09-08"),
    ("America/Santiago", "2024-04-07"),
    ("Australia/Lord_Howe", "2027-10-03"),
    ("Australia/Lord_Howe", "2027-04-04"),
    ("Pacific/Apia", "2011-12-30"),
]


def timetable(text, holidays=(), **more):
    return Timetable(
        Hours(weekly=hours_text.weekly(text), **more), BERLIN, dict.fromkeys(holidays, "A holiday")
    )


def berlin(text):
    return datetime.fromisoformat(text).replace(tzinfo=BERLIN)


@st.composite
def days(draw):
    marks = sorted(draw(st.sets(st.integers(0, 47), max_size=3)))
    ends = [
        draw(st.integers(a + 1, b))
        for a, b in zip(marks, [*marks[1:], marks[0] + 48] if marks else [], strict=True)
    ]
    return tuple(Span(start=30 * a, end=30 * b) for a, b in zip(marks, ends, strict=True))


weeks = st.tuples(*[days()] * 7)


@st.composite
def near_a_clock_change(draw):
    zone, day = draw(st.sampled_from(CLOCK_CHANGES))
    now = datetime.fromisoformat(day).replace(tzinfo=UTC) + 15 * MINUTE * draw(st.integers(-100, 100))
    return Timetable(Hours(weekly=draw(weeks)), ZoneInfo(zone)), now


def open_by_the_clock(table, at):
    """By the latest time that the clocks have shown, so that a repeated hour opens nothing again."""
    shown = max((at - 15 * MINUTE * back).astimezone(table.zone).replace(tzinfo=None) for back in range(5))
    minute = shown.hour * 60 + shown.minute
    return any(
        span.start <= minute + 1440 * back < span.end
        for back in (0, 1)
        for span in table.hours.weekly[(shown.weekday() - back) % 7]
    )


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Mon-Fri 9-12, 14-18; Sat 9am-1pm", "Mon-Fri 09:00-12:00, 14:00-18:00; Sat 09:00-13:00"),
        ("Monday to Friday, 8:30 a.m. \u2013 5 p.m.", "Mon-Fri 08:30-17:00"),
        (
            "Mon, Wed & Fri 9-5pm, Tue 2-6pm",
            "Mon 09:00-17:00; Tue 14:00-18:00; Wed 09:00-17:00; Fri 09:00-17:00",
        ),
        ("9am-5 weekdays; 10am-noon Sat", "Mon-Fri 09:00-17:00; Sat 10:00-12:00"),
        ("Monday: 09:00-17:00\r\nTuesday: Closed\r\nSunday - closed", "Mon 09:00-17:00"),
        ("Mon-Fri 9-17. Closed Sundays", "Mon-Fri 09:00-17:00"),
        ("Closed Mondays, Tue-Sat 10-18", "Tue-Sat 10:00-18:00"),
        ("Mon-Wed 9-17; Tue closed; Wed 9-12", "Mon 09:00-17:00; Wed 09:00-12:00"),
        ("Mon 9-12; 14-18", "Mon 09:00-12:00, 14:00-18:00"),
        ("Mo.-Fr. 8.30 bis 12 Uhr und 14-18 Uhr", "Mon-Fri 08:30-12:00, 14:00-18:00"),
        ("du lundi au vendredi de 9h à 12h30", "Mon-Fri 09:00-12:30"),
        ("maandag t/m vr 0900-1700", "Mon-Fri 09:00-17:00"),
        ("Fri-Mon 6pm-2am", "Mon 18:00-02:00; Fri-Sun 18:00-02:00"),
        ("Sat 22-2", "Sat 22:00-02:00"),
        ("Sat 7pm-midnight", "Sat 19:00-24:00"),
        ("daily 8-24h", "Mon-Sun 08:00-24:00"),
        ("24/7", "Mon-Sun 00:00-24:00"),
        ("M-F open 24 hours", "Mon-Fri 00:00-24:00"),
    ],
)
def test_hours_are_read_as_people_write_them(text, meant):
    assert hours_text.written(hours_text.weekly(text)) == meant


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Mon-Fri 9-5", "09:00-17:00 or 09:00-05:00"),
        ("Mon 9-12, 2-6", "14:00-18:00 or 02:00-06:00"),
        ("Mon 14-6", "14:00-18:00 or 14:00-06:00"),
        ("Fri 9-2am", "09:00-02:00 or 21:00-02:00"),
        ("Mon-Fri 9-12; Tue 14-18", "in place of 09:00-12:00 or in addition"),
        ("S 9-12", "may be Mon or Fri or Sat or Sun"),
        ("Mon 9-13, 12-15", "overlap on Mon"),
        ("Mon 9-12; Mon closed", "both open and closed"),
        ("Mon 9-25", "not a time of day"),
        ("Mon-Fri", "needs either hours"),
        ("9-17", "on which days"),
        ("", "on which days"),
        ("Mon 9", "cannot be read from '9'"),
        ("Mon 9-17 except holidays", "'except' is not a day"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused_with_the_reason(text, said):
    with pytest.raises(InvalidInputError, match=said):
        hours_text.weekly(text)


@given(weeks)
def test_written_hours_are_read_back_the_same(week):
    assert hours_text.weekly(hours_text.written(week)) == week


@given(
    st.lists(
        st.sampled_from([*"019--,; h", "12", "13", "24", ":30", "am", "pm", "Fri", "closed"]), max_size=9
    )
)
def test_any_text_gives_hours_or_our_own_error(parts):
    with contextlib.suppress(InvalidInputError):
        assert len(hours_text.weekly("Tue " + "".join(parts))) == 7


@given(near_a_clock_change())
def test_the_state_follows_the_clock_on_the_wall_and_lasts_until_it_says(case):
    table, now = case
    is_open, until = table.state(now)

    steps = [now + 15 * MINUTE * count for count in range(100)]
    changed = next((at for at in steps if open_by_the_clock(table, at) != is_open), None)
    until = until and until.astimezone(UTC)
    assert changed == (until if until and until <= steps[-1] else None)


def test_a_night_belongs_to_its_evening_and_the_shortest_exception_holds_over_a_holiday():
    away = DatedHours(first=date(2027, 12, 26), last=date(2028, 1, 2))
    back = DatedHours(first=date(2027, 12, 31), last=date(2027, 12, 31), spans=hours_text.spans("10-12"))
    table = timetable("daily 20:00-02:00", [date(2027, 12, 25), date(2027, 12, 31)], exceptions=(back, away))

    assert table.state(berlin("2027-12-25T01:00")) == (True, berlin("2027-12-25T02:00"))
    assert table.state(berlin("2027-12-25T02:00")) == (False, berlin("2027-12-31T10:00"))
    assert table.state(berlin("2027-12-31T12:00")) == (False, berlin("2028-01-03T20:00"))


def test_a_line_that_never_changes_names_no_time():
    tables = (timetable("24/7"), timetable("Mon closed"), Timetable(Hours(), BERLIN))

    assert [one.state(berlin("2027-01-01")) for one in tables] == [(True, None), (False, None), (True, None)]


def test_slots_keep_to_the_hours_the_notice_the_buffers_and_the_days_ahead():
    service = Service(
        name="Cut", minutes=45, buffer_after=15, notice_minutes=90, days_ahead=1, step_minutes=30
    )
    busy = [Period(berlin("2027-01-05T10:00"), berlin("2027-01-05T10:30"))]
    month = Period(berlin("2027-01-01"), berlin("2027-02-01"))

    found = slots.free_starts(service, timetable("Mon-Fri 9-12"), busy, month, berlin("2027-01-04T09:00"))

    assert [f"{at.astimezone(BERLIN):%a %H:%M}" for at in found] == [
        "Mon 10:30",
        "Mon 11:00",
        "Tue 09:00",
        "Tue 10:30",
        "Tue 11:00",
    ]


@given(near_a_clock_change(), st.integers(1, 12), st.integers(0, 100))
def test_a_slot_is_open_throughout_clear_of_other_events_and_found_again_alone(case, quarters, busy_from):
    table, now = case
    service = Service(name="Cut", minutes=15 * quarters, buffer_before=15, notice_minutes=0, step_minutes=120)
    busy = Period(now + 15 * MINUTE * busy_from, now + 15 * MINUTE * (busy_from + 4))

    for start in slots.free_starts(service, table, [busy], Period(now, now + timedelta(days=1)), now):
        assert all(open_by_the_clock(table, start + 15 * MINUTE * count) for count in range(quarters))
        assert start + 15 * MINUTE * quarters <= busy.start or start - 15 * MINUTE >= busy.end
        assert slots.free_starts(service, table, [], Period(start, start + MINUTE), now) == [start]
