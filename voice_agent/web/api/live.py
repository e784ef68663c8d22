"""What every part of the console follows: changes as they happen, notices, approvals, and a session."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator
from uuid import UUID

from pydantic import BaseModel

from knowledge import approvals, changes, notices
from knowledge.approvals import Approval
from knowledge.changes import Topic
from knowledge.journal import transcripts
from knowledge.notices import Notice
from voice_agent.web.paging import Page, Paging
from voice_agent.web.problems import ErrorCode, Rejection
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Live")

MOST_STREAMS = 16
_LOOK_SECONDS = 0.4
_MOST_KEPT = 1000
_streams: Counter[UUID] = Counter()


class Change(BaseModel, frozen=True):
    topics: list[Topic]


class NoticeQuery(Paging, frozen=True):
    include_read: bool = False


class ApprovalQuery(Paging, frozen=True):
    pending_only: bool = True


class ApprovalDecision(Input, frozen=True):
    approved: bool


@routes.get("/events", staff=True)
async def follow_changes(ctx: RequestContext) -> AsyncGenerator[Change]:
    """Server-sent events that name what to read again. The first names every topic. Staff get only the inbox's."""
    member_id = ctx.actor.member_id
    if _streams[member_id] >= MOST_STREAMS:
        raise Rejection(ErrorCode.TOO_MANY, f"You have {MOST_STREAMS} streams open.", "Close one.")
    _streams[member_id] += 1
    try:
        before: dict[Topic, str] = {}
        while not before or ctx.request.transport:
            async with ctx.scope() as scope:
                now = await changes.marks(scope, for_staff=ctx.actor.is_staff)
            if changed := [topic for topic in now if now[topic] != before.get(topic)]:
                yield Change(topics=changed)
            before = now
            await asyncio.sleep(_LOOK_SECONDS)
    finally:
        _streams[member_id] -= 1


@routes.get("/notices")
async def list_notices(ctx: RequestContext, query: NoticeQuery) -> Page[Notice]:
    """The latest 1,000, newest first."""
    async with ctx.scope() as scope:
        found = await notices.recent(scope, include_read=query.include_read, limit=_MOST_KEPT)
    return query.among(found, lambda one: f"{one.created_at} {one.id}", reverse=True)


@routes.post("/notices/read")
async def read_notices(ctx: RequestContext) -> None:
    """Mark every notice as read."""
    async with ctx.scope() as scope:
        await notices.mark_read(scope)


@routes.get("/approvals")
async def list_approvals(ctx: RequestContext, query: ApprovalQuery) -> Page[Approval]:
    """Tool calls that wait or waited for the owner, newest first."""
    async with ctx.scope() as scope:
        found = await approvals.recent(scope, pending_only=query.pending_only, limit=_MOST_KEPT)
    return query.among(found, lambda one: f"{one.created_at} {one.id}", reverse=True)


@routes.post("/approvals/{approval_id}")
async def decide_approval(ctx: RequestContext, approval_id: UUID, body: ApprovalDecision) -> Approval:
    """Approve or decline exactly this call."""
    async with ctx.scope() as scope:
        await approvals.find(scope, str(approval_id))
        return await approvals.decide(scope, approval_id, body.approved, approvals.Way.CONSOLE)


@routes.get("/sessions/{session_id}")
async def get_session(ctx: RequestContext, session_id: UUID) -> transcripts.Conversation:
    """A conversation as it is stored, also while it goes on."""
    async with ctx.scope() as scope:
        return await transcripts.conversation(scope, session_id)
