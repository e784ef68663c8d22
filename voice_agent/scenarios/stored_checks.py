"""What a call left in the database, held against what was expected. No I/O."""

from collections.abc import Iterator, Mapping
from typing import Any

from knowledge.bookings import Booking, Status
from knowledge.calls import Call
from knowledge.journal.transcripts import Conversation
from policy.intake import key_of
from voice_agent.scenarios import matchers
from voice_agent.scenarios.played import Played
from voice_agent.scenarios.results import Check, check
from voice_agent.scenarios.scenario import At, Stored, Wanted

BOOKING_KEYS = ("service", "name", "date", "time", "weekday", "minutes")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def of_call(expected: Stored, played: Played) -> Iterator[Check]:
    if (call := played.stored.call) is None:
        return
    if wanted := expected.message:
        yield check(wanted.place, "a message to be left", bool(call.messages), "none was confirmed")
        if call.messages:
            yield from matchers.of_words(wanted.value, " ".join(call.messages), "the message")
    if place := expected.no_message:
        left = matchers.quoted(" ".join(call.messages))
        yield check(place, "no message to be left", not call.messages, f"one was: {left}")
    yield from _of_fields("the result", expected.result, call.result)
    booked = [one for one in played.bookings if one.status is Status.CONFIRMED]
    answers = {name: value for one in booked for name, value in one.fields.items()}
    yield from _of_fields(
        "the intake field", expected.intake, answers | {one.name: one.value for one in call.intake}
    )
    told = "; ".join(", ".join(map(str, _facts(one).values())) for one in booked)
    if booking := expected.booking:
        # One, so that a slot which was booked twice fails.
        fits = len(booked) == 1 and matchers.fits(dict(booking.value), _facts(booked[0]))
        like = f" with {matchers.described(dict(booking.value))}" if booking.value else ""
        yield check(booking.place, f"one booking{like}", fits, f"it booked {told or 'nothing'}")
    if place := expected.no_booking:
        yield check(place, "no booking", not booked, f"it booked {told}")
    if keeps := expected.words_kept:
        kept = ", ".join(_words_in(played.stored, call))
        what = (
            "the call's words to be kept"
            if keeps.value
            else "no words to be kept but those that were confirmed"
        )
        yield check(keeps.place, what, bool(kept) is keeps.value, f"there were {kept or 'none'}")


def _of_fields(what: str, wanted: Mapping[str, At[Wanted]], found: Mapping[str, Any]) -> Iterator[Check]:
    by_key = {key_of(name): value for name, value in found.items()}
    for name, (place, value) in wanted.items():
        stored = by_key.get(key_of(name))
        instead = "none was stored" if stored is None else f"it was {matchers.quoted(str(stored))}"
        yield check(
            place, f"{what} {name} to be {matchers.described(value)}", matchers.fits(value, stored), instead
        )


def _facts(booking: Booking) -> dict[str, Any]:
    start, minutes = booking.local_start, (booking.end - booking.start).total_seconds() // 60
    values = (
        booking.service,
        booking.name,
        f"{start:%Y-%m-%d}",
        f"{start:%H:%M}",
        _WEEKDAYS[start.weekday()],
    )
    return dict(zip(BOOKING_KEYS, (*values, int(minutes)), strict=True))


def _words_in(stored: Conversation, call: Call) -> list[str]:
    """Each kind of speech that needs consent, and is there."""
    texts = [field.name for field in (call.brief.fields if call.brief else ()) if not field.closed]
    kinds = {
        "turns": stored.turns,
        "tools' arguments or results": [one for one in stored.tool_events if one.arguments or one.result],
        "errors' texts": [one for one in stored.errors if one.message],
        "a summary": call.summary,
        "unconfirmed messages": call.unconfirmed_messages,
        "unconfirmed intake": call.unconfirmed_intake,
        "results that are text": [name for name in texts if name in call.reported],
    }
    return [kind for kind, there in kinds.items() if there]
