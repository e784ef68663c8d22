"""An agent's soul, its note and the note's upkeep text, with their revisions."""

import asyncio

from pydantic import Field

from knowledge import documents
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.documents import Document, Kind, Listed, Revision
from voice_agent.services import documents as document_service
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Download, Input, RequestContext, Routes
from voice_agent.web.uploads import Upload

routes = Routes("Soul and note")

_DOCUMENT = "/agents/{agent_id}/documents/{document_kind}"


class DocumentNow(Document, frozen=True):
    most_characters: int


class DocumentText(Input, frozen=True):
    text: str
    based_on: int | None = Field(ge=0, description="The revision that was read. Null replaces any.")
    reason: str = ""


class DocumentAutosave(Input, frozen=True):
    text: str
    based_on: int = Field(ge=0)
    continues: bool = Field(False, description="That revision was this editor's own autosave.")
    follows: str | None = Field(
        None, description="The text of an autosave that has had no answer yet. It is no conflict."
    )


class DocumentReset(Input, frozen=True):
    reason: str = ""


class DocumentImport(Upload, frozen=True):
    reason: str = ""
    force: bool = Field(False, description="Even if the document has changed since the file was exported.")


@routes.get(_DOCUMENT)
async def get_document(ctx: RequestContext, agent: Agent, document_kind: Kind) -> DocumentNow:
    """The text as it is."""
    async with ctx.scope() as scope:
        return await _now(ctx, scope, agent, document_kind)


@routes.put(_DOCUMENT)
async def save_document(
    ctx: RequestContext, agent: Agent, document_kind: Kind, body: DocumentText
) -> DocumentNow:
    """Replace the text. It is a conflict if `based_on` is not the latest revision."""
    async with ctx.scope() as scope:
        await document_service.replace(
            scope, ctx.settings, agent, document_kind, body.text, body.based_on, body.reason
        )
        return await _now(ctx, scope, agent, document_kind)


@routes.post("/agents/{agent_id}/note/autosave")
async def autosave_note(ctx: RequestContext, agent: Agent, body: DocumentAutosave) -> DocumentNow:
    """Save the note as it is typed: without a notice, and as one revision for up to ten minutes of adding."""
    async with ctx.scope() as scope:
        await documents.autosave_note(
            scope, agent, **dict(body), limit=document_service.limit(ctx.settings, Kind.NOTE)
        )
        return await _now(ctx, scope, agent, Kind.NOTE)


@routes.post(f"{_DOCUMENT}/reset")
async def reset_document(
    ctx: RequestContext, agent: Agent, document_kind: Kind, body: DocumentReset
) -> DocumentNow:
    """Go back to what a new agent has. This can be undone."""
    async with ctx.scope() as scope:
        await document_service.reset(scope, ctx.settings, agent, document_kind, body.reason)
        return await _now(ctx, scope, agent, document_kind)


@routes.get(f"{_DOCUMENT}/export")
async def export_document(ctx: RequestContext, agent: Agent, document_kind: Kind) -> Download:
    """As Markdown, with a comment by which an import knows whether the file has gone stale."""
    async with ctx.scope() as scope:
        markdown = documents.as_markdown(agent, await documents.current(scope, agent, document_kind))
    return Download(markdown.encode(), "text/markdown; charset=utf-8", f"{document_kind}.md")


@routes.post(f"{_DOCUMENT}/import")
async def import_document(
    ctx: RequestContext, agent: Agent, document_kind: Kind, body: DocumentImport
) -> DocumentNow:
    """Replace the text with a Markdown file's."""
    with body.as_file(ctx.settings) as file:
        markdown = await asyncio.to_thread(document_service.read, ctx.settings, document_kind, file)
    async with ctx.scope() as scope:
        await document_service.import_markdown(
            scope, ctx.settings, agent, document_kind, markdown, body.reason, force=body.force
        )
        return await _now(ctx, scope, agent, document_kind)


@routes.get(f"{_DOCUMENT}/revisions")
async def list_document_revisions(
    ctx: RequestContext, agent: Agent, document_kind: Kind, query: Paging
) -> Page[Listed]:
    """Newest first, without their texts."""
    async with ctx.scope() as scope:
        found = await documents.history(scope, agent, document_kind, query.after(int), query.limit + 1)
    return query.page(found, lambda one: one.revision)


@routes.get(f"{_DOCUMENT}/revisions/{{document_revision}}")
async def get_document_revision(
    ctx: RequestContext, agent: Agent, document_kind: Kind, document_revision: int
) -> Revision:
    """With the text before and after it."""
    async with ctx.scope() as scope:
        return await documents.revision(scope, agent, document_kind, document_revision)


@routes.post(f"{_DOCUMENT}/revisions/{{document_revision}}/undo")
async def undo_document_revision(
    ctx: RequestContext, agent: Agent, document_kind: Kind, document_revision: int
) -> DocumentNow:
    """Take one change back. It is refused if that would overwrite newer work."""
    limit = document_service.limit(ctx.settings, document_kind)
    async with ctx.scope() as scope:
        await documents.undo(scope, agent, document_kind, document_revision, limit=limit)
        return await _now(ctx, scope, agent, document_kind)


async def _now(ctx: RequestContext, scope: Scope, agent: Agent, kind: Kind) -> DocumentNow:
    document = await documents.current(scope, agent, kind)
    return DocumentNow(**dict(document), most_characters=document_service.limit(ctx.settings, kind))
