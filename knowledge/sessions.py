"""A session's row, from its ticket to its end. The row, and nothing in the room, says who is talking."""

import hashlib
import secrets
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID, uuid4

from pydantic import BaseModel

from knowledge import audit
from knowledge.database import Database, Scope
from knowledge.staging import Staging
from policy.channels import Channel
from policy.errors import RefusedError
from policy.resolution import Policy

_NEW_TOKEN = "Get a new token with `voice-agent room-token`."


class EndReason(StrEnum):
    """Why a session or a call ended."""

    HUNG_UP = "hung_up"
    """The owner or the other party hung up."""
    OWNER_LEFT = "owner_left"
    """The owner left the room and did not come back."""
    AGENT_ENDED = "agent_ended"
    """The agent hung up."""
    IDLE = "idle"
    """The owner was silent for too long. A chat also ends this way."""
    SHUTDOWN = "shutdown"
    """Its worker was stopped."""
    REFUSED = "refused"
    """A rule or a limit did not allow it."""
    ERROR = "error"
    """A failure ended it."""
    LOST = "lost"
    """Its process died."""
    IMPORTED = "imported"
    """It came from `history import`."""
    DONE = "done"
    """Its run finished."""
    CANCELLED = "cancelled"
    """Its run was cancelled, or a call out was given up before it was answered."""
    BUSY = "busy"
    """The number was busy."""
    DECLINED = "declined"
    """The other party declined the call."""
    NO_ANSWER = "no_answer"
    """Nobody answered."""
    UNKNOWN_NUMBER = "unknown_number"
    """The carrier does not know the number."""
    TRUNK_FAILURE = "trunk_failure"
    """The carrier could not be reached, or refused the call."""
    NO_WORKER = "no_worker"
    """No worker took the call: none ran, or all were full or draining."""
    BLOCKED = "blocked"
    """The contact is blocked, or the line refuses the number."""
    WITHHELD_NUMBER = "withheld_number"
    """The line takes no calls from withheld numbers, and said so."""
    SILENT_CALL = "silent_call"
    """The caller made no sound and pressed no key, though asked to."""
    SALES_CALL = "sales_call"
    """A recorded sales pitch played, and did not react when asked to."""
    PIN_REVOKED = "pin_revoked"
    """The owner's PIN or number was changed or removed during their call."""
    VOICEMAIL = "voicemail"
    """Voicemail answered."""
    MAILBOX_FULL = "mailbox_full"
    """Voicemail answered, and could take no message."""
    TRANSFERRED = "transferred"
    """The caller was transferred."""
    SILENCE = "silence"
    """The other party was silent for too long."""
    HOLD_LIMIT = "hold_limit"
    """The agent was on hold for too long."""
    TIME_LIMIT = "time_limit"
    """The call reached its greatest length."""


# These get no notice and no summary.
SCREENED_OUT = frozenset({EndReason.WITHHELD_NUMBER, EndReason.SILENT_CALL, EndReason.SALES_CALL})


class Session(BaseModel, frozen=True):
    id: UUID
    account_id: UUID
    agent_id: UUID
    channel: Channel
    room: str
    participant: str
    # Of a test alone.
    staging: Staging | None = None

    @property
    def is_test(self) -> bool:
        return self.staging is not None


class Invited(NamedTuple):
    session: Session
    ticket: str


def new_ticket(account_id: UUID) -> tuple[str, bytes]:
    """A ticket, and the hash by which its session's row knows it."""
    secret = secrets.token_urlsafe(32)
    return f"{account_id}.{secret}", hashed(secret)


async def invite(
    scope: Scope, agent_id: UUID, ticket_seconds: float, staging: Staging | None = None
) -> Invited:
    """A pending session with a room of its own. Only the ticket's hash is stored."""
    session_id, secret = uuid4(), secrets.token_urlsafe(32)
    session = await scope.one(
        Session,
        "sessions.invite",
        session_id,
        agent_id,
        Channel.OWNER_VOICE,
        f"owner-{session_id.hex}",
        f"owner-{secrets.token_hex(8)}",
        hashed(secret),
        ticket_seconds,
        staging,
    )
    return Invited(session, f"{session.account_id}.{secret}")


async def claim(database: Database, ticket: str, room: str) -> Session:
    """Use the ticket up and start its session. Any doubt is a RefusedError."""
    account_id, ticket_hash = _read(ticket)
    async with database.account(account_id) as scope:
        if session := await scope.first(Session, "sessions.claim", ticket_hash, room):
            await _audit_join(scope, "allowed", "the ticket is valid", session.id, session.agent_id)
            return session
        reason = "the ticket is unknown"
        for known in await scope.records("sessions.why_refused", ticket_hash, room):
            reason = known["reason"]
            await _audit_join(scope, "refused", reason, known["session_id"], known["agent_id"])
    raise RefusedError(f"There is no session, because {reason}.", _NEW_TOKEN)


async def invited_by(database: Database, ticket: str, room: str) -> Session | None:
    """The session that `claim` would start. The ticket is not used up."""
    account_id, ticket_hash = _read(ticket)
    async with database.account(account_id) as scope:
        return await scope.first(Session, "sessions.invited_by", ticket_hash, room)


async def turn_owner_away(database: Database, ticket: str, room: str, problem: str) -> bool:
    """Use an owner's ticket up, for a session that ends before it begins. False for any other ticket."""
    account_id, ticket_hash = _read(ticket)
    async with database.account(account_id) as scope:
        return bool(await scope.value("sessions.turn_owner_away", ticket_hash, room, problem))


async def store_snapshot(scope: Scope, session: Session, policy: Policy, prompt: str) -> None:
    await scope.run("sessions.store_snapshot", session.id, policy.channel, policy, prompt)
    await scope.run("sessions.set_channel", session.id, policy.channel)


async def is_live_in(scope: Scope, room: str) -> bool:
    """For the operator, as are the next four."""
    return bool(await scope.value("sessions.is_live_in", room))


async def any_live(scope: Scope, lost_seconds: float) -> bool:
    """Whether a session of any account has sent a heartbeat within that time."""
    return bool(await scope.value("erasures.live_sessions", lost_seconds, None))


async def try_lock_waiting_rooms(scope: Scope) -> bool:
    """False if another transaction holds the lock."""
    return bool(await scope.value("sessions.lock_waiting"))


async def pending_rooms(scope: Scope) -> set[str]:
    """The rooms of sessions that no worker has claimed yet."""
    return {record["room"] for record in await scope.records("sessions.pending_rooms")}


async def rooms_without_session(scope: Scope, rooms: Sequence[str]) -> set[str]:
    return {record["room"] for record in await scope.records("sessions.rooms_without", rooms)}


async def _audit_join(
    scope: Scope, decision: str, reason: str, session_id: UUID | None, agent_id: UUID | None
) -> None:
    entry = audit.Decision(
        kind=audit.Kind.JOIN, agent_id=agent_id, session_id=session_id, decision=decision, reason=reason
    )
    await audit.append(scope, entry)


def _read(ticket: str) -> tuple[UUID, bytes]:
    """Its account, and the hash of its secret."""
    account, _, secret = ticket.partition(".")
    try:
        return UUID(account), hashed(secret)
    except ValueError:
        raise RefusedError("The token carries no ticket that can be read.", _NEW_TOKEN) from None


def hashed(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
