"""What a delivery says. It is read when it is sent, so it has only what is still stored by then."""

from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from knowledge import accounts, bookings, calls, costs, lines, notices, notifications, readings, runs
from knowledge.bookings import Booking
from knowledge.calls import Call
from knowledge.database import Scope
from knowledge.destinations import Destination
from knowledge.journal.wrap_up import why_missed
from knowledge.notifications import BOOKING_EVENTS, Delivery, Event
from policy.consent import Status
from policy.costs import money
from policy.errors import NotFoundError, UnavailableError
from policy.intake import Purpose
from voice_agent.language.sms_phrases import sms_phrases

_BOOKING_TITLES = dict(
    zip(BOOKING_EVENTS, ("New booking", "Booking moved", "Booking cancelled"), strict=True)
)
_NOTICE_TITLES = {Event.REMINDER: "Reminder", Event.COST: "This month's cost", Event.NOTICE: "Notice"}


class Text(NamedTuple):
    # Never a caller's words: it becomes a mail's subject.
    title: str
    body: str
    urgent: bool = False
    # Where a tap on it leads.
    link: str | None = None


class NotSentError(UnavailableError):
    def __init__(self, cause: str, remedy: str = "", *, may_have_arrived: bool = False) -> None:
        super().__init__(cause, remedy)
        self.may_have_arrived = may_have_arrived


async def awaits_intake(scope: Scope, delivery: Delivery) -> bool:
    """A message is stored first, and its line's fields are asked for afterwards."""
    if delivery.event is not Event.MESSAGE or not delivery.session_id:
        return False
    call = await calls.get(scope, delivery.session_id)
    asked = {
        field.name
        for line in await lines.every(scope)
        if line.id == call.line_id
        for field in line.options.intake.asked_for(Purpose.MESSAGES)
    }
    # A booking earlier in the call may have settled only some of them.
    return not call.ended_at and bool(asked - {answer.name for answer in call.intake})


async def for_owner(scope: Scope, delivery: Delivery, destination: Destination) -> Text | None:
    """None if there is nothing to tell any more."""
    zone, event = ZoneInfo((await accounts.current(scope)).time_zone), delivery.event
    if event is Event.TEST:
        return Text("Test from your voice agent", f"The destination {destination.name} works.")
    if event is Event.DIGEST:
        return await _digest(scope, delivery, destination, zone)
    if event is Event.REPORT:
        return await _report(scope, UUID(delivery.subject))
    if event in _NOTICE_TITLES:
        notice = await notices.get(scope, UUID(delivery.subject))
        return Text(_NOTICE_TITLES[event], notice.text) if notice else None
    call = await calls.get(scope, delivery.session_id) if delivery.session_id else None
    if call and (call.consent.status is Status.ERASED or not call.is_reported):
        return None
    if event in BOOKING_EVENTS:
        booking = await _booking(scope, delivery)
        return _of_booking(event, booking, call) if booking else None
    assert call
    if event is Event.MISSED_CALL:
        title, said = f"Missed call from {call.party}", [why_missed(call) or ""]
    elif event is Event.UNCONFIRMED_MESSAGE:
        title, said = f"Unconfirmed message from {call.party}", call.unconfirmed_messages
    else:
        found = await notifications.message_texts(scope, call.session_id, delivery.subject)
        title, said = f"Message from {call.party}", found
    if not any(said):
        return None
    about = (
        f"From {call.number or 'a withheld number'} to {call.line_number}, {_moment(call.started_at, zone)}."
    )
    return Text(title, "\n".join([*said, *_answers(call), "", about]))


