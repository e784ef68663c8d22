"""What the owner is told, when, and how often."""

import asyncio
import contextlib
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from knowledge import booking_changes, bookings, calendars, calls, jobs, notices, notifications, rotation
from knowledge.journal.call_entries import (
    ConfirmedMessage,
    ConsentGiven,
    DroppedMessage,
    Progress,
    UnconfirmedMessage,
)
from knowledge.journal.caller_entries import IntakeGiven
from knowledge.journal.entries import End, Turn
from knowledge.journal.wrap_up import settle_calls
from knowledge.secrets import Vault
from knowledge.staging import Staging
from policy.intake import Intake, IntakeAnswer, IntakeField
from tests.rig.notifications import ANN, LINE
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.notifications import recipients, sending
from voice_agent.notifications.forms import Email
from voice_agent.runtime import addresses
from voice_agent.services import notification_checks
from voice_agent.services.backups.backup import back_up
from voice_agent.services.backups.restore import restore

PLUMBER = "The plumber comes on Tuesday, at Müller's."


def consent(status):
    return ConsentGiven(status=status, wording="May I?", method="keypad")


async def booked(office, session_id):
    start = datetime(2040, 3, 6, 13, 30, tzinfo=UTC)
    async with office.scope() as scope:
        given = bookings.Booking(
            id=uuid4(),
            reference="481516",
            status="confirmed",
            service="Check-up",
            start=start,
            end=start + timedelta(minutes=30),
            time_zone="Europe/Berlin",
            buffer_before=0,
            buffer_after=0,
            name="Ann Lee",
            number=ANN,
            changed_at=start,
            line_id=office.line.id,
            line_number=LINE,
            session_id=session_id,
            calendar_id=(await calendars.ensure(scope, "main")).id,
        )
        return await bookings.add(scope, given, None)


async def test_a_message_arrives_through_the_queue_during_the_call_while_another_server_hangs(office, mail):
    held = []
    silent = await asyncio.start_server(lambda _, writer: held.append(writer), "127.0.0.1", 0)
    dead = await office.add(
        Email(to="a@example.com", server=f"127.0.0.1:{silent.sockets[0].getsockname()[1]}")
    )
    async with office.scope() as scope:
        for place in range(sending.AT_ONCE + 5):
            await notices.post(scope, "reminder", str(place), "Water the plants.")
    await office.add(mail.form)

    async with office.queue_worked():
        with contextlib.closing(silent):
            await office.called(PLUMBER, end=None)
            await eventually(lambda: mail.mails)
            assert (
                await office.sql("SELECT count(problem) FROM deliveries WHERE destination_id = $1", dead.id)
                == 0
            )
        for writer in held:
            writer.close()

    assert (mail.subjects, len(held)) == ([f"Message from {ANN}"], 3)
    assert mail.mails[0].get_content().startswith(PLUMBER)


async def test_without_consent_only_the_confirmed_message_is_sent_and_no_job_holds_it(office, mail):
    await office.add(mail.form)
    await office.add_line(consent="ask")
    granted = consent("granted")
    said = Turn(role="user", text="It is about my hernia.")
    await office.called(granted, said, PLUMBER, UnconfirmedMessage(text="And the rash."))
    await office.sql("UPDATE calls SET consent_status = 'withdrawn'")

    assert await office.send() == ["sent", "dropped"]
    assert not {"hernia.", "rash."} & set(mail.mails[0].get_content().split())
    async with office.scope() as scope:
        assert (
            "plumber" not in f"{await jobs.waiting(scope)}{await scope.connection.fetch('TABLE deliveries')}"
        )


async def test_what_was_erased_or_taken_back_meanwhile_is_not_sent(office, mail):
    await office.add(mail.form)
    first = ConfirmedMessage(text="On Monday.")
    await office.called(first, "On Friday.", DroppedMessage(message_id=first.id))
    erased = [await office.called(PLUMBER), await office.called(end="no_worker")]
    async with office.scope() as scope:
        for session_id in erased:
            await calls.erase(scope, session_id=session_id)

    assert await office.send() == ["dropped", "sent", "dropped", "dropped"]
    assert [one.get_content()[:10] for one in mail.mails] == ["On Friday."]


