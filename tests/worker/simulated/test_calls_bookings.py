"""Booking, moving and cancelling on a call. The line is open every day from nine to five."""

import asyncio
import contextlib
import json
import time
from datetime import UTC, datetime, timedelta
from unittest import mock

import asyncpg
import pytest

from knowledge import booking_changes, booking_references, bookings, calls, jobs
from knowledge.journal import session_list, transcripts
from knowledge.model_choices import Stage
from policy import hours_text, intake
from policy.hours import Hours
from policy.intake import Intake, IntakeField
from policy.slots import BookingRules, Service
from tests.rig.http_server import http_server
from tests.rig.models import Calls
from tests.rig.phone import ANN, Phone, phone_of
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from tests.worker.simulated.test_local_models import LocalServer, use
from voice_agent.calendars.appointments import Appointments, CalendarAwayError
from voice_agent.language.booking_words import words_of
from voice_agent.language.claims import Act
from voice_agent.language.corrections import CORRECTIONS
from voice_agent.language.phrases import ENGLISH
from voice_agent.language.spoken_times import say_moment
from voice_agent.runs import after_call
from voice_agent.services.lines import Change

pytestmark = pytest.mark.slow

BOB = "+12025550188"
LINES = words_of("en").say
HAIRCUT = Service(name="Haircut")
BOOK, MOVE, CANCEL = (Calls(name, {}) for name in ("book_appointment", "move_booking", "cancel_booking"))


def salon(simulation, *services, **options):
    hours = Hours(weekly=hours_text.weekly("Mon-Sun 9-17"), time_zone="UTC")
    rules = BookingRules(services=services or (HAIRCUT,))
    return phone_of(simulation.home, hours=hours, booking=rules, **options)


def at(hour, minute=0, days=2):
    """By default on the day after tomorrow."""
    return datetime.now(UTC).replace(hour=hour, minute=minute, second=0, microsecond=0) + timedelta(days=days)


@pytest.fixture(autouse=True)
async def _not_across_midnight(clock):
    """So that "tomorrow" is one day throughout a test."""
    if (left := (at(0, days=1) - datetime.now(UTC)).total_seconds()) < 600:
        await asyncio.sleep(left + 1)


async def booked(phone):
    async with phone.scope() as scope:
        return [(one.service, one.start, one.name) for one in await bookings.every(scope)]


async def book_for(phone, name="Ann Smith", number=ANN, hour=10):
    appointments = Appointments(phone.database, phone.settings, phone.line, "UTC")
    return await appointments.book(HAIRCUT, at(hour), name=name, number=number)


async def up_to_the_read_back(phone, caller=ANN, name="Ann Smith"):
    await phone.call(caller)
    await phone.say(f"This is {name}, I'd like a haircut the day after tomorrow at ten.", BOOK)


async def test_a_caller_chooses_among_free_times_and_only_the_booking_is_kept_without_consent(
    simulation, tmp_path
):
    async with salon(simulation, HAIRCUT, Service(name="Beard trim"), consent="ask") as phone:
        await book_for(phone, "Zebedee Other", BOB, hour=12)
        await phone.call()
        await phone.press("2#")
        await phone.say("My walrus says I need an appointment the day after tomorrow in the afternoon.", BOOK)
        assert phone.heard[-1] == LINES.which_service.format(services="Haircut or Beard trim")
        await phone.say("837 walrus.")
        assert LINES.not_caught in phone.heard[-1]
        await phone.say("A hair cut, walrus.")
        assert phone.heard[-1].endswith("at 12:30 PM, at 1:30 PM or at 2:30 PM. Which would you like?")
        await phone.say("The second one, walrus.")
        await phone.say("Ann Smith.")
        assert (
            phone.heard[-1] == f"Haircut on {say_moment(at(13, 30), 'en')}, for Ann Smith. Shall I book that?"
        )
        assert len(await booked(phone)) == 1
        await phone.say("Yes, book it.")
        stored = await phone.hang_up()

        async with phone.scope() as scope:
            [booking] = await bookings.of_call(scope, stored.session_id)
        assert (booking.start, booking.name, booking.number) == (at(13, 30), "Ann Smith", ANN)
        assert booking.reference in phone.heard[-1].replace(" ", "").replace(",", "")
        assert [(event.tool, event.status) for event in stored.tool_events] == [("book_appointment", "ok")]
        assert "Zebedee" not in json.dumps([phone.heard, phone.models.chats])
        files = "".join(file.read_text(errors="ignore") for file in tmp_path.rglob("*") if file.is_file())
        kept = await everything_stored(phone.database) + files
        assert [word for word in ("walrus", "Shall I book", "second one") if word in kept] == []
        assert "Ann Smith" not in files


