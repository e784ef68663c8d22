"""Calls that wait for the owner. One is for exactly its arguments, is used once, and expires."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import BaseModel

from knowledge import audit
from knowledge.database import Scope
from policy.channels import Channel
from policy.errors import NotFoundError, RefusedError


class Status(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    DECLINED = "declined"
    USED = "used"
    EXPIRED = "expired"
    # Its session ended, or its tool was revoked, while it waited.
    CANCELLED = "cancelled"


class Way(StrEnum):
    SPOKEN = "spoken"
    TYPED = "typed"
    COMMAND = "command"
    CONSOLE = "console"


class Approval(BaseModel, frozen=True):
    id: UUID
    session_id: UUID
    agent_id: UUID
    channel: Channel
    tool: str
    arguments: str
    status: Status
    decided_by: Way | None
    created_at: datetime
    expires_at: datetime


async def request(scope: Scope, session_id: UUID, tool: str, arguments: str, seconds: float) -> UUID:
    approval_id: UUID = await scope.value("approvals.request", session_id, tool, arguments, seconds)
    return approval_id


async def recent(scope: Scope, *, pending_only: bool = True, limit: int = 50) -> list[Approval]:
    return await scope.all(Approval, "approvals.list", None, "", pending_only, limit)


async def get(scope: Scope, approval_id: UUID) -> Approval:
    return await scope.one(Approval, "approvals.list", approval_id, "", False, 1)


async def find(scope: Scope, id_or_prefix: str) -> Approval:
    prefix = id_or_prefix.strip().lower()
    found = await scope.all(Approval, "approvals.list", None, prefix, False, 2) if prefix else []
    if len(found) != 1:
        how_many = "Several approvals have" if found else "No approval has"
        raise NotFoundError(
            f"{how_many} an id that starts with {id_or_prefix!r}.",
            "`voice-agent approval list` shows the ids.",
        )
    return found[0]


async def decide(scope: Scope, approval_id: UUID, approved: bool, way: Way) -> Approval:
    """The first decision stands."""
    status = Status.APPROVED if approved else Status.DECLINED
    decided = await scope.value("approvals.decide", approval_id, status, way)
    approval = await get(scope, approval_id)
    if not decided:
        raise RefusedError(
            f"That call is no longer waiting: it is {approval.status}.", "Ask the agent again."
        )
    entry = audit.Decision(
        kind=audit.Kind.APPROVAL,
        agent_id=approval.agent_id,
        session_id=approval.session_id,
        channel=approval.channel,
        tool=approval.tool,
        decision=status,
        reason=f"by the owner ({way})",
    )
    await audit.append(scope, entry)
    return approval


async def use(scope: Scope, approval_id: UUID, arguments: str) -> bool:
    """Whether this call may run: true once, and only for the arguments that were approved."""
    return bool(await scope.value("approvals.use", approval_id, arguments))


async def cancel(scope: Scope, approval_id: UUID) -> None:
    await scope.run("approvals.cancel", approval_id)


async def oldest_pending(scope: Scope, session_id: UUID) -> UUID | None:
    """Of this session and its parts."""
    found: UUID | None = await scope.value("staging.held", session_id)
    return found
