"""The documents that an agent answers from."""

from pathlib import PurePath
from typing import Annotated
from uuid import UUID

from pydantic import Field

from knowledge import accounts, reference_documents
from knowledge.agents import Agent
from knowledge.reference_documents import TITLE_CHARACTERS, Document, Origin, StoredPassage
from policy.channels import Audience
from policy.errors import InvalidInputError, RefusedError
from voice_agent.ingestion import download, sources
from voice_agent.runtime import public_urls
from voice_agent.runtime.settings import Settings
from voice_agent.services import reference_documents as service
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes
from voice_agent.web.uploads import Upload

routes = Routes("Documents")

_ONE = "/agents/{agent_id}/reference-documents/{document_id}"
# For the fields beside a file.
_SPARE_BYTES = 64 * 1024


class DocumentChange(Input, frozen=True):
    audience: Audience | None = Field(
        None, description="A new document is for `owner`, and callers need `anyone`."
    )
    title: str | None = Field(None, max_length=TITLE_CHARACTERS)
    refresh_hours: int | None = Field(
        None,
        ge=0,
        le=service.MOST_REFRESH_HOURS,
        description=f"How often a URL is read again: {service.REFRESH_HOURS} at first, 0 for never.",
    )


class NewDocument(DocumentChange, frozen=True):
    """Either `file` or `url`. What is left out stays as it was in a document that this replaces."""

    file: Upload | None = None
    url: str | None = Field(
        None,
        max_length=2000,
        description="It must be public, unless the operator's account names its own server.",
    )
    page_limit: int | None = Field(
        None, ge=1, le=service.MOST_PAGES, description="Above 1, so many pages of the URL's site are read."
    )
    skip_scans: bool | None = Field(None, description="Leave out a PDF's scanned pages, and not refuse it.")

    @classmethod
    def most_bytes(cls, settings: Settings) -> int:
        return max(settings.request_bytes, settings.document_bytes * 4 // 3 + _SPARE_BYTES)


@routes.get("/agents/{agent_id}/reference-documents")
async def list_reference_documents(ctx: RequestContext, agent: Agent, query: Paging) -> Page[Document]:
    """The documents that the agent answers from, by title."""
    async with ctx.scope() as scope:
        every = await reference_documents.of_agent(scope, agent.id)
    return query.among(map(_shown, every), lambda one: f"{one.title.casefold()} {one.id}")


@routes.post("/agents/{agent_id}/reference-documents", 201)
async def add_reference_document(ctx: RequestContext, agent: Agent, body: NewDocument) -> Document:
    """Add a file or a web page, in place of any with the same name or URL.

    Keywords find it at once, and its meaning once a runner has embedded it.
    """
    return await _add(ctx, agent, body, None)


@routes.get(_ONE)
async def get_reference_document(ctx: RequestContext, agent: Agent, document_id: UUID) -> Document:
    """One document."""
    return _shown(await _find(ctx, agent, document_id))


@routes.get(_ONE + "/passages")
async def list_document_passages(
    ctx: RequestContext, agent: Agent, document_id: UUID, query: Paging
) -> Page[StoredPassage]:
    """A document's passages, in order."""
    document = await _find(ctx, agent, document_id)
    last: int | None = query.after(Annotated[int, Field(ge=0, lt=2**30)])  # type: ignore[arg-type]
    async with ctx.scope() as scope:
        found = await reference_documents.passages(
            scope, document.id, 0 if last is None else last + 1, query.limit + 1
        )
    return query.page(found, lambda one: one.position)


@routes.put(_ONE)
async def replace_reference_document(
    ctx: RequestContext, agent: Agent, document_id: UUID, body: NewDocument
) -> Document:
    """Put another file or web page in a document's place."""
    return await _add(ctx, agent, body, await _find(ctx, agent, document_id))


@routes.patch(_ONE)
async def change_reference_document(
    ctx: RequestContext, agent: Agent, document_id: UUID, body: DocumentChange
) -> Document:
    """Change a document's audience, its title, or how often it is refreshed."""
    return _shown(await service.change(ctx.database, await _find(ctx, agent, document_id), **dict(body)))


@routes.post(_ONE + "/refresh")
async def refresh_reference_document(ctx: RequestContext, agent: Agent, document_id: UUID) -> Document:
    """Read a document's URL again now. If that fails, it keeps its text."""
    document = await _find(ctx, agent, document_id)
    if document.origin is Origin.FILE:
        raise RefusedError(
            "This document is a file on the server, which only the operator can have read again.",
            "Upload the new file in its place.",
        )
    return await sources.refresh(ctx.database, ctx.settings, document)


@routes.delete(_ONE)
async def remove_reference_document(ctx: RequestContext, agent: Agent, document_id: UUID) -> None:
    """Remove a document with all its passages."""
    document = await _find(ctx, agent, document_id)
    async with ctx.scope() as scope:
        await reference_documents.remove(scope, document)


async def _add(ctx: RequestContext, agent: Agent, body: NewDocument, replacing: Document | None) -> Document:
    source: str | service.Uploaded
    choices = body.model_dump(exclude={"file", "url"})
    if body.file and body.url is None:
        source = service.Uploaded(body.file.name, body.file.content)
    # Anything else would be taken for a path on the server.
    elif body.url and not body.file and service.is_url(body.url):
        source, host = body.url, download.parsed(body.url).raw_host or ""
        async with ctx.scope() as scope:
            operators = await accounts.is_operator(scope)
        choices["own_network"] = await public_urls.is_own_server(host, operators_account=operators)
    else:
        raise InvalidInputError(
            "A document is either a file or a URL.", "Write a URL like https://example.com/prices."
        )
    return await service.add(ctx.database, ctx.settings, agent, source, replacing=replacing, **choices)


async def _find(ctx: RequestContext, agent: Agent, document_id: UUID) -> Document:
    async with ctx.scope() as scope:
        return await reference_documents.find(scope, agent.id, document_id)


def _shown(document: Document) -> Document:
    """The server's folders are the operator's to know."""
    if document.origin is not Origin.FILE:
        return document
    name = PurePath(document.source).name
    problem = document.problem and document.problem.replace(document.source, name)
    return document.model_copy(update={"source": name, "problem": problem})
