"""Phone calls: each is a session, with its party, its consent and its outcome."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal
from uuid import UUID, uuid4

from pydantic import BaseModel, Field, computed_field

from knowledge import notices, sessions
from knowledge.bookings import BookingChange
from knowledge.database import Scope
from knowledge.giving_way import giving_way
from knowledge.lines import Line
from knowledge.sessions import EndReason, Session
from knowledge.staging import Staging
from knowledge.transfers import Outcome, Transfer, Way
from policy import call_rules, consent
from policy.call_rules import Limits, Load, ResultField
from policy.costs import Cost
from policy.delegation import Ancestor
from policy.errors import NotFoundError
from policy.intake import IntakeAnswer, in_a_line

_WARN_AT = 0.8
# Among a call's results, how far its wording got. No declared field can have this name.
WORDING = "_wording"
SAID, ACKNOWLEDGED = "said", "acknowledged"
TRANSFER_TOOL = "transfer_call"
_STATUS = {
    EndReason.BUSY: "busy",
    EndReason.DECLINED: "declined",
    EndReason.NO_ANSWER: "no_answer",
    EndReason.CANCELLED: "cancelled",
    EndReason.VOICEMAIL: "voicemail",
    EndReason.MAILBOX_FULL: "voicemail",
    EndReason.REFUSED: "refused",
    EndReason.BLOCKED: "refused",
    **dict.fromkeys(sessions.SCREENED_OUT, "refused"),
    **dict.fromkeys(
        (
            EndReason.UNKNOWN_NUMBER,
            EndReason.TRUNK_FAILURE,
            EndReason.NO_WORKER,
            EndReason.ERROR,
            EndReason.LOST,
        ),
        "failed",
    ),
}


class Direction(StrEnum):
    INBOUND = "inbound"
    OUTBOUND = "outbound"


# Earlier releases kept a call out whose number was mistyped.
NO_NUMBER = {Direction.INBOUND: "a withheld number", Direction.OUTBOUND: "an invalid number"}


class Brief(BaseModel, frozen=True):
    """All of the owner's that an outbound call is told."""

    objective: str
    facts: tuple[str, ...] = ()
    fields: tuple[ResultField, ...] = ()
    # What code says, word for word, before the model has a turn.
    wording: str | None = None
    # The run whose output code reads to the owner. That is kept with the run alone, and no model has a turn.
    report_of: UUID | None = Field(None, exclude_if=lambda run_id: run_id is None)


class Planned(BaseModel, frozen=True):
    """Whom a scheduled call rings."""

    number: str
    contact: str | None = None
    # None for the agent's first line at that time.
    line: str | None = None
    # The agent that scheduled it and those above it, each of which must still have the grant. Empty if the owner did.
    grantees: tuple[Ancestor, ...] = ()
    # For the `{{NAME}}`s of its words. Left out when empty, so that it compares equal to what is stored without.
    variables: dict[str, str] = Field({}, exclude_if=lambda given: not given)
    # The schedule's text is a task, and the call tells the owner its result.
    task: bool = Field(False, exclude_if=lambda task: not task)

    @property
    def party(self) -> str:
        return self.contact or self.number


class Consent(BaseModel, frozen=True):
    """The record of a call's consent."""

    mode: consent.Mode
    status: consent.Status
    answer: Literal["granted", "declined"] | None = None
    """What they answered, which a withdrawal or an erasure leaves as it is. Null if they never did."""
    wording: str | None
    """What the agent asked or announced."""
    method: consent.Method | None
    at: datetime | None
    party: str | None
    """The number that it was given from; null if that was withheld."""
    withdrawal_method: str | None
    withdrawn_at: datetime | None


class Message(BaseModel, frozen=True):
    """A message that a caller left, as `message list` prints it."""

    session_id: UUID
    item_id: UUID | None = None
    """Its item in the inbox, which the messages of one call share. A test's message has none."""
    at: datetime
    number: str | None
    contact: str | None
    text: str
    confirmed: bool
    """Whether the caller heard it read back and said yes."""
    read_at: datetime | None
    intake: list[IntakeAnswer] = []
    """The answers to the line's fields that the caller confirmed on this call."""
    unconfirmed_intake: list[IntakeAnswer] = []
    """Those that they did not confirm. They are kept only with consent."""

    @property
    def with_intake(self) -> str:
        parts = [self.text, *([f"({in_a_line(self.intake)})"] if self.intake else [])]
        parts += [f"(not confirmed: {in_a_line(self.unconfirmed_intake)})"] if self.unconfirmed_intake else []
        return " ".join(parts)

    @property
    def marked(self) -> str:
        return self.with_intake if self.confirmed else f"(not confirmed) {self.with_intake}"


