"""Sessions as they are stored."""

import re
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from knowledge import bookings, calls, ids
from knowledge.bookings import Booking
from knowledge.database import Scope
from knowledge.journal.entries import Failure, ToolEvent, Turn, Usage
from knowledge.notices import Notice
from knowledge.recall.sources import CitedSource
from knowledge.sessions import EndReason
from policy.channels import Channel
from policy.errors import NotFoundError
from policy.resolution import Policy

LATEST = "latest"


class Summary(BaseModel, frozen=True):
    session_id: UUID
    agent: str
    channel: Channel
    status: str
    end_reason: EndReason | None
    """Null while the session is live."""
    started_at: datetime
    ended_at: datetime | None
    is_test: bool
    """Whether a call test played it."""
    turn_count: int
    first_words: str | None
    name: str
    """What you have named a chat. Empty otherwise."""


class Snapshot(BaseModel, frozen=True):
    """The tools and the prompt that a session was given."""

    at: datetime
    policy: Policy
    """As `policy show` prints it."""
    prompt: str


class Conversation(Summary, frozen=True):
    """A session, as `session show`, `talk`, `chat` and `call simulate` print it."""

    turns: list[Turn]
    tool_events: list[ToolEvent]
    errors: list[Failure]
    usage: list[Usage]
    policy_snapshots: list[Snapshot]
    """One from its start, and another if a PIN was accepted."""
    notices: list[Notice]
    """The notices that were shown in a chat."""
    call: calls.Call | None
    """Null unless it is a phone call."""
    consent: calls.Consent | None
    """Null unless it is a phone call."""


async def recent(scope: Scope, agent_id: UUID | None = None, limit: int = 20) -> list[Summary]:
    """Sessions that began, newest first. A token that was never used began none."""
    return await scope.all(Summary, "journal.sessions", agent_id, *ids.starting_with(""), limit, False)


async def find(scope: Scope, wanted: UUID | str, agent_id: UUID | None = None) -> Summary:
    """By its id, by the start of its id, or `latest`, which is the agent's if one is given."""
    prefix = str(wanted).strip().lower().replace("-", "")
    found = []
    if prefix == LATEST:
        found = await recent(scope, agent_id, limit=1)
    elif re.fullmatch(r"[0-9a-f]{1,32}", prefix):
        found = await scope.all(Summary, "journal.sessions", None, *ids.starting_with(prefix), 2, True)
    if len(found) > 1:
        raise NotFoundError(f"Several sessions have an id that starts with {prefix}.", "Give more of the id.")
    if not found:
        raise NotFoundError(
            f"This account has no session {str(wanted)!r}.", "`voice-agent session list` shows them."
        )
    return found[0]


async def conversation(scope: Scope, wanted: UUID | str, agent_id: UUID | None = None) -> Conversation:
    summary = await find(scope, wanted, agent_id)
    call = next(iter(await calls.recent(scope, session_id=summary.session_id)), None)
    return Conversation(
        call=call,
        consent=call.consent if call else None,
        **dict(summary),
        notices=await scope.all(Notice, "chats.notices", summary.session_id),
        turns=await scope.all(Turn, "journal.turns", summary.session_id),
        tool_events=await scope.all(ToolEvent, "journal.tool_events", summary.session_id),
        errors=await scope.all(Failure, "journal.errors", summary.session_id),
        usage=await scope.all(Usage, "journal.usages", summary.session_id),
        policy_snapshots=await scope.all(Snapshot, "journal.snapshots", summary.session_id),
    )


class CallWithSources(calls.Call, frozen=True):
    sources: list[CitedSource]
    """The places in documents that the agent's answers came from, in order. There are none without consent."""
    bookings: list[Booking]
    """Those that were made on this call, as they are now."""


async def with_sources(scope: Scope, call: calls.Call) -> CallWithSources:
    turns = await scope.all(Turn, "journal.turns", call.session_id)
    cited = dict.fromkeys(source for turn in turns for source in turn.sources)
    made = await bookings.of_call(scope, call.session_id)
    return CallWithSources(**dict(call), sources=list(cited), bookings=made)
