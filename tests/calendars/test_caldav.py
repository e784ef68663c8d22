"""Against a real Radicale: discovery, other events, the owner's changes, and a server that fails."""

import asyncio
from datetime import UTC, date, datetime
from unittest import mock

import pytest
import vobject

from knowledge import calls, notices, rotation
from knowledge.database import DatabaseAwayError
from knowledge.secrets import Vault
from policy.errors import InvalidInputError, NotFoundError
from policy.hours import Period
from tests.rig.phone import ANN
from tests.rig.radicale import PASSWORD, USER, Radicale
from tests.rig.tools import everything_stored
from voice_agent.calendars import caldav, events
from voice_agent.calendars.appointments import CalendarAwayError, SlotTakenError
from voice_agent.calendars.remote import Remote
from voice_agent.runtime import addresses
from voice_agent.services import calendars
from voice_agent.services.backups import backup, restore

ALL = "09:00 09:30 10:00 10:30 11:00 11:30"
HOSTILE = "Bo\r\nEND:VEVENT\r\nATTENDEE:mailto:x@example.com\\N;,<b>\x00十二"
OUTLOOKS_ZONE = """BEGIN:VTIMEZONE TZID:Custom BEGIN:STANDARD DTSTART:16010101T000000 TZOFFSETFROM:+0530
    TZOFFSETTO:+0530 END:STANDARD END:VTIMEZONE"""


async def connect(surgery, url, password=PASSWORD, name="main", **more):
    where = (surgery.database, surgery.settings, surgery.agent.account_id)
    return await calendars.connect(*where, name, url, USER, password, operator=True, **more)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(caldav, "REQUEST_SECONDS", 1.5)


async def test_the_calendar_is_found_from_any_address_that_people_have(surgery, radicale):
    for path in ("", "/.web/", f"/{USER}", "/sam%40example.com/work", f"/{USER}/work/"):
        found = await connect(surgery, radicale.url + path)
        assert (found.url.replace("%40", "@"), found.problem) == (radicale.calendar, None)
    assert PASSWORD not in await everything_stored(surgery.database)

    await radicale.send("MKCALENDAR", f"{radicale.url}/{USER}/home/")
    for more, said in (
        ({}, "several calendars"),
        ({"password": "no"}, "refuses"),
        ({"choice": "x"}, "no calendar of"),
    ):
        with pytest.raises(InvalidInputError, match=said):
            await connect(surgery, radicale.url, **more)
    assert (await connect(surgery, radicale.url, name="other", choice=f"{USER}/home")).url.endswith("/home/")
    with pytest.raises(InvalidInputError, match="Another of your calendars"):
        await connect(surgery, radicale.calendar, name="third")


async def test_the_password_follows_no_redirect_to_another_server(surgery, radicale, tmp_path):
    (tmp_path / "other").mkdir()
    with Radicale(tmp_path / "other") as other:
        radicale.before = lambda _: ("301 Moved", [("Location", other.url)])
        with pytest.raises(InvalidInputError, match="not sent the password"):
            await connect(surgery, radicale.url)
        assert other.requests == []


async def test_a_calendar_from_the_api_is_never_reached_at_a_private_address(surgery, radicale):
    await surgery.sql("UPDATE calendar_connections SET public_only = true")
    radicale.requests.clear()

    with pytest.raises(CalendarAwayError, match="only public"):
        await surgery.free()
    assert radicale.requests == []


async def test_other_events_block_time_across_a_clock_change_unless_transparent_or_cancelled(
    surgery, radicale
):
    surgery.day = date(2027, 3, 22)
    caller = await surgery.caller(clock=lambda: datetime(2027, 3, 1, tzinfo=UTC))
    berlin, york = ";TZID=Europe/Berlin:202703", ";TZID=America/New_York:202703"
    await radicale.add(
        "series",
        f"DTSTART{berlin}01T090000 DTEND{berlin}01T100000 RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE EXDATE{berlin}23T090000",
        f"RECURRENCE-ID{berlin}24T090000 DTSTART{berlin}24T110000 DTEND{berlin}24T113000",
        f"RECURRENCE-ID{berlin}30T090000 DTSTART{berlin}30T090000 DTEND{berlin}30T100000 STATUS:CANCELLED",
    )
    for uid, event in {
        "all-day": "DTSTART;VALUE=DATE:20270325",
        "floating": "DTSTART:20270326T093000 DURATION:PT45M",
        "far": f"DTSTART{york}27T060000 DTEND{york}27T063000",
        "birthday": "DTSTART;VALUE=DATE:20270323 TRANSP:TRANSPARENT",
        "off": "DTSTART:20270323T080000Z DTEND:20270323T110000Z STATUS:CANCELLED",
    }.items():
        await radicale.add(uid, event)
    await radicale.add("outlook", "DTSTART;TZID=Custom:20270328T123000 DURATION:PT30M", zone=OUTLOOKS_ZONE)

    free = [(await surgery.free(day, caller)).split() for day in range(9)]

    taken = [" ".join(one for one in ALL.split() if one not in day) for day in free]
    assert taken == ["09:00 09:30", "", "11:00", ALL, "09:30 10:00", "11:00", "09:00", "09:00 09:30", ""]
    with pytest.raises(SlotTakenError):
        await surgery.book("09:00", caller)


