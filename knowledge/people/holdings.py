"""What is held about a person, as the owner sees it before erasing."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import readings
from knowledge.bookings import Booking
from knowledge.database import Scope
from knowledge.people.identity import Person
from knowledge.people.places import REPORTED, SEARCHED, MentionKind
from knowledge.people.search import Piece, Row, Search

_SHOWN_CHARACTERS = 240
_BEFORE_THE_NAME = 80
# How each count is said of one; all take an s.
_THINGS = {
    "calls": "call",
    "turns": "turn",
    "messages": "message",
    "intake": "intake form",
    "bookings": "booking",
    "inbox_items": "inbox item",
    "inbox_notes": "inbox note",
    "remembered": "returning-caller record",
    "transfers": "transfer",
    "scheduled_calls": "scheduled call",
    "list_entries": "call list row",
    "contacts": "contact",
    "pins": "PIN",
}


class PersonMention(BaseModel, frozen=True):
    """Something of the owner's, or of another caller's, that names the person."""

    id: str
    kind: MentionKind
    text: str
    certain: bool
    """It has their number or their whole name, and is erased unless it is kept. Otherwise it has only a name that
    may be another person's, and is kept unless it is chosen.
    """
    subject: str = Field(exclude=True)
    # Each with only the pieces that name them.
    rows: list[Row] = Field(exclude=True, repr=False)


class PersonHoldings(BaseModel, frozen=True):
    """What is held about a person, as `person show` prints it."""

    name: str
    numbers: list[str]
    names: list[str]
    """Their contact's name, and those that they gave on calls."""
    counts: dict[str, int]
    """Their own records, by kind."""
    summary: str
    """The counts in words."""
    upcoming_bookings: list[Booking]
    on_a_call: bool
    mentions: list[PersonMention]
    warnings: list[str]
    """What to know before erasing."""
    stays: list[str]
    """What erasing cannot reach, and why."""

    @property
    def is_empty(self) -> bool:
        return not (self.mentions or any(self.counts.values()))


class Scheduled(NamedTuple):
    schedules: list[UUID]
    runs: list[UUID]


async def of(scope: Scope, person: Person) -> PersonHoldings:
    search, planned = await Search.of(scope), await scheduled(scope, person)
    [counted] = await scope.records(
        "people.counts", person.calls, person.bookings, person.numbers, person.remembered
    )
    counts = dict(counted) | {
        "calls": len(person.calls),
        "bookings": len(person.bookings),
        "remembered": len(person.remembered),
        "scheduled_calls": len(planned.schedules),
        "contacts": int(person.contact is not None),
    }
    counts["pins"] += bool(person.contact and person.contact.has_pin)
    found = await mentions(scope, search, person, planned)
    by_name = booked_by_name(one for one in found if one.certain)
    ahead = await upcoming(scope, [*person.bookings, *by_name])
    live = bool(await live_calls(scope, person))
    warnings = ["They are on a call now. Erasing hangs up on them."] * live
    warnings += [
        f"An appointment that is still ahead goes too, and they are not told: {one.in_a_line}."
        + (
            f" Only the name says that it is theirs, so you can keep {by_name[one.id]}."
            if one.id in by_name
            else ""
        )
        for one in ahead
    ]
    if told := await readings.conversations(scope, [*person.calls, *person.bookings]):
        warnings.append(
            f"The agent told you of them in {counted_as(len(told), 'conversation')}. "
            "What it read out there is erased, whichever mentions you keep."
        )
    if person.seems_several and not person.sharers:
        warnings.append(
            f"These names are all taken as theirs: {', '.join(person.names)}. If others share the telephone, "
            "give this person's name as well (--name), and what the others left stays."
        )
    return PersonHoldings(
        name=person.label,
        numbers=person.numbers,
        names=person.names,
        counts={name: counts[name] for name in _THINGS},
        summary=", ".join(counted_as(counts[name], one) for name, one in _THINGS.items() if counts[name]),
        upcoming_bookings=ahead,
        on_a_call=live,
        mentions=found,
        warnings=warnings,
        stays=await _stays(scope, search, person),
    )