async def test_nothing_is_booked_but_on_a_yes_to_what_was_last_read_back(simulation):
    async def answering(*turns):
        async with salon(simulation) as phone:
            await up_to_the_read_back(phone)
            for turn in turns:
                await (phone.press(turn) if turn.endswith("#") else phone.say(turn))
            await phone.hang_up()
            return [(start.hour, name) for _, start, name in await booked(phone)]

    assert await asyncio.gather(
        answering(),
        answering("1#"),
        answering("Yes, but make it three."),
        answering("No, at three.", "Yes."),
        answering("No, the name is wrong.", "Anne Smythe.", "Yes."),
        answering("No.", "Never mind."),
    ) == [[], [(10, "Ann Smith")], [], [(15, "Ann Smith")], [(10, "Anne Smythe")], []]


async def test_of_two_callers_who_say_yes_to_one_slot_the_second_gets_an_apology_and_the_next(simulation):
    async with salon(simulation) as ann:
        bob = Phone(ann.database, ann.settings, ann.agent, ann.models)
        bob.line = ann.line
        await up_to_the_read_back(ann)
        await up_to_the_read_back(bob, BOB, "Bob Jones")
        await asyncio.gather(ann.press("1#"), bob.press("1#"))

        [loser] = [phone for phone in (ann, bob) if phone.heard[-1].startswith(LINES.just_taken)]
        assert "10 AM" not in loser.heard[-1]
        assert len(await booked(ann)) == 1
        await loser.say("The last one.")
        await loser.say("Yes.")
        await bob.telephones.pop().aclose()
        made = await booked(ann)
        assert ({name for *_, name in made}, len({start for _, start, _ in made})) == (
            {"Ann Smith", "Bob Jones"},
            2,
        )


async def test_a_repeated_tool_call_books_nothing_more_and_this_calls_booking_needs_no_proof(simulation):
    async with salon(simulation) as phone:
        await up_to_the_read_back(phone)
        await phone.say("Yes.")
        await phone.say("Lovely, so that is booked for ten.", BOOK)
        assert "is already booked" in phone.heard[-1]
        await phone.say("Sorry, can you move it to half past two?", MOVE)
        await phone.say("Yes, move it.")
        assert await booked(phone) == [("Haircut", at(14, 30), "Ann Smith")]
        await phone.say("Oh no, I have to cancel.", CANCEL)
        await phone.say("Yes, cancel it.")
        assert await booked(phone) == []


async def test_a_booking_of_another_call_takes_its_reference_and_one_thing_more(simulation):
    async def cancelling(caller, *turns):
        async with salon(simulation) as phone:
            reference = (await book_for(phone)).reference
            await phone.call(caller)
            await phone.say("I am Ann Smith, please cancel my appointment.", CANCEL)
            for turn in (turn.format(reference) for turn in turns):
                await (phone.press(turn) if turn.endswith("#") else phone.say(turn))
            await phone.hang_up()
            return not await booked(phone), phone.heard

    by_number, by_name, by_day, number_alone, wrong_name, wrong_reference = await asyncio.gather(
        cancelling(ANN, "{}#", "Yes."),
        cancelling(BOB, "It is {}.", "Anne Smyth.", "Yes."),
        cancelling("anonymous", "{}", "The day after tomorrow.", "Yes."),
        cancelling(ANN, "No."),
        cancelling(BOB, "{}", "Bob Jones."),
        cancelling(BOB, "000000", "Ann Smith."),
    )

    assert [one[0] for one in (by_number, by_name, by_day)] == [True] * 3
    assert [one[0] for one in (number_alone, wrong_name, wrong_reference)] == [False] * 3
    assert "Haircut" not in str([number_alone, wrong_name])
    # A reference that exists sounds like one that does not.
    assert wrong_name[1] == wrong_reference[1]


