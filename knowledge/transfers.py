"""Whoever is added to a call: a person who is rung for a warm transfer, or an owner who listens in."""

import secrets
from collections.abc import Sequence
from datetime import date, datetime
from enum import StrEnum
from uuid import UUID, uuid4

from pydantic import BaseModel

from knowledge.database import Scope

# In a transfer list, in place of a number.
CONSOLE = "console"


class Way(StrEnum):
    """How someone was added to a call."""

    PHONE = "phone"
    """Their telephone was rung."""
    SIMULATED = "simulated"
    """`call simulate` or a call test played them, and no telephone rang."""
    CONSOLE = "console"
    """The console rang."""
    LISTENER = "listener"
    """The owner listened in from the console."""


class Outcome(StrEnum):
    """What came of adding someone to a call."""

    ACCEPTED = "accepted"
    """They took the call."""
    DECLINED = "declined"
    """They declined, or hung up."""
    REPLIED = "replied"
    """They gave an answer to pass on."""
    BUSY = "busy"
    """Their number was busy."""
    NO_ANSWER = "no_answer"
    """Nobody picked up, or whoever did gave no clear answer."""
    VOICEMAIL = "voicemail"
    """Voicemail or a call screener picked up."""
    CONSOLE_CLOSED = "console_closed"
    """No console was open."""
    CALLER_LEFT = "caller_left"
    """The call ended first."""
    CALLER_STOPPED = "caller_stopped"
    """The caller pressed a key to stop waiting."""
    REFUSED = "refused"
    """A rule or a limit did not allow it."""
    FAILED = "failed"
    """It could not be done."""
    LISTENED = "listened"
    """The owner listened."""
    CUT_OFF = "cut_off"
    """The owner listened until the call's consent was gone."""
    TOOK_OVER = "took_over"
    """The owner listened, and then took the call over."""


class Transfer(BaseModel, frozen=True):
    """Someone who was rung for a call, or who listened to it."""

    id: UUID
    way: Way
    list_name: str | None
    target: str
    """A number, a `sip:` address or `console`."""
    contact: str | None
    started_at: datetime
    connected_at: datetime | None
    """When they began to talk with the caller."""
    ended_at: datetime | None
    outcome: Outcome | None
    """Null while it rings."""
    problem: str | None


class Added(BaseModel, frozen=True):
    """The row that says whom a second room of a call admits."""

    id: UUID
    session_id: UUID
    way: Way
    target: str
    room: str
    participants: list[str]
    seen: bool


class Dials(BaseModel, frozen=True):
    day: date
    dials: int
    for_caller: int


def new_identity() -> str:
    return f"person-{secrets.token_hex(8)}"


async def add(
    scope: Scope,
    session_id: UUID,
    way: Way,
    target: str,
    list_name: str | None = None,
    refusal: str | None = None,
) -> Added:
    """The console's room admits nobody until a tab asks. With a `refusal`, it is over at once."""
    added_id = uuid4()
    participants = [] if way is Way.CONSOLE else [new_identity()]
    room = f"transfer-{added_id.hex}"
    return await scope.one(
        Added, "transfers.add", added_id, session_id, way, list_name, target, room, participants, refusal
    )


async def get(scope: Scope, added_id: UUID) -> Added | None:
    return await scope.first(Added, "transfers.get", added_id)


async def waiting(scope: Scope, way: Way, session_id: UUID | None = None) -> Sequence[Added]:
    """Those of live calls that have no outcome yet."""
    return await scope.all(Added, "transfers.open", session_id, way)


async def mark_seen(scope: Scope, added_id: UUID) -> None:
    await scope.run("transfers.mark_seen", added_id)


async def admit(scope: Scope, added_id: UUID, identity: str) -> Added | None:
    """Names a tab of the console in the row. None unless it rings there."""
    return await scope.first(Added, "transfers.admit", added_id, identity)


async def listeners(scope: Scope, session_id: UUID) -> int:
    return int(await scope.value("transfers.listeners", session_id))


async def dials_today(scope: Scope, caller: str | None) -> Dials:
    return await scope.one(Dials, "transfers.dials_today", caller)
