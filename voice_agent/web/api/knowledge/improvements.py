"""Reviewing what agents propose to learn."""

from uuid import UUID

from pydantic import BaseModel, Field

from knowledge.database import Scope
from knowledge.learning import preferences, proposals, review
from knowledge.learning.proposals import Proposal, Status
from knowledge.learning.review import Case
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Improvements")


class ImprovementQuery(Paging, frozen=True):
    agent_id: UUID | None = None
    status: Status | None = None


class ImprovementDecision(Input, frozen=True):
    digest: str = Field(max_length=64, description="Of the proposal as it was shown.")


class LearningChange(Input, frozen=True):
    automatic: bool


class LearningState(BaseModel, frozen=True):
    automatic: bool
    awaiting_review: int


@routes.get("/improvements")
async def list_improvements(ctx: RequestContext, query: ImprovementQuery) -> Page[Case]:
    """The account's improvements, newest first."""
    async with ctx.scope() as scope:
        found, _ = await proposals.page(
            scope,
            agent_id=query.agent_id,
            status=query.status,
            before=query.after(UUID),
            limit=query.limit + 1,
        )
        return query.page([await review.case(scope, one) for one in found], lambda one: one.proposal.id)


@routes.get("/improvements/{improvement_id}")
async def get_improvement(ctx: RequestContext, improvement_id: UUID) -> Case:
    """An improvement: its reasons, assessment and citations, and what it changes."""
    async with ctx.scope() as scope:
        return await review.case(scope, await proposals.find(scope, improvement_id))


@routes.post("/improvements/{improvement_id}/approve")
async def approve_improvement(
    ctx: RequestContext, improvement_id: UUID, body: ImprovementDecision
) -> Proposal:
    """Make the change. One that applied itself becomes the owner's, and is then neither pruned nor erased."""
    async with ctx.scope() as scope:
        return await review.approve(scope, improvement_id, body.digest)


@routes.post("/improvements/{improvement_id}/reject")
async def reject_improvement(
    ctx: RequestContext, improvement_id: UUID, body: ImprovementDecision
) -> Proposal:
    """Turn it down for good, or dismiss a diagnostic."""
    async with ctx.scope() as scope:
        return await review.reject(scope, improvement_id, body.digest)


@routes.post("/improvements/{improvement_id}/undo")
async def undo_improvement(ctx: RequestContext, improvement_id: UUID, body: ImprovementDecision) -> Proposal:
    """Take the change back, unless that would overwrite a later one of the owner's."""
    async with ctx.scope() as scope:
        return await review.undo(scope, improvement_id, body.digest)


@routes.get("/learning")
async def get_learning(ctx: RequestContext) -> LearningState:
    """Whether improvements may apply themselves, and how many await review."""
    async with ctx.scope() as scope:
        return await _state(scope)


@routes.put("/learning")
async def set_learning(ctx: RequestContext, body: LearningChange) -> LearningState:
    """Let well-supported, low-risk new memories and skills apply themselves, for the whole account."""
    async with ctx.scope() as scope:
        await preferences.set_automatic(scope, body.automatic)
        return await _state(scope)


async def _state(scope: Scope) -> LearningState:
    return LearningState(
        automatic=await preferences.is_automatic(scope), awaiting_review=await proposals.count_awaiting(scope)
    )
