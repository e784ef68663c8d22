"""Sessions of every channel, a page at a time, and where each belongs."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from knowledge import bookings, calls
from knowledge import messages as left
from knowledge.bookings import Booking
from knowledge.database import Scope
from knowledge.journal import transcripts
from policy.channels import PHONE_CHANNELS


class Source(StrEnum):
    """A channel, or an import. `phone` includes `phone_verified` and `owner_phone`."""

    PHONE = "phone"
    PHONE_VERIFIED = "phone_verified"
    OWNER_VOICE = "owner_voice"
    OWNER_TEXT = "owner_text"
    OWNER_PHONE = "owner_phone"
    SCHEDULED = "scheduled"
    SUBAGENT = "subagent"
    REFLECTION = "reflection"
    IMPORTED = "imported"


class Filters(NamedTuple):
    agent_id: UUID | None = None
    # Without one, all but reflection.
    source: Source | None = None
    number: str | None = None


class Row(transcripts.Summary, frozen=True):
    imported_as: str | None
    call: calls.Call | None = None


class Detail(transcripts.Conversation, frozen=True):
    agent_id: UUID
    imported_as: str | None
    chat_id: UUID | None
    run_id: UUID | None
    messages: list[left.Message]
    bookings: list[Booking]


async def page(scope: Scope, filters: Filters, after: tuple[datetime, UUID] | None, limit: int) -> list[Row]:
    """Newest first, after the one with this start and id."""
    rows = await scope.all(Row, "listing.page", *filters, *(after or (None, None)), limit)
    phoned = [row.session_id for row in rows if row.channel in PHONE_CHANNELS]
    of_session = {call.session_id: call for call in await calls.among(scope, phoned)}
    return [row.model_copy(update={"call": of_session.get(row.session_id)}) for row in rows]


async def detail(scope: Scope, session_id: UUID) -> Detail:
    origin = await scope.records("listing.origin", session_id)
    stored = await transcripts.conversation(scope, session_id)
    messages = await left.of_call(scope, session_id) if stored.call else []
    made = await bookings.of_call(scope, session_id) if stored.call else []
    changed = [one.booking for one in stored.call.booking_changes] if stored.call else []
    every = {one.id: one for one in (*made, *changed)}
    return Detail(**dict(stored), **dict(origin[0]), messages=messages, bookings=list(every.values()))