async def test_wrong_references_are_limited_across_calls_whatever_number_they_show(simulation, monkeypatch):
    monkeypatch.setattr(booking_references, "TRIES_AN_ACCOUNT", 1)
    async with salon(simulation) as phone:
        reference = (await book_for(phone)).reference
        await phone.call(BOB)
        await phone.say("Cancel booking 000000.", CANCEL)
        await phone.say("Ann Smith.")
        await phone.hang_up()
        await phone.call(ANN)
        await phone.say(f"Cancel booking {reference}.", CANCEL)
        assert LINES.cannot_look_up in phone.heard[-1]
        assert len(await booked(phone)) == 1


async def test_a_calendar_that_cannot_be_reached_leads_to_a_message(simulation):
    async with salon(simulation) as phone:
        await up_to_the_read_back(phone)
        with mock.patch.object(Appointments, "book", side_effect=CalendarAwayError("It is away.")):
            await phone.say("Yes.")
        assert f"{LINES.calendar_away} {LINES.nothing_booked}" in phone.heard
        await phone.say("Yes.")
        await phone.hang_up()
        async with phone.scope() as scope:
            [message] = await calls.messages(scope)
        assert message.text == f"Request for an appointment: Haircut, Ann Smith, {say_moment(at(10), 'en')}"
        assert await booked(phone) == []


@contextlib.contextmanager
def commit_unanswered(away_seconds):
    """Postgres commits the next change to a booking, does not say so, and is away. Yields the changes."""
    announce, execute = booking_changes.announce, asyncpg.Connection.execute
    changes, deciding, back_at = [], [], 0

    async def announcing(scope, booking, change, session_id):
        await announce(scope, booking, change, session_id)
        changes.append(change)
        deciding.append(asyncio.current_task())

    async def executing(connection, statement, **options):
        nonlocal back_at
        if time.monotonic() < back_at:
            raise ConnectionResetError
        answer = await execute(connection, statement, **options)
        if statement == "COMMIT" and not back_at and asyncio.current_task() in deciding:
            back_at = time.monotonic() + away_seconds
            raise ConnectionResetError
        return answer

    with (
        mock.patch.object(booking_changes, "announce", announcing),
        mock.patch.object(asyncpg.Connection, "execute", executing),
    ):
        yield changes


@pytest.mark.parametrize("away_seconds", [3, 60])
@pytest.mark.parametrize(
    ("then", "change", "hours", "done"),
    [
        ((), "booked", [10], "You are booked"),
        (("Can you move it to 2 PM?", MOVE), "moved", [14], "I have moved it"),
        (("Please cancel my appointment.", CANCEL), "cancelled", [], "is cancelled"),
    ],
)
async def test_a_change_whose_commit_got_no_answer_is_made_once_and_never_denied(
    simulation, then, change, hours, done, away_seconds
):
    async with salon(simulation) as phone:
        await up_to_the_read_back(phone)
        if then:
            await phone.say("Yes.")
            await phone.say(*then)
        with commit_unanswered(away_seconds) as changes:
            await phone.say("Yes.")
        heard = " ".join(phone.heard)
        assert [line for line in (LINES.nothing_booked, LINES.nothing_changed) if line in heard] == []
        assert (done in heard, LINES.outcome_unknown in heard) == (away_seconds == 3, away_seconds == 60)
        assert (changes, await booked(phone)) == ([change], [("Haircut", at(h), "Ann Smith") for h in hours])


async def test_a_booking_that_is_in_doubt_is_not_denied_when_the_caller_tries_again(simulation):
    async with salon(simulation) as phone:
        await up_to_the_read_back(phone)
        with commit_unanswered(60):
            await phone.say("Yes.")
            await phone.say("No.")
        with mock.patch.object(Appointments, "free_slots", side_effect=CalendarAwayError("It is away.")):
            await phone.say("Please try again, the day after tomorrow at ten.", BOOK)
        heard = " ".join(phone.heard)
        assert (heard.count(LINES.outcome_unknown), LINES.nothing_booked in heard) == (2, False)


async def test_a_model_that_claims_a_booking_is_corrected_and_the_real_one_begins(simulation):
    async with salon(simulation) as phone:
        await phone.call()
        await phone.say("Please book a haircut tomorrow at ten.", "I have booked that for you.", BOOK)
        assert CORRECTIONS["English"][Act.BOOK] in phone.heard[-2]
        assert (phone.heard[-1], await booked(phone)) == (LINES.which_name, [])