@pytest.mark.parametrize(
    "lines", ["DTSTART:soon", "SUMMARY:No start", "DTSTART:20270101T090000Z\nRRULE:FREQ=SECONDLY"]
)
def test_an_event_that_cannot_be_read_is_never_taken_for_free_time(lines):
    now = datetime(2027, 1, 1, tzinfo=UTC)
    with pytest.raises(events.UnreadableEventError):
        events.read(
            f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\n{lines}\nEND:VEVENT\nEND:VCALENDAR\n",
            Period(now, now),
            UTC,
        )


async def test_what_the_owner_moves_or_deletes_is_followed_and_their_notes_outlast_our_move(
    surgery, radicale
):
    caller = await surgery.caller()
    moved, deleted = await surgery.book("09:00", caller), await surgery.book("10:00", caller)
    await radicale.add(moved.id, f"DTSTART:{surgery.stamp('11:00', 40)} DURATION:PT1H LOCATION:Upstairs")
    await radicale.send("DELETE", deleted.event_url)

    assert await surgery.free() == ALL
    [followed] = await caller.upcoming(ANN)
    assert followed.period == (surgery.at("11:00", 40), surgery.at("12:00", 40))

    await caller.move(followed, surgery.at("09:30"))
    [event] = await radicale.events()
    assert (event.location.value, event.dtend.value) == ("Upstairs", surgery.at("10:30"))
    await radicale.add(moved.id, f"DTSTART:{surgery.stamp('09:30')} DURATION:PT1H STATUS:CANCELLED")
    await surgery.some_minutes_later()
    assert await surgery.stored() == [("09:30", "cancelled"), ("10:00", "cancelled")]


async def test_an_edit_between_our_read_and_our_write_is_not_overwritten(surgery, radicale):
    caller, loop = await surgery.caller(), asyncio.get_running_loop()
    booking = await surgery.book("09:00", caller)

    def edit_first(method):
        if method == "PUT":
            radicale.before = lambda _: None
            edit = radicale.add(
                booking.id, f"DTSTART:{surgery.stamp('09:00')} DURATION:PT30M LOCATION:Upstairs"
            )
            asyncio.run_coroutine_threadsafe(edit, loop).result()

    radicale.before = edit_first
    await caller.move(booking, surgery.at("11:00"))

    [event] = await radicale.events()
    assert (event.location.value, event.dtstart.value) == ("Upstairs", surgery.at("11:00"))


async def test_while_the_server_is_away_nothing_is_promised_a_cancellation_holds_and_the_owner_is_told(
    surgery, radicale
):
    caller = await surgery.caller()
    booking = await surgery.book("09:00", caller)
    radicale.down = True

    for attempt in (surgery.free(), surgery.book("10:00"), caller.move(booking, surgery.at("11:00"))):
        with pytest.raises(CalendarAwayError):
            await attempt
    await caller.cancel(booking)
    for _ in range(2):
        await surgery.some_minutes_later()
    async with surgery.scope() as scope:
        assert "answered 503" in (await notices.recent(scope))[0].text

    radicale.down = False
    await surgery.some_minutes_later()
    assert (await surgery.stored(), await radicale.events()) == ([("09:00", "cancelled")], [])


async def test_a_cancellation_is_not_reported_as_failed_when_postgres_goes_away_after_it(surgery, radicale):
    caller = await surgery.caller()
    booking = await surgery.book("09:00", caller)

    with mock.patch.object(Remote, "remove_queued", side_effect=DatabaseAwayError("It is away.")):
        assert (await caller.cancel(booking)).status == "cancelled"

    await surgery.some_minutes_later()
    assert (await surgery.stored(), await radicale.events()) == ([("09:00", "cancelled")], [])


async def test_a_calendar_that_has_gone_cancels_nothing(surgery, radicale):
    await surgery.book("09:00")
    await radicale.send("DELETE", radicale.calendar)

    await surgery.some_minutes_later()

    assert await surgery.stored() == [("09:00", "confirmed")]


