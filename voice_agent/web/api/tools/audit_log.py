"""The log of who changed what, and of grants, joins and gate decisions."""

import asyncio
from datetime import datetime
from uuid import UUID

from pydantic import AwareDatetime, Field

from knowledge import audit
from knowledge.files import audit_files
from policy.channels import Channel
from policy.errors import RefusedError
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Download, Input, RequestContext, Routes

routes = Routes("Audit log")

MOST_EXPORTED = 50_000
_BATCH = 2000


class AuditFilter(Input, frozen=True):
    agent_id: UUID | None = None
    session_id: UUID | None = None
    kind: audit.Kind | None = None
    channel: Channel | None = None
    tool: str | None = Field(
        None, max_length=300, description="As a chat or a grant names it, or `SERVER/*`."
    )
    decision: str | None = Field(None, max_length=100, description="Such as allowed, refused or held.")
    who: str | None = Field(None, max_length=200, description="A member's name or id.")
    since: AwareDatetime | None = None


class AuditQuery(AuditFilter, Paging, frozen=True):
    pass


@routes.get("/audit-entries")
async def list_audit_entries(ctx: RequestContext, query: AuditQuery) -> Page[audit.Decision]:
    """The account's decisions, newest first."""
    found = await _matching(ctx, query, query.after(tuple[AwareDatetime, UUID]), query.limit + 1)
    return query.page(found, lambda one: (one.at, one.id))


@routes.get("/audit-entries/export")
async def export_audit_entries(ctx: RequestContext, query: AuditFilter) -> Download:
    """The decisions that match, as CSV: up to 50,000."""
    found = batch = await _matching(ctx, query, None, _BATCH)
    while len(batch) == _BATCH and len(found) <= MOST_EXPORTED:
        batch = await _matching(ctx, query, (batch[-1].at, batch[-1].id), _BATCH)
        found = found + batch
    if len(found) > MOST_EXPORTED:
        raise RefusedError(f"More than {MOST_EXPORTED:,} entries match.", "Narrow the filters.")
    content = await asyncio.to_thread(audit_files.as_csv, found)
    return Download(content, "text/csv; charset=utf-8", "audit-log.csv")


async def _matching(
    ctx: RequestContext, wanted: AuditFilter, before: tuple[datetime, UUID] | None, limit: int
) -> list[audit.Decision]:
    filters = wanted.model_dump(include=set(AuditFilter.model_fields))
    async with ctx.scope() as scope:
        return await audit.recent(scope, **filters, before=before, limit=limit)