async def for_caller(scope: Scope, delivery: Delivery, call: Call, line: lines.Line) -> Text | None:
    """Nothing in it is the caller's choice of words, since the number may be somebody else's."""
    phrases, business = sms_phrases(delivery.language or "en"), line.options.owner_name or line.number
    if call.consent.status is Status.ERASED:
        return None
    if delivery.event is Event.MESSAGE:
        return Text("", phrases.message.format(business=business)) if call.messages else None
    booking = await _booking(scope, delivery)
    cancelled = delivery.event is Event.BOOKING_CANCELLED
    if not booking or cancelled != (booking.status is bookings.Status.CANCELLED):
        return None
    wording: str = getattr(phrases, delivery.event)
    when = phrases.written(booking.local_start)
    return Text(
        "", wording.format(business=business, service=booking.service, when=when, reference=booking.reference)
    )


async def _report(scope: Scope, run_id: UUID) -> Text | None:
    try:
        run = await runs.get(scope, run_id)
    except NotFoundError:
        return None
    if run.redacted_at or run.output == readings.ERASED:
        return None
    return Text("Your briefing" if run.briefing else "Your scheduled task", run.output or run.outcome())


async def _booking(scope: Scope, delivery: Delivery) -> Booking | None:
    try:
        return await bookings.get(scope, UUID(delivery.subject))
    except NotFoundError:
        return None


def _of_booking(event: Event, booking: Booking, call: Call | None) -> Text:
    fields = [f"{name}: {value}" for name, value in booking.fields.items() if value is not None]
    return Text(
        f"{_BOOKING_TITLES[event]}: {_appointment(booking)}",
        "\n".join(
            [
                f"For {booking.name or 'a caller'}, {booking.number or 'whose number was withheld'}.",
                *(fields or (_answers(call) if call else ())),
                "",
                f"Reference {booking.reference}, on {booking.line_number}.",
            ]
        ),
    )


async def _digest(scope: Scope, delivery: Delivery, destination: Destination, zone: ZoneInfo) -> Text | None:
    since, until = datetime.fromtimestamp(float(delivery.subject), UTC), delivery.created_at
    ended = await notifications.calls_for_digest(scope, since, until, destination.lines)
    taken = [
        call
        for call in reversed(await calls.among(scope, ended))
        if call.is_reported and call.end_reason != "blocked" and call.consent.status is not Status.ERASED
    ]
    changed = [
        one
        for one in await bookings.every(scope, after=since, cancelled=True)
        if since < one.changed_at <= until and (not destination.lines or one.line_id in destination.lines)
    ]
    if not (taken or changed):
        return None

    def caller(call: Call) -> str:
        return f"{_moment(call.started_at, zone)}, {' '.join(filter(None, (call.contact, call.number))) or call.party}"

    sections = {
        "Messages": [
            f"{caller(call)}: {' '.join([*said, *(f'({one})' for one in _answers(call))])}"
            for call in taken
            if (said := [*call.messages, *(f"(not confirmed) {one}" for one in call.unconfirmed_messages)])
        ],
        "Missed calls": [
            caller(call) for call in taken if why_missed(call) and not call.unconfirmed_messages
        ],
        "Bookings": [f"{_appointment(one)}, for {one.name or 'a caller'} ({one.status})" for one in changed],
    }
    parts = [f"Calls since {_moment(since, zone)}: {len(taken)}."]
    parts += ["\n- ".join([f"{name}:", *rows]) for name, rows in sections.items() if rows]
    if (month := await costs.of_month(scope)).known:
        parts.append(f"Cost this month: {'at least ' if month.total is None else ''}{money(month.known)}.")
    return Text(f"Your calls, {until.astimezone(zone):%a %d %b}", "\n\n".join(parts))


def _answers(call: Call) -> list[str]:
    return [*map(str, call.intake), *(f"{one}, not confirmed" for one in call.unconfirmed_intake)]


def _appointment(booking: Booking) -> str:
    return f"{booking.service}, {_moment(booking.start, ZoneInfo(booking.time_zone))}"


def _moment(at: datetime, zone: ZoneInfo) -> str:
    return f"{at.astimezone(zone):%a %d %b %H:%M}"
