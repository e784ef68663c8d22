"""The inbox: what callers left for someone to do, and who did what with it.

Triggers add the items of messages, bookings and questions, and erase each with its call. Whether a call was missed is
known only at its end, so `journal/wrap_up.py` adds those.
"""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import BaseModel, Field, computed_field

from knowledge import ids
from knowledge.bookings import Booking
from knowledge.calls import Call
from knowledge.database import Scope
from knowledge.sessions import EndReason
from policy.errors import NotFoundError
from policy.intake import IntakeAnswer, in_a_line

SHORT_ID = 8
Key = tuple[bool, datetime, UUID]


class Kind(StrEnum):
    """What an item of the inbox is."""

    MESSAGE = "message"
    """The messages that were left on one call."""
    MISSED_CALL = "missed_call"
    """A caller who was not served, and left no message."""
    FAILED_TRANSFER = "failed_transfer"
    """A caller who asked for a person, got none, and left no message."""
    BOOKING = "booking"
    """An appointment that a caller booked, moved or cancelled."""
    QUESTION = "question"
    """What the agent could not answer on one call."""


class State(StrEnum):
    """How far an item of the inbox has got."""

    NEW = "new"
    SEEN = "seen"
    """Someone has opened or heard it."""
    DONE = "done"
    """Someone has said that nothing is left to do."""


class Urgency(StrEnum):
    NORMAL = "normal"
    URGENT = "urgent"


class Reason(StrEnum):
    """Why a call was missed, or what a caller did to a booking."""

    TURNED_AWAY = "turned_away"
    MESSAGE_BEGUN = "message_begun"
    CUT_SHORT = "cut_short"
    TOOL_FAILED = "tool_failed"
    HUNG_UP = "hung_up"
    NOT_PUT_THROUGH = "not_put_through"
    BOOKED = "booked"
    MOVED = "moved"
    CANCELLED = "cancelled"


class Action(StrEnum):
    """What happened to an item of the inbox."""

    NOTE = "note"
    NOTE_REMOVED = "note_removed"
    SEEN = "seen"
    TAKEN = "taken"
    ASSIGNED = "assigned"
    UNASSIGNED = "unassigned"
    CALLED_BACK = "called_back"
    MARKED_URGENT = "marked_urgent"
    MARKED_NORMAL = "marked_normal"
    ANSWERED = "answered"
    """Its question was answered for the future, or dismissed."""
    DONE = "done"
    REOPENED = "reopened"
    CAME_UP_AGAIN = "came_up_again"
    """The caller added to it, rang again or changed the booking."""


OPEN = (State.NEW, State.SEEN)
_WHY = {
    Reason.TURNED_AWAY: "The call was turned away.",
    Reason.MESSAGE_BEGUN: "They began a message and did not confirm it.",
    Reason.CUT_SHORT: "The call ended before they were served.",
    Reason.TOOL_FAILED: "Something that they asked for could not be done.",
    Reason.HUNG_UP: "They hung up without leaving a message.",
    Reason.NOT_PUT_THROUGH: "They asked for a person, and nobody answered.",
}


class LeftMessage(BaseModel, frozen=True):
    at: datetime
    text: str
    confirmed: bool
    """Whether the caller heard it read back and said yes."""


class Repeat(BaseModel, frozen=True):
    """A later call that was missed from the same number, or that asked the same."""

    session_id: UUID
    at: datetime
    number: str | None