async def test_an_entry_written_twice_and_attempts_at_once_make_one_mail(office, mail):
    await office.add(mail.form)
    message = ConfirmedMessage(text=PLUMBER)
    await office.called(message, message)
    [delivery] = await office.deliveries()

    senders = [sending.Sender(office.database, office.settings) for _ in range(3)]
    await asyncio.gather(*(one.attempt(office.account_id, delivery.id, early=True) for one in senders))

    assert (await office.send(), len(mail.mails)) == (["sent"], 1)


async def test_a_message_waits_for_its_intake_fields_or_the_end_of_the_call(office, mail):
    await office.add_line(intake=Intake(fields=(IntakeField(name="name", kind="name"),)))
    await office.add(mail.form)
    answering, leaving = [await office.called(PLUMBER, end=None) for _ in range(2)]
    for_a_booking = IntakeAnswer(name="reason", kind="reason", value="A leak")
    await office.write(answering, IntakeGiven(answers=(for_a_booking,), confirmed=True))
    assert await office.send() == ["waiting"] * 2

    answer = IntakeAnswer(name="name", kind="name", value="Ann Lee")
    await office.write(answering, IntakeGiven(answers=(answer,), confirmed=True))
    await office.write(leaving, End(reason="hung_up"))

    assert await office.send() == ["sent"] * 2
    assert ["name: Ann Lee" in one.get_content() for one in mail.mails] == [True, False]


@pytest.mark.parametrize(
    ("call", "told"),
    [
        ({"end": "no_worker"}, "turned away"),
        ({"end": "error"}, "cut short"),
        ({"seconds": 6}, "hung up without leaving a message"),
        ({}, None),
        *(
            ({"end": end, "seconds": 6}, None)
            for end in ("blocked", "withheld_number", "silent_call", "sales_call")
        ),
    ],
)
async def test_a_call_is_missed_if_the_caller_was_not_served_and_not_screened_out(office, mail, call, told):
    await office.add(mail.form, events=["missed_call", "notice"])
    await office.called(**call)
    await office.called(**call)
    await office.send()

    assert mail.subjects == [f"Missed call from {ANN}"] * bool(told)
    assert all(told in one.get_content() for one in mail.mails)


async def test_hanging_up_at_the_question_of_consent_is_a_missed_call_after_a_long_greeting_too(office, mail):
    await office.add_line(consent="ask")
    await office.add(mail.form, events=["missed_call"])
    await office.called(ConsentGiven(status="declined", wording="May I?", method="keypad"), seconds=20)
    assert await office.send() == []

    await office.called(seconds=20)
    assert await office.send() == ["sent"]


async def test_a_command_that_stops_the_runner_first_sends_what_its_call_caused(office, mail):
    await office.add(mail.form)
    await office.add(Email(to="a@example.com", server="127.0.0.1:9"))
    await office.write(session_id := await office.called(PLUMBER, end=None), End(reason="hung_up"))

    left = await sending.Sender(office.database, office.settings).finish_call(office.account_id, session_id)

    assert sorted((one.status, bool(one.problem)) for one in left) == [("sent", False), ("waiting", True)]
    assert len(mail.mails) == 1


async def test_a_test_call_sends_nothing(office, mail):
    await office.add(mail.form)
    await office.called(PLUMBER, Progress(message_begun=True), staging=Staging())

    assert await office.deliveries() == []


async def test_a_destination_gets_its_kinds_of_event_from_its_lines(office, mail):
    await office.add(mail.form, name="first", lines=[LINE])
    await office.add(mail.form, name="notices", events=["notice"])
    await office.add_line("+12025550101")
    await office.add(mail.form, name="second", events=["message"], lines=["+1 202 555 0101"])
    await office.called(PLUMBER)
    async with office.scope() as scope:
        await notices.post(scope, "reminder", "one", "Water the plants.")
        await notices.post(scope, "line", "two", "The line is down.")

    sent = [(one.destination, one.event) for one in await office.deliveries()]
    assert sent == [("second", "message"), ("first", "reminder"), ("notices", "notice")]