async def test_free_times_can_be_told_and_a_question_answered_before_one_is_booked(simulation):
    async with salon(simulation) as phone:
        await phone.call()
        await phone.say("What is free the day after tomorrow?", Calls("find_slot", {}))
        await phone.say("The last one.", BOOK)
        await phone.say("Wait, how much does it cost?", "Twenty dollars.")
        assert phone.heard[-1] == "Twenty dollars."
        await phone.say("Fine, my name is Ann Smith.", BOOK)
        await phone.say("Yes.")
        assert await booked(phone) == [("Haircut", at(11), "Ann Smith")]


async def test_a_line_without_services_has_no_booking_tools(simulation):
    async with phone_of(simulation.home) as phone:
        await phone.call()
        await phone.say("Book me in, please.", "I cannot.")
        assert "book_appointment" not in json.dumps(phone.models.chats[-1]["tools"])


@pytest.mark.parametrize(
    ("turns", "hour"),
    [
        (
            [
                "I'd like to book a haircut the day after tomorrow in the afternoon.",
                "The first one.",
                "Ann Smith.",
            ],
            12,
        ),
        (["I'd like to book a haircut the day after tomorrow in the afternoon.", "Ann Smith."], 12),
        (
            [
                "I need an appointment.",
                "My name is Ann Smith.",
                "The day after tomorrow at 2 p.m.",
                "A haircut.",
            ],
            14,
        ),
    ],
)
async def test_with_the_trial_model_code_books_whatever_the_order_of_the_answers(simulation, turns, hour):
    async with contextlib.AsyncExitStack() as stack:
        phone = await stack.enter_async_context(salon(simulation, HAIRCUT, Service(name="Beard trim")))
        await use(local := await stack.enter_async_context(LocalServer()), Stage.LLM, simulation, phone)
        await phone.call()
        for turn in (*turns, "Yes."):
            await phone.say(turn)
        assert await booked(phone) == [("Haircut", at(hour), "Ann Smith")]
        await phone.say("I'd like to leave a message.")
        assert (phone.heard[-1], local.chats) == (ENGLISH.which_message, [])


async def test_a_booking_is_made_in_the_lines_language(simulation):
    async with salon(simulation, Service(name="Haarschnitt"), language="de") as phone:
        await phone.call()
        await phone.say("Ich hätte gern übermorgen um halb drei einen Termin.", BOOK)
        await phone.say("Jörg Müller.")
        assert phone.heard[-1].endswith("um 14:30 Uhr, für Jörg Müller. Soll ich das buchen?")
        await phone.say("Ja, bitte.")
        assert await booked(phone) == [("Haarschnitt", at(14, 30), "Jörg Müller")]


async def test_a_contacts_pin_opens_what_they_booked_under_it(simulation):
    async with salon(simulation) as phone:
        await phone.add_contact(pin="4917")
        await phone.call()
        await phone.press("4917#")
        await phone.say("A haircut the day after tomorrow at ten, for Ann Smith.", BOOK)
        await phone.say("Yes.")
        await phone.hang_up()
        await phone.call()
        await phone.say("Please move my appointment to tomorrow at three.", MOVE)
        assert phone.heard[-1] == LINES.which_reference
        await phone.press("4917#")
        await eventually(lambda: phone.heard[-1].endswith("Shall I move it?"))
        await phone.answered()
        await phone.say("Yes.")
        assert await booked(phone) == [("Haircut", at(15, days=1), "Ann Smith")]


async def test_the_lines_intake_is_asked_before_the_read_back_and_kept_with_the_booking(simulation):
    fields = (IntakeField(**intake.declared("birth_date")),)
    async with salon(simulation, intake=Intake(fields=fields)) as phone:
        await up_to_the_read_back(phone)
        await phone.say("The third of May 1980.")
        await phone.say("Yes.")
        assert await booked(phone) == []
        await phone.say("Yes.")
        async with phone.scope() as scope:
            [booking] = await bookings.every(scope)
        assert (booking.name, booking.fields) == ("Ann Smith", {"birth_date": "1980-05-03"})


