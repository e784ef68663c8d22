"""What a person is given when they ask for their data. Each field is named here, so a new column cannot slip in."""

from collections.abc import Collection
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel

from knowledge import accounts, call_lists, calls, schedules
from knowledge.database import Scope
from knowledge.journal.entries import Turn
from knowledge.people import erasure, holdings
from knowledge.people.identity import Person
from knowledge.people.places import MentionKind
from knowledge.people.search import Search
from policy import consent, mentions
from policy.errors import RefusedError
from policy.intake import IntakeAnswer

LEFT_OUT = "[Left out: it names someone else.]"
# The other kinds are conversations with someone else.
_ABOUT_THEM = (MentionKind.MEMORY, MentionKind.NOTE, MentionKind.PLAN, MentionKind.SCHEDULE)


class Said(BaseModel, frozen=True):
    at: datetime
    speaker: Literal["you", "assistant"]
    text: str


class Message(BaseModel, frozen=True):
    at: datetime
    text: str
    confirmed: bool


class Consent(BaseModel, frozen=True):
    status: consent.Status
    # What they answered, which stays when the status moves on.
    answer: str | None
    wording: str | None
    method: consent.Method | None
    at: datetime | None
    withdrawn_at: datetime | None


class Transfer(BaseModel, frozen=True):
    started_at: datetime
    connected_at: datetime | None


class Call(BaseModel, frozen=True):
    started_at: datetime
    direction: calls.Direction
    number: str | None
    line_number: str
    status: str
    seconds: int
    consent: Consent
    objective: str | None
    facts: list[str]
    result: dict[str, Any]
    summary: str | None
    messages: list[Message]
    details: list[IntakeAnswer]
    transfers: list[Transfer]
    transcript: list[Said]


class Booking(BaseModel, frozen=True):
    reference: str
    status: str
    service: str
    start: datetime
    end: datetime
    name: str
    number: str | None
    fields: dict[str, Any]


class Recognition(BaseModel, frozen=True):
    name: str
    wording: str
    method: str
    agreed_at: datetime
    has_pin: bool


class Contact(BaseModel, frozen=True):
    name: str
    note: str
    blocked: bool
    has_pin: bool


class Note(BaseModel, frozen=True):
    at: datetime
    text: str


class Writing(BaseModel, frozen=True):
    kind: MentionKind
    text: str


class PlannedCall(BaseModel, frozen=True):
    purpose: str
    at: datetime | None = None
    details: dict[str, str] = {}


class Record(BaseModel, frozen=True):
    exported_at: datetime
    time_zone: str
    names: list[str]
    numbers: list[str]
    contact: Contact | None
    recognitions: list[Recognition]
    calls: list[Call]
    bookings: list[Booking]
    planned_calls: list[PlannedCall]
    notes: list[Note]
    memories: list[Writing]
    # How many conversations and records of other people name them.
    named_elsewhere: int

    @property
    def is_empty(self) -> bool:
        parts = (self.calls, self.bookings, self.planned_calls, self.memories, self.named_elsewhere)
        return not (self.contact or any(parts))


async def of(
    scope: Scope, person: Person, *, leave_out: Collection[str] = (), also: Collection[str] = ()
) -> Record:
    if person.seems_several and not person.is_named:
        raise RefusedError(
            f"Several people have used this number: {', '.join(person.names)}.",
            "Say whose data it is with a name (--name), so that nobody gets another's.",
        )
    account, planned = await accounts.current(scope), await holdings.scheduled(scope, person)
    found = await holdings.mentions(scope, await Search.of(scope), person, planned)
    chosen = erasure.chosen(found, leave_out, also)
    named = [one for one in found if one.id in chosen]
    by_name = holdings.booked_by_name(named)
    # For what the owner or a model wrote. What was said on their own calls, they have heard.
    alone = partial(
        mentions.without_others, person=person.finder, names_of_others=person.others, instead=LEFT_OUT
    )
    due = [await schedules.get(scope, schedule_id) for schedule_id in planned.schedules]
    listed = await call_lists.of_numbers(scope, person.numbers)
    notes = await scope.all(Note, "people.inbox_notes", person.calls, person.bookings)
    messages = await scope.records("people.messages", person.calls)

    async def told(call: calls.Call) -> Call:
        brief = call.brief
        return Call(
            **call.model_dump(exclude={"consent", "messages", "transfers"}),
            consent=Consent(**dict(call.consent)),
            objective=alone(brief.wording or brief.objective) if brief else None,
            facts=[alone(fact) for fact in brief.facts] if brief else [],
            messages=[Message(**row) for row in messages if row["session_id"] == call.session_id],
            details=[*call.intake, *call.unconfirmed_intake],
            transfers=[Transfer(**dict(one)) for one in call.transfers],
            transcript=await _transcript(scope, call.session_id),
        )

    contact = person.contact
    return Record(
        exported_at=datetime.now(UTC),
        time_zone=account.time_zone,
        names=person.names,
        numbers=person.numbers,
        contact=Contact(**dict(contact) | {"note": alone(contact.note)}) if contact else None,
        recognitions=await scope.all(Recognition, "people.recognitions", person.remembered),
        calls=[await told(call) for call in reversed(await calls.among(scope, person.calls))],
        bookings=await scope.all(Booking, "people.booked", [*person.bookings, *by_name]),
        planned_calls=[
            *(PlannedCall(purpose=alone(one.brief), at=one.next_at) for one in due),
            *(PlannedCall(purpose=alone(one.objective), details=one.variables) for one in listed),
        ],
        notes=[Note(at=one.at, text=alone(one.text)) for one in notes],
        memories=[
            Writing(kind=one.kind, text=alone("\n".join(holdings.words_of(one))))
            for one in named
            if one.kind in _ABOUT_THEM
        ],
        named_elsewhere=sum(one.kind not in _ABOUT_THEM for one in named) - len(by_name),
    )


async def _transcript(scope: Scope, session_id: UUID) -> list[Said]:
    return [
        Said(at=turn.at, speaker="you" if turn.role == "user" else "assistant", text=turn.text)
        for turn in await scope.all(Turn, "journal.turns", session_id)
    ]
