"""What the owner does with a proposal."""

from uuid import UUID

from pydantic import BaseModel, Field

from knowledge.database import Scope
from knowledge.learning import proposals, targets
from knowledge.learning.proposals import Proposal, Status
from knowledge.learning.submission import held
from knowledge.learning.targets import ConflictError
from policy.channels import Audience
from policy.errors import RefusedError


class Case(BaseModel, frozen=True):
    """A proposal, with what a reviewer has to know of the present."""

    proposal: Proposal
    stale: bool = Field(description="What it revises has changed since, so it can only be rejected.")
    target_audience: Audience | None = Field(description="Who is told what a pending revision would change.")


async def case(scope: Scope, proposal: Proposal) -> Case:
    if proposal.status is not Status.PENDING:
        return Case(proposal=proposal, stale=False, target_audience=None)
    target = await targets.with_id(scope, proposal.about, proposal.target_id)
    stale = await targets.is_stale(scope, proposal)
    return Case(proposal=proposal, stale=stale, target_audience=target.audience if target else None)


async def approve(scope: Scope, which: UUID | str, digest: str | None = None) -> Proposal:
    """One that applied itself becomes the owner's, and so is neither pruned nor erased."""
    proposal = await _reviewed(scope, which, digest, Status.APPROVED, Status.PENDING, Status.APPLIED)
    if proposal.status is Status.PENDING:
        await targets.apply(scope, proposal, by_owner=True)
    elif proposal.status is Status.APPLIED:
        await targets.confirm(scope, proposal)
    return await _decided(scope, proposal, Status.APPROVED)


async def reject(scope: Scope, which: UUID | str, digest: str | None = None) -> Proposal:
    proposal = await _reviewed(scope, which, digest, Status.REJECTED, Status.PENDING, Status.RECORDED)
    return await _decided(scope, proposal, Status.REJECTED)


async def undo(scope: Scope, which: UUID | str, digest: str | None = None) -> Proposal:
    proposal = await _reviewed(scope, which, digest, Status.UNDONE, Status.APPLIED, Status.APPROVED)
    if proposal.status is not Status.UNDONE:
        await targets.take_back(scope, proposal)
    return await _decided(scope, proposal, Status.UNDONE)


async def _reviewed(scope: Scope, which: UUID | str, digest: str | None, to: Status, *of: Status) -> Proposal:
    """Asking for what already holds changes nothing."""
    proposal = await held(scope, which)
    if proposal.status not in (to, *of):
        raise RefusedError(
            f"This {proposal.kind} is {proposal.status}, and cannot be {to}.",
            f"See `voice-agent improvement show {proposal.short}`.",
        )
    if digest is not None and digest.strip().lower() != proposal.digest:
        raise ConflictError("That digest is not of this improvement's content.", "Look at it again.")
    return proposal


async def _decided(scope: Scope, proposal: Proposal, status: Status) -> Proposal:
    await scope.run("proposals.decide", proposal.id, status)
    return await proposals.find(scope, proposal.id)