class Call(BaseModel, frozen=True):
    """A phone call, as `call show` prints it and as a line's webhook gets it."""

    session_id: UUID
    agent_id: UUID
    line_id: UUID
    line_number: str
    direction: Direction
    number: str | None
    """The other party's number, unless it was withheld."""
    contact: str | None
    contact_id: UUID | None = Field(exclude=True)
    contacts_with_number: list[UUID] = Field([], exclude=True)
    verified: bool
    """Whether a contact's PIN was accepted."""
    by_owner: bool
    """Whether the owner's PIN was accepted."""
    started_at: datetime
    dialled_at: datetime | None
    answered_at: datetime | None
    ended_at: datetime | None
    end_reason: EndReason | None
    problem: str | None
    consent: Consent
    brief: Brief | None
    """The objective, facts and fields of a call out."""
    summary: str | None
    """Only with consent."""
    messages: list[str]
    """The messages that the caller confirmed."""
    unconfirmed_messages: list[str]
    """Those that the caller did not confirm. They are kept only with consent."""
    intake: list[IntakeAnswer] = []
    """The answers to the line's fields that the caller confirmed."""
    unconfirmed_intake: list[IntakeAnswer] = []
    """Those that they did not confirm. They are kept only with consent."""
    booking_changes: list[BookingChange] = []
    """What the caller booked, moved or cancelled, in order. They confirmed each, so it needs no consent."""
    transfers: list[Transfer]
    """Who was rung for a warm transfer or listened in, and what came of it."""
    tools: list[str]
    cost: Cost | None = None
    """In US dollars. Null until it has been priced, a few seconds after its first use."""
    # Those that were asked for and never succeeded, unless the caller last declined them.
    failed_tools: list[str] = Field(exclude=True)
    room: str | None = Field(exclude=True)
    message_begun: bool = Field(exclude=True)
    reported: dict[str, Any] = Field(exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> str:
        """It follows from `end_reason`: ringing, in_progress, completed, busy, declined, no_answer,
        cancelled, voicemail, refused or failed. A call is unresolved, and not completed, if its transfer went
        unanswered or its message was not confirmed, unless a confirmed message was left.
        """
        if self.end_reason is None:
            return "in_progress" if self.answered_at else "ringing"
        if self.end_reason in _STATUS or not self.answered_at:
            return _STATUS.get(self.end_reason, "no_answer")
        unserved = self.message_begun or self.not_put_through
        settled = self.messages or self.end_reason is EndReason.TRANSFERRED
        return "unresolved" if unserved and not settled else "completed"

    @property
    def is_reported(self) -> bool:
        """Whether a summary and notices follow it."""
        return not self.by_owner and self.end_reason not in sessions.SCREENED_OUT

    @property
    def not_put_through(self) -> bool:
        rung = {one.outcome for one in self.transfers if one.way is not Way.LISTENER}
        asked = TRANSFER_TOOL in self.failed_tools or bool(rung - {Outcome.CALLER_STOPPED})
        served = self.end_reason is EndReason.TRANSFERRED or rung & {Outcome.ACCEPTED, Outcome.REPLIED}
        return asked and not served

    @computed_field  # type: ignore[prop-decorator]
    @property
    def seconds(self) -> int:
        return (
            max(0, round((self.ended_at - self.answered_at).total_seconds()))
            if self.ended_at and self.answered_at
            else 0
        )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def result(self) -> dict[str, Any]:
        """The value of each field that a call out was to find out."""
        refused = self.consent.status in (
            consent.Status.OFF,
            consent.Status.DECLINED,
            consent.Status.WITHDRAWN,
        )
        dropped = refused and self.status in ("completed", "in_progress")
        return call_rules.result(self.brief.fields if self.brief else (), self.reported, text_dropped=dropped)

    @property
    def party(self) -> str:
        return self.contact or self.number or NO_NUMBER[self.direction]

    @property
    def wording_heard(self) -> bool:
        """A machine that was not recognised neither replies nor hangs up."""
        reached = self.reported.get(WORDING)
        return reached == ACKNOWLEDGED or (reached == SAID and self.end_reason is EndReason.HUNG_UP)

    def for_programs(self) -> "Call":
        """As the webhook and roles get it. They serve callers, and get no word of the owner's own call."""
        wordless: dict[str, Any] = {"summary": None, "messages": [], "unconfirmed_messages": []}
        wordless |= {"intake": [], "unconfirmed_intake": [], "booking_changes": []}
        return self.model_copy(update=wordless) if self.by_owner else self

    def outcome(self) -> str:
        """In a sentence with no speech in it."""
        values = [f"{field.name}: {self._told(field)}" for field in (self.brief.fields if self.brief else ())]
        ending = f"The call to {self.party} is over: {self.status.replace('_', ' ')}."
        return f"{ending} {'; '.join(values)}." if values else ending

    def _told(self, field: ResultField) -> str:
        value = self.result[field.name]
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "see the call's record" if not field.closed and field.name in self.reported else str(value)


async def load_on(scope: Scope, line: Line, number: str | None, limits: Limits) -> Load:
    """It holds the account's lock until the transaction ends, so that a call which it admits is counted."""
    await scope.run("calls.lock")
    [found] = await scope.records("calls.load", line.id, number)
    load = Load(found["calls"], found["minutes"], found["dials"], found["dials_to_number"])
    for used, limit, what in (
        (load.minutes, limits.minutes_a_day, "call minutes"),
        (load.dials + 1, limits.dials_a_day, "dials"),
    ):
        if used >= _WARN_AT * limit and (what != "dials" or load.dials):
            await notices.post(
                scope,
                "call_limit",
                f"{what} {found['day']}",
                f"Most of the {limit:g} {what} for {found['day']} are used.",
            )
    return load


async def begin(
    scope: Scope,
    line: Line,
    direction: Direction,
    number: str | None,
    *,
    room: str | None = None,
    participant: str | None = None,
    mode: consent.Mode | None = None,
    brief: Brief | None = None,
    request_key: str | None = None,
    ticket_seconds: float = 0,
    staging: Staging | None = None,
) -> sessions.Invited:
    """An inbound call's session is live at once. An outbound one's, or a test's, waits for the job with its ticket."""
    session_id, (ticket, ticket_hash) = uuid4(), sessions.new_ticket(line.account_id)
    session = await scope.one(
        Session,
        "calls.begin_session",
        session_id,
        line.agent_id,
        room or f"call-{session_id.hex}",
        participant or f"callee-{session_id.hex[:16]}",
        ticket_hash if direction is Direction.OUTBOUND or staging else None,
        ticket_seconds,
        staging,
    )
    mode = mode or line.options.consent
    status = consent.Status.OFF if mode is consent.Mode.OFF else consent.Status.PENDING
    details = (line.options.retention_days, brief, request_key, mode, status)
    await scope.run("calls.begin", session_id, line.id, line.number, direction, number, *details)
    if staging:
        await scope.run("staging.skip_aftermath", session_id)
    return sessions.Invited(session, ticket)


async def close_unconnected(scope: Scope, session_id: UUID, reason: EndReason, problem: str | None) -> None:
    """For a call that no job has: it was refused or cancelled, or could not be handed to one."""
    # Two statements, since ending a cancelled call's session changes its row in `calls`.
    if await scope.value("calls.close_unconnected", session_id, reason):
        await scope.run("calls.set_not_dialled", session_id, problem)


async def set_cancelled(scope: Scope, session_id: UUID, cancelled: bool) -> None:
    """A call out then ends as cancelled unless it is answered, whatever its worker makes of it."""
    await scope.run("calls.set_cancelled", session_id, cancelled)


async def recent(
    scope: Scope,
    *,
    session_id: UUID | None = None,
    number: str | None = None,
    agent_id: UUID | None = None,
    limit: int = 50,
) -> list[Call]:
    """A test's call is found only by its id."""
    return await scope.all(Call, "calls.list", session_id and [session_id], number, agent_id, limit)


async def among(scope: Scope, session_ids: Sequence[UUID]) -> list[Call]:
    return await scope.all(Call, "calls.list", session_ids, None, None, len(session_ids))


async def get(scope: Scope, session_id: UUID) -> Call:
    if found := await recent(scope, session_id=session_id):
        return found[0]
    raise NotFoundError(f"Session {session_id} is not a call.", "`voice-agent call list` shows the calls.")


async def with_key(scope: Scope, key: str) -> UUID | None:
    session_id: UUID | None = await scope.value("calls.same_request", key, None, None)
    return session_id


async def erase(scope: Scope, *, session_id: UUID | None = None, number: str | None = None) -> int:
    """The speech, messages, intake, bookings and results of a call, or of all with a number. Their outcomes stay.

    Whoever agreed on one of them to be remembered is forgotten, and so is what conversations have read of them.
    """

    async def attempt() -> int:
        erased = await scope.records("calls.erase", session_id, number)
        await scope.run("bookings.erase", session_id, number)
        if number:
            await scope.run("erasures.note_number", number)
        return len(erased)

    return await giving_way(scope, attempt)


async def messages(scope: Scope, *, agent_id: UUID | None = None, unread_only: bool = True) -> list[Message]:
    return await scope.all(Message, "calls.messages", agent_id, unread_only)


async def mark_read(scope: Scope, read: Sequence[Message], author: str | None = None) -> None:
    """A call's item in the inbox becomes seen with the last of its messages."""
    await scope.run("calls.mark_read", [one.session_id for one in read], [one.at for one in read], author)


async def lock(scope: Scope) -> None:
    """Nobody else begins a call in this account until the transaction ends."""
    await scope.run("calls.lock")


async def same_request(scope: Scope, key: str | None, number: str, brief: Brief) -> UUID | None:
    """The call with this key; without a key, one with this brief to this number that is not over."""
    found: UUID | None = await scope.value("calls.same_request", key, number, brief)
    return found


async def session_in_room(scope: Scope, room: str) -> UUID | None:
    found: UUID | None = await scope.value("calls.in_room", room)
    return found


async def set_summary(scope: Scope, session_id: UUID, summary: str) -> None:
    """It is stored only while consent stands."""
    await scope.run("calls.set_summary", session_id, summary)
