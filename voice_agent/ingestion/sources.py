"""Reads a document from where it comes, and keeps it up to date."""

import asyncio
from collections.abc import Collection
from pathlib import Path

from knowledge import notices, reference_documents
from knowledge.database import Database, DatabaseAwayError, Scope
from knowledge.files.passages import Contents
from knowledge.reference_documents import Document, Origin, ReadOptions
from policy.errors import InvalidInputError, NotFoundError, RefusedError, VoiceAgentError
from voice_agent.ingestion.reader_process import Reader
from voice_agent.runtime.settings import Settings
from voice_agent.runtime.text_files import read_bytes

_NOTICE = "document_refresh"


async def read(
    settings: Settings, origin: Origin, source: str, options: ReadOptions, had: Collection[str] = ()
) -> Contents:
    if origin is Origin.URL:
        from voice_agent.ingestion import website  # noqa: PLC0415

        async with Reader(settings.document_seconds, skip_scans=options.skip_scans) as reader:
            return await website.read(source, options, settings, reader, had)
    path = Path(source)
    # A pipe or a device may never end.
    if path.exists() and not path.is_file():
        raise InvalidInputError(f"{path} is not a file.", "Give a file's path, or a URL.")
    if_larger = "Split it, or raise VOICE_AGENT_DOCUMENT_BYTES."
    content = await asyncio.to_thread(read_bytes, path, settings.document_bytes, if_larger)
    return await read_content(settings, content, source, options)


async def read_content(settings: Settings, content: bytes, name: str, options: ReadOptions) -> Contents:
    if len(content) > settings.document_bytes:
        raise InvalidInputError(
            f"{name} is larger than the limit of {settings.document_bytes:,} bytes.",
            "Split it, or raise VOICE_AGENT_DOCUMENT_BYTES.",
        )
    async with Reader(settings.document_seconds, skip_scans=options.skip_scans) as reader:
        contents = await reader.read(content, Path(name).name, name)
    if not contents.passages:
        raise InvalidInputError(
            f"{name} has no text to read. {' '.join(contents.warnings)}", "Check the file."
        )
    return contents


async def check_room(scope: Scope, settings: Settings, document: Document) -> None:
    """In the transaction that has stored it, which the refusal undoes."""
    total = await reference_documents.passages_of_others(scope, document) + document.passages
    if total > settings.document_passages:
        raise RefusedError(
            f"The account's documents would have {total:,} passages, and the limit is {settings.document_passages:,}.",
            "Remove a document, or raise VOICE_AGENT_DOCUMENT_PASSAGES.",
        )


async def refresh(database: Database, settings: Settings, document: Document) -> Document:
    """If it fails, the document keeps its text and says why."""
    if document.origin not in (Origin.URL, Origin.FILE):
        raise InvalidInputError(
            f"{document.title} has no path or URL to be read from again.", "Replace it with a new file."
        )
    try:
        async with database.account(document.account_id) as scope:
            had = {place.partition(", ")[0] for place in await reference_documents.places(scope, document)}
        contents = await read(settings, document.origin, document.source, document, had)
        async with database.account(document.account_id) as scope:
            # The owner has put something newer in its place meanwhile.
            if (now := await reference_documents.lock(scope, document)).read_at != document.read_at:
                return now
            refreshed = await reference_documents.replace(scope, now, contents)
            await check_room(scope, settings, refreshed)
            await notices.withdraw(scope, _NOTICE, str(document.id))
            return refreshed
    except (DatabaseAwayError, NotFoundError):
        raise
    except VoiceAgentError as error:
        async with database.account(document.account_id) as scope:
            await reference_documents.set_problem(scope, document, error.cause)
        raise


async def refresh_due(database: Database, settings: Settings) -> None:
    """For the runner. What fails is tried again an hour later, and the owner is told once."""
    while True:
        async with database.operator() as scope:
            document = await reference_documents.take_due(scope)
        if document is None:
            return
        try:
            await refresh(database, settings, document)
        except DatabaseAwayError:
            raise
        except NotFoundError:
            continue
        except VoiceAgentError as error:
            text = (
                f"The document {document.title} could not be refreshed, and keeps its old text. {error.cause}"
            )
            async with database.account(document.account_id) as scope:
                await notices.post(scope, _NOTICE, str(document.id), text)