@pytest.mark.slow
async def test_a_retry_after_timeouts_whose_write_went_through_books_once(surgery, radicale, impatient):
    caller, radicale.unanswered_writes = await surgery.caller(), 2
    with pytest.raises(CalendarAwayError, match="does not answer"):
        await surgery.book("10:00", caller)
    assert (await surgery.stored(), len(await radicale.events())) == ([], 1)
    assert (await surgery.free(caller=caller), "10:00" in await surgery.free()) == (ALL, False)

    booking = await surgery.book("10:00", caller)

    await surgery.some_minutes_later()
    assert [one.uid.value for one in await radicale.events()] == [str(booking.id)]
    assert await surgery.stored() == [("10:00", "confirmed")]


@pytest.mark.slow
async def test_writes_that_went_through_but_were_never_confirmed_are_undone(surgery, radicale, impatient):
    caller = await surgery.caller()
    booking, radicale.unanswered_writes = await surgery.book("09:00", caller), 2
    with pytest.raises(CalendarAwayError):
        await surgery.book("10:00")

    def fail_after_the_write(method):
        radicale.down = method == "PUT"

    radicale.before, radicale.unanswered_writes = fail_after_the_write, 1
    with pytest.raises(CalendarAwayError):
        await caller.move(booking, surgery.at("11:00"))
    radicale.before, radicale.down = lambda _: None, False
    assert await surgery.free() == "09:30 10:30 11:30"
    assert sorted(one.dtstart.value for one in await radicale.events()) == [
        surgery.at("10:00"),
        surgery.at("11:00"),
    ]

    await surgery.some_minutes_later()

    assert [one.dtstart.value for one in await radicale.events()] == [surgery.at("09:00")]
    assert (await surgery.stored(), await surgery.free()) == ([("09:00", "confirmed")], ALL[6:])


async def test_bookings_are_copied_to_a_new_server_with_a_callers_text_as_text_and_stay_without_it(
    surgery, tmp_path
):
    booking = await surgery.book("09:00", name=HOSTILE, fields={"reason": HOSTILE})
    where = (surgery.database, surgery.settings, surgery.agent.account_id)
    async with surgery.scope() as scope:
        secret = (await calendars.new_feed(scope, "main", "")).split("/")[-2]

    with Radicale(tmp_path) as radicale:
        await radicale.connect(*where)
        [copied] = await radicale.events()
        await calendars.disconnect(*where, "main")

    [fed] = vobject.readOne((await calendars.feed(surgery.database, secret)).decode()).vevent_list
    for event in (copied, fed):
        assert (
            event.summary.value
            == "Check-up: Bo END:VEVENT ATTENDEE:mailto:x@example.com/N;,\u2039b\u203a\ufffd十二"
        )
        assert event.description.value.splitlines()[:2] == [
            f"Phone: {ANN}",
            f"Reference: {booking.reference}",
        ]
        assert (len(event.description.value.splitlines()), "attendee" in event.contents) == (3, False)
    assert (await surgery.free(), secret in await everything_stored(surgery.database)) == (ALL[6:], False)
    with pytest.raises(NotFoundError):
        await calendars.feed(surgery.database, secret[1:])


async def test_a_missed_appointment_that_the_owner_drags_to_a_later_day_is_ahead_again(surgery, radicale):
    booking = await surgery.book("09:00")
    await surgery.sql(
        "UPDATE bookings SET (start, \"end\", changed_at) = ('2020-01-01', '2020-01-01', '2020-01-01')"
    )
    await radicale.add(booking.id, f"DTSTART:{surgery.stamp('11:00', 20)} DURATION:PT30M")

    await surgery.some_minutes_later()

    assert await surgery.stored() == [("11:00", "confirmed")]


async def test_the_password_moves_to_a_new_secret_key(surgery, radicale):
    async with surgery.database.operator() as scope:
        await rotation.reencrypt(scope, Vault("new", addresses.secret_key(surgery.settings)))

    assert Vault("new").try_open(await surgery.sql("SELECT password FROM calendar_connections")) == PASSWORD


async def test_a_restore_brings_back_neither_an_erased_booking_nor_a_replaced_feed(
    surgery, radicale, tmp_path
):
    await surgery.book("09:00")
    await surgery.book("10:00", name="Okapi")
    await surgery.sql("UPDATE sessions SET status = 'ended', end_reason = 'hung_up', ended_at = now()")
    async with surgery.scope() as scope:
        secret = (await calendars.new_feed(scope, "main", "")).split("/")[-2]
    await backup.back_up(surgery.database, surgery.settings, tmp_path / "backup.zip")
    async with surgery.scope() as scope:
        await calls.erase(scope, session_id=surgery.session.id)
        await calendars.new_feed(scope, "main", "")

    await restore.restore(surgery.settings, tmp_path / "backup.zip", replace=True)

    await surgery.some_minutes_later()
    assert (await surgery.stored(), len(await radicale.events())) == ([("09:00", "confirmed")], 1)
    with pytest.raises(NotFoundError):
        await calendars.feed(surgery.database, secret)