def counted_as(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"


def booked_by_name(found: Iterable[PersonMention]) -> dict[UUID, str]:
    """The bookings that are in their name and not from their number, each with its mention's id."""
    return {
        UUID(one.subject): one.id
        for one in found
        if one.kind is MentionKind.BOOKING
        and any(piece.column == "name" for row in one.rows for piece in row.pieces)
    }


async def upcoming(scope: Scope, booking_ids: list[UUID]) -> list[Booking]:
    return await scope.all(Booking, "people.upcoming", booking_ids)


async def live_calls(scope: Scope, person: Person) -> list[UUID]:
    return [row["id"] for row in await scope.records("people.live", person.calls)]


async def scheduled(scope: Scope, person: Person) -> Scheduled:
    [found] = await scope.records("people.scheduled", person.numbers)
    return Scheduled(*found)


async def mentions(scope: Scope, search: Search, person: Person, planned: Scheduled) -> list[PersonMention]:
    finder, contact_id = person.finder, person.contact and person.contact.id
    bound = [str(row["id"]) for row in await scope.records("people.memories", contact_id, person.calls)]
    namesakes = {str(row["id"]) for row in await scope.records("people.with_other_numbers", person.numbers)}
    own = [*person.calls, *person.bookings, *planned.schedules, *planned.runs, contact_id]
    own += [row["id"] for row in await scope.records("people.inbox_notes", person.calls, person.bookings)]
    passed_over = {str(one) for one in (*own, *person.bookings_of_sharers) if one}
    grouped: dict[tuple[MentionKind, str, str], list[Row]] = defaultdict(list)
    for place in SEARCHED:
        if place.kind is None:
            continue
        anyway = bound if place.kind is MentionKind.MEMORY else []
        for row in await search.rows(place, finder.possible_pattern, anyway):
            if row.subject in passed_over or str(row.session_id) in passed_over:
                continue
            named = [p for p in row.pieces if row.subject in anyway or finder.spans(p.text, certain=False)]
            # Each line of a note or a plan is a matter of its own, and may be about another person.
            if place.kind in (MentionKind.NOTE, MentionKind.PLAN):
                for piece in named:
                    grouped[place.kind, row.subject, _plain(piece)].append(row._replace(pieces=[piece]))
            elif named:
                whole = place.kind is MentionKind.MEMORY
                grouped[place.kind, row.subject, ""].append(row if whole else row._replace(pieces=named))
    sharers = {str(one) for one in person.calls_of_sharers}
    found = []
    for (kind, subject, line), rows in grouped.items():
        pieces = [piece for row in rows for piece in row.pieces]
        sure = [piece for piece in pieces if finder.spans(piece.text, certain=True)]
        booked_by_another = subject in namesakes and any(piece.column == "name" for piece in pieces)
        found.append(
            PersonMention(
                id=hashlib.sha256(f"{kind} {subject} {line}".encode()).hexdigest()[:8],
                kind=kind,
                text=_excerpt(_plain((sure or pieces)[0]), person),
                certain=subject in bound or (bool(sure) and not booked_by_another and subject not in sharers),
                subject=subject,
                rows=rows,
            )
        )
    # A name alone does not tell the owner which appointment they would give up.
    ahead = {str(one.id): one.in_a_line for one in await upcoming(scope, [*booked_by_name(found)])}
    found = [one.model_copy(update={"text": ahead.get(one.subject, one.text)}) for one in found]
    return sorted(found, key=lambda one: (not one.certain, list(MentionKind).index(one.kind), one.text))


def words_of(mention: PersonMention) -> list[str]:
    """Its lines in full."""
    return list(dict.fromkeys(_plain(piece) for row in mention.rows for piece in row.pieces))


async def _stays(scope: Scope, search: Search, person: Person) -> list[str]:
    stays = []
    if person.contact and person.contact.blocked:
        stays.append(
            "The block on their number stays, without their name, or they could ring again. "
            "`voice-agent contact remove NUMBER` lifts it."
        )
    if person.sharers:
        stays.append(
            f"Someone else has used this telephone as {', '.join(person.sharers)}, so "
            f"{counted_as(len(person.calls_of_sharers), 'call')} and "
            f"{counted_as(len(person.bookings_of_sharers), 'booking')} stay, with the number. "
            "If that is the same person, erase the number itself, or give that name as well (--name)."
        )
    stays += [f"What came from {one} stays, since it is your own number too." for one in person.own_numbers]
    stays += [
        f"Their name or number stays in {REPORTED[table]}."
        for table in await search.tables_naming(person.finder, REPORTED)
    ]
    if sent := await scope.value("people.sent", person.calls, [str(one) for one in person.bookings]):
        stays.append(f"Notifications that were already sent stay where they arrived: {', '.join(sent)}.")
    return [
        *stays,
        "What went to a webhook, a tool's server, a model's provider or your carrier stays there.",
        "Earlier backups hold all of it until they are rotated or deleted. A restore erases it again.",
    ]


def _plain(piece: Piece) -> str:
    return str(json.loads(piece.text)) if piece.is_json else piece.text


def _excerpt(text: str, person: Person) -> str:
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    spans = person.finder.spans(text, certain=True) or person.finder.spans(text, certain=False) or [(0, 0)]
    start = max(0, spans[0][0] - _BEFORE_THE_NAME)
    end = start + _SHOWN_CHARACTERS
    return f"{'…' * (start > 0)}{text[start:end]}{'…' * (end < len(text))}"