async def test_each_booking_of_a_call_has_its_own_answers_and_the_call_lists_them(simulation):
    fields = (IntakeField(**intake.declared("birth_date")),)
    async with salon(simulation, intake=Intake(fields=fields)) as phone:
        await up_to_the_read_back(phone)
        for turn in ("The third of May 1980.", "Yes.", "Yes."):
            await phone.say(turn)
        await phone.say("I need another haircut, the day after tomorrow at three.", BOOK)
        for turn in ("The ninth of June 2015.", "Yes.", "Yes."):
            await phone.say(turn)
        stored = await phone.hang_up()

        async with phone.scope() as scope:
            page = await session_list.detail(scope, stored.session_id)
            shown = await transcripts.with_sources(scope, stored.call)
        assert [one.fields["birth_date"] for one in page.bookings] == ["1980-05-03", "2015-06-09"]
        assert shown.bookings == page.bookings
        assert shown.bookings[1].in_a_line.endswith(
            f"15:00, Ann Smith (confirmed, reference {page.bookings[1].reference})"
        )
        assert ([one.value for one in shown.intake], shown.unconfirmed_intake) == (["1980-05-03"], [])


async def test_a_booking_for_someone_else_does_not_get_the_callers_date_of_birth(simulation):
    fields = tuple(IntakeField(**intake.declared(name)) for name in ("name", "birth_date"))
    async with salon(simulation, intake=Intake(fields=fields)) as phone:
        await phone.call()
        await phone.say("Please take a message.", Calls("take_message", {"message": "The gate is open."}))
        for turn in ("Yes.", "Ann Smith.", "The third of May 1980.", "Yes."):
            await phone.say(turn)
        await phone.say("A haircut the day after tomorrow at ten, the name is Tom Smith.", BOOK)
        for turn in ("The ninth of June 2015.", "Yes.", "Yes."):
            await phone.say(turn)
        stored = await phone.hang_up()

        async with phone.scope() as scope:
            [booking] = await bookings.every(scope)
        assert booking.fields == {"name": "Tom Smith", "birth_date": "2015-06-09"}
        assert [one.value for one in stored.call.intake] == ["Ann Smith", "1980-05-03"]


async def test_a_name_that_is_corrected_at_the_read_back_is_corrected_in_the_intake_too(simulation):
    fields = (IntakeField(**intake.declared("name")),)
    async with salon(simulation, intake=Intake(fields=fields)) as phone:
        await up_to_the_read_back(phone)
        while "Shall I book" not in phone.heard[-1] and len(phone.heard) < 12:
            await phone.say("Yes.")
        await phone.say("No, my name is Tom Miller.")
        await phone.say("Yes.")
        stored = await phone.hang_up()

        async with phone.scope() as scope:
            [booked] = (await session_list.detail(scope, stored.session_id)).bookings
        assert (booked.name, booked.fields) == ("Tom Miller", {"name": "Tom Miller"})


async def test_the_webhook_has_each_change_without_consent_and_none_once_the_call_is_erased(simulation):
    async with http_server() as server, salon(simulation, consent="ask") as phone:
        await phone.lines.save(phone.line.number, Change({}, webhook=server.url))
        earlier = await book_for(phone, hour=12)
        await phone.call()
        await phone.press("2#")
        await phone.say(f"Please cancel my booking {earlier.reference}.", CANCEL)
        await phone.say("Yes.")
        await phone.say("This is Ann Smith, I'd like a haircut the day after tomorrow at ten.", BOOK)
        await phone.say("Yes.")
        await phone.say("Sorry, can you move it to half past two?", MOVE)
        await phone.say("Yes.")
        session_id = (await phone.hang_up()).session_id
        ids = {"account_id": phone.agent.account_id, "agent_id": phone.agent.id, "session_id": session_id}
        job = jobs.Job(kind="after_call", **ids)
        await after_call.send_webhook(phone.database, phone.settings, job)
        async with phone.scope() as scope:
            on_its_page = (await session_list.detail(scope, session_id)).bookings
            assert [one.status for one in on_its_page] == ["confirmed", "cancelled"]
            await calls.erase(scope, session_id=session_id)
        await after_call.send_webhook(phone.database, phone.settings, job)

    sent, erased = (json.loads(one.body)["data"]["booking_changes"] for one in server.got)
    assert [(one["change"], datetime.fromisoformat(one["start"])) for one in sent] == [
        ("cancelled", at(12)),
        ("booked", at(10)),
        ("moved", at(14, 30)),
    ]
    assert (sent[0]["booking"]["reference"], sent[1]["booking"]["name"]) == (earlier.reference, "Ann Smith")
    assert ("event_url" in sent[0]["booking"], erased) == (False, [])