async def test_each_change_that_a_caller_makes_to_a_booking_is_told(office, mail):
    await office.add(mail.form, events=["booking", "notice"])
    booking = await booked(office, session_id := await office.called())
    async with office.scope() as scope:
        for revision, change in enumerate(("booked", "moved", "moved", "cancelled")):
            await booking_changes.announce(
                scope, booking.model_copy(update={"revision": revision}), change, session_id
            )
    await office.send()

    titles = ("New booking", "Booking moved", "Booking moved", "Booking cancelled")
    assert mail.subjects == [f"{title}: Check-up, Tue 06 Mar 14:30" for title in titles]
    assert f"For Ann Lee, {ANN}." in mail.mails[0].get_content()


async def test_a_failure_is_tried_again_shown_given_up_and_sent_on_request(office, mail):
    await office.add(mail.form)
    mail.refusals = ["451 Later, owner@example.com"] * (len(sending.WAITS) + 1)
    await office.called(PLUMBER)

    assert [await office.send() for _ in range(len(sending.WAITS) + 2)][-3:] == [
        ["waiting"],
        ["failed"],
        ["failed"],
    ]
    async with office.scope() as scope:
        [(_, problem)] = await notification_checks.findings(scope)
        assert problem.cause == "The mail server did not take it (code 451)."
        assert [one.kind for one in await notices.recent(scope)].count(sending.NOTICE) == 1
        assert await notifications.retry(scope) == 1
    assert (await office.send(), len(mail.mails)) == (["sent"], 1)
    async with office.scope() as scope:
        assert await notification_checks.findings(scope) == [
            ("notify email", "ow…@example.com through 127.0.0.1")
        ]


async def test_a_digest_comes_once_a_day_with_what_happened_since_the_last(office, mail):
    await office.add(mail.form, events=[], digest_at="0:00")
    await booked(office, await office.called(PLUMBER))
    await office.called(caller="+12025550144", end="no_worker")
    await office.called(caller="+12025550145", end="sales_call")
    await sending.look(office.database)
    assert await office.deliveries() == []

    await office.sql("UPDATE destinations SET digested_at = now() - interval '25 hours'")
    await asyncio.gather(sending.look(office.database), sending.look(office.database))
    await sending.look(office.database)

    assert await office.send() == ["sent"]
    body = mail.mails[0].get_content()
    assert [part in body for part in (PLUMBER, "0144", "for Ann Lee", "0145")] == [True, True, True, False]


async def test_an_address_is_stored_encrypted_and_moves_to_a_new_key(office):
    added = await office.add(form := Email(to="owner@example.com", server="127.0.0.1:9", password="hunter22"))

    assert not [
        secret for secret in ("hunter22", "owner@") if secret in await everything_stored(office.database)
    ]
    async with office.database.operator() as scope:
        await rotation.reencrypt(scope, Vault("new", addresses.secret_key(office.settings)))
    async with office.scope() as scope:
        rotated = added.model_copy(update={"address": await office.sql("SELECT address FROM destinations")})
        assert await recipients.form_of(scope, Vault("new"), rotated) == form


@pytest.mark.slow
async def test_a_restore_sends_nothing_again_and_says_what_was_waiting(office, mail, tmp_path):
    await office.add(mail.form, digest_at="0:00")
    await office.called("Sent before.")
    await office.send()
    await office.called("Waiting.")
    await office.called(caller="+12025550144", end=None)
    await office.sql("UPDATE destinations SET digested_at = now() - interval '2 days'")
    await back_up(office.database, office.settings, tmp_path / "backup.zip")
    await office.sql("UPDATE sessions SET heartbeat_at = now() - interval '1 hour'")

    await restore(office.settings, tmp_path / "backup.zip", replace=True)
    await settle_calls(office.database)
    await sending.look(office.database)

    assert (await office.send(), len(mail.mails)) == (["sent", "failed"], 1)
    await office.called("A new one.")
    assert (await office.send())[-1] == "sent"