class Item(BaseModel, frozen=True):
    """Something in the inbox, as `inbox list` prints it."""

    id: UUID
    kind: Kind
    state: State
    urgency: Urgency
    at: datetime
    """When it last came up."""
    session_id: UUID
    """Its call. For a booking, the call that last changed it."""
    line_id: UUID
    line_number: str
    number: str | None
    """The caller's, unless it was withheld."""
    contact: str | None
    reason: Reason | None
    messages: list[LeftMessage]
    questions: list[str]
    booking: Booking | None
    """As it is now."""
    intake: list[IntakeAnswer]
    """The answers to the line's fields that the caller confirmed."""
    unconfirmed_intake: list[IntakeAnswer]
    times: int
    """How many calls it stands for."""
    repeats: list[Repeat]
    """The latest twenty of those after the first."""
    notes: int
    """How many it has."""
    seen_at: datetime | None
    assigned_to: UUID | None
    assignee: str | None
    """That member's name."""
    taken_at: datetime | None
    """Null until they have taken it themselves."""
    done_at: datetime | None
    done_by: UUID | None
    finished_by: str | None
    """That member's name."""
    listed_first: bool = Field(exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def caller(self) -> str:
        """The contact's name, the name that they gave, or their number."""
        given = [one.value for one in self.intake if one.kind == "name"]
        names = (self.contact, self.booking and self.booking.name, *given, self.number)
        return next((str(name) for name in names if name), "a withheld number")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        """What it is about, in a line. It may hold the caller's words."""
        if booking := self.booking:
            return f"{str(self.reason).capitalize()}: {booking.in_a_line}"
        if self.kind is Kind.QUESTION:
            return " ".join(self.questions)
        parts = [one.text if one.confirmed else f"(not confirmed) {one.text}" for one in self.messages]
        parts += [_WHY[self.reason]] if self.reason else []
        parts += [f"({in_a_line(self.intake)})"] if self.intake else []
        parts += [f"(not confirmed: {in_a_line(self.unconfirmed_intake)})"] if self.unconfirmed_intake else []
        return " ".join(parts)

    @property
    def short_id(self) -> str:
        return self.id.hex[:SHORT_ID]

    @property
    def key(self) -> Key:
        """Its place in a list."""
        return self.listed_first, self.at, self.id


class CallBack(BaseModel, frozen=True):
    """A call that rang an item's caller back."""

    session_id: UUID
    answered_at: datetime | None
    ended_at: datetime | None
    end_reason: EndReason | None
    """Null while it is under way."""
    problem: str | None


class Entry(BaseModel, frozen=True):
    """A note on an item of the inbox, or something that happened to it."""

    id: UUID
    at: datetime
    action: Action
    author: str | None
    """The member's name. Null for what a caller or the product did."""
    author_id: UUID | None
    """Of the member who wrote a note."""
    text: str
    """A note's words, or the name of whoever it was assigned to."""
    call: CallBack | None


class Filter(BaseModel, frozen=True):
    states: tuple[State, ...] = OPEN
    kinds: tuple[Kind, ...] = tuple(Kind)
    line_id: UUID | None = None
    assigned_to: UUID | None = None
    unassigned: bool = False
    urgent: bool = False
    since: datetime | None = None
    agent_id: UUID | None = None
    number: str | None = None


class Counts(BaseModel, frozen=True):
    """Of the items of the inbox that are not done."""

    open: int
    new: int
    urgent: int
    mine: int


async def page(
    scope: Scope, wanted: Filter | None = None, *, after: Key | None = None, limit: int | None = 50
) -> list[Item]:
    """Those that are urgent and not done come first, and then the newest. By default, all that are not done."""
    return await _select(scope, None, wanted or Filter(), after, limit)


async def among(scope: Scope, item_ids: Sequence[UUID]) -> list[Item]:
    return await _select(scope, item_ids, Filter(states=tuple(State)), None, None)


async def of_calls(scope: Scope, session_ids: Sequence[UUID]) -> list[Item]:
    """For a call that repeated another, the item that stands for both."""
    return await among(scope, [one for (one,) in await scope.records("inbox.of_calls", session_ids)])


async def starting_with(scope: Scope, digits: str) -> list[UUID]:
    """Two at most."""
    return [one for (one,) in await scope.records("inbox.between", *ids.starting_with(digits))]


async def get(scope: Scope, item_id: UUID, *, lock: bool = False) -> Item:
    """With `lock`, nobody else changes it until the transaction ends."""
    if lock:
        await scope.run("inbox.lock", item_id)
    if found := await among(scope, [item_id]):
        return found[0]
    raise NotFoundError(f"The inbox has no item {item_id}.", "Its call may have been erased.")


async def counts(scope: Scope, member_id: UUID | None = None) -> Counts:
    return await scope.one(Counts, "inbox.counts", member_id)


async def change_mark(scope: Scope) -> str:
    """It differs from an earlier one if the inbox has changed."""
    return str(await scope.value("inbox.mark"))


async def history(scope: Scope, item_id: UUID) -> list[Entry]:
    """Oldest first."""
    return await scope.all(Entry, "inbox.history", item_id)


async def record(
    scope: Scope,
    item_id: UUID,
    action: Action,
    author: str | None,
    text: str = "",
    *,
    call_id: UUID | None = None,
    author_id: UUID | None = None,
    entry_id: UUID | None = None,
) -> None:
    await scope.run("inbox.record", item_id, action, author, text, call_id, author_id, entry_id)


async def remove_note(scope: Scope, note_id: UUID) -> None:
    await scope.run("inbox.remove_note", note_id)


async def mark_seen(scope: Scope, shown: Sequence[Item], author: str | None) -> int:
    """How many were new. One that has come up again since it was read stays new."""
    arguments = [one.id for one in shown], [one.at for one in shown], author
    return len(await scope.records("inbox.mark_seen", *arguments))


async def set_state(scope: Scope, item_id: UUID, state: State, member_id: UUID | None = None) -> None:
    await scope.run("inbox.set_state", item_id, state, member_id)


async def assign(scope: Scope, item_id: UUID, member_id: UUID | None, *, taken: bool) -> None:
    await scope.run("inbox.assign", item_id, member_id, taken)


async def set_urgency(scope: Scope, item_id: UUID, urgency: Urgency, author: str | None = None) -> bool:
    """Whether it changed."""
    if changed := bool(await scope.value("inbox.set_urgency", item_id, urgency)):
        action = Action.MARKED_URGENT if urgency is Urgency.URGENT else Action.MARKED_NORMAL
        await record(scope, item_id, action, author)
    return changed


async def add_missed(scope: Scope, call: Call, reason: Reason) -> None:
    """Nothing, if the call left a message. It joins the open item of someone who rings again and again."""
    kind = Kind.FAILED_TRANSFER if reason is Reason.NOT_PUT_THROUGH else Kind.MISSED_CALL
    if added := await scope.value("inbox.add_missed", call.session_id, kind, reason, call.started_at):
        await lock_repeats(scope)
        if earlier := await scope.value("inbox.missed_before", added, kind, call.line_id, call.number):
            await fold(scope, added, earlier)


async def lock_repeats(scope: Scope) -> None:
    """Until the transaction ends, so that two items cannot each become the other's repeat."""
    await scope.run("inbox.lock_repeats")


async def fold(scope: Scope, repeat_id: UUID, into_id: UUID) -> None:
    """The earlier item comes up again, and stands for both."""
    await scope.run("inbox.fold", repeat_id, into_id)


async def finish_answered(
    scope: Scope, session_ids: Sequence[UUID], member_id: UUID | None, author: str | None
) -> None:
    """Marks as done the questions of these calls, once all of them are settled."""
    for (item_id,) in await scope.records("inbox.answered", session_ids):
        await set_state(scope, item_id, State.DONE, member_id)
        await record(scope, item_id, Action.ANSWERED, author)


async def _select(
    scope: Scope, item_ids: Sequence[UUID] | None, wanted: Filter, after: Key | None, limit: int | None
) -> list[Item]:
    filters = (wanted.states, wanted.kinds, wanted.line_id, wanted.assigned_to, wanted.unassigned)
    more = (wanted.urgent, wanted.since, wanted.agent_id, wanted.number)
    return await scope.all(Item, "inbox.page", item_ids, *filters, *more, *(after or (None,) * 3), limit)
