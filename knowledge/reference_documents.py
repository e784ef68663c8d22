"""The documents that an agent answers from. Its soul and its note are in `documents.py`."""

from collections import defaultdict, deque
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

import asyncpg
from pydantic import BaseModel

from knowledge.database import Scope
from knowledge.files.passages import Contents, Passage
from knowledge.recall import document_index
from knowledge.text import bounded, storable
from policy.channels import Audience
from policy.errors import InvalidInputError, NotFoundError, RefusedError

TITLE_CHARACTERS = 200
_BATCH = 2000
_SHORTEST_ID = 4
_SEE_LIST = "`voice-agent document list` shows them."


class Origin(StrEnum):
    FILE = "file"
    """A path that was given at the command line."""
    UPLOAD = "upload"
    URL = "url"
    WRITTEN = "written"
    """The owner wrote it here."""


class ReadOptions(BaseModel, frozen=True):
    """How a document is read. All but the first are for a URL."""

    skip_scans: bool = False
    """A PDF's scanned pages are left out, where they would have it refused."""
    page_limit: int = 1
    """Above 1, the pages that it links to on the same host are read too."""
    allow_private: bool = False
    """The operator has allowed its host to have a private address."""
    own_network: bool = False
    """The operator's own account named a host on the operator's machine or its home network."""
    refresh_hours: int | None = None
    """How often it is read again."""


class Document(ReadOptions, frozen=True):
    id: UUID
    account_id: UUID
    agent_id: UUID
    title: str
    origin: Origin
    source: str
    """A path, an upload's name or a URL. Adding the same one again replaces the document."""
    format: str
    audience: Audience
    passages: int
    warnings: list[str]
    """What was left out of it."""
    refresh_at: datetime | None
    problem: str | None
    """Why the last refresh failed. The text from `read_at` is still in use."""
    created_at: datetime
    updated_at: datetime
    """When its passages, title or audience last changed."""
    read_at: datetime


class StoredPassage(Passage, frozen=True):
    id: int
    position: int


async def put(
    scope: Scope,
    agent_id: UUID,
    origin: Origin,
    source: str,
    contents: Contents,
    *,
    audience: Audience | None = None,
    title: str | None = None,
) -> Document:
    """In place of any from the same source, whose audience it keeps. A new one is for the owner."""
    document = await scope.one(Document, "reference_documents.put", agent_id, origin, source)
    if audience or title is not None:
        document = await edit(scope, document, audience=audience, title=title)
    return await replace(scope, document, contents)


async def replace(scope: Scope, document: Document, contents: Contents) -> Document:
    """Passages that have not changed keep their rows, and so their embeddings."""
    await lock(scope, document)
    stored: dict[tuple[str, str, str], deque[StoredPassage]] = defaultdict(deque)
    for old in await passages(scope, document.id):
        stored[old.topic, old.question, old.text].append(old)
    added: list[dict[str, Any]] = []
    moved: list[dict[str, Any]] = []
    for position, new in enumerate(contents.passages):
        row: dict[str, Any] = {name: value and storable(value) for name, value in new} | {
            "position": position
        }
        if not (same := stored[row["topic"], row["question"], row["text"]]):
            added.append(row)
        elif ((old := same.popleft()).position, old.source_id, old.place) != (
            position,
            row["source_id"],
            row["place"],
        ):
            moved.append(row | {"id": old.id})
    gone = [old.id for same in stored.values() for old in same]
    await _in_batches(scope, "delete_passages", gone)
    await _in_batches(scope, "move_passages", moved)
    await _in_batches(scope, "add_passages", added, document.id)
    if added or gone:
        await document_index.add(scope, document.id)
    return await scope.one(
        Document,
        "reference_documents.set_contents",
        document.id,
        " ".join(contents.title.split())[:TITLE_CHARACTERS],
        contents.format,
        len(contents.passages),
        [storable(warning) for warning in contents.warnings],
        bool(gone or moved or added),
    )


async def edit(
    scope: Scope, document: Document, *, audience: Audience | None = None, title: str | None = None
) -> Document:
    if title is not None and not (title := bounded(" ".join(title.split()), "title", TITLE_CHARACTERS)):
        raise InvalidInputError("The title is empty.", "Give one that can be read.")
    await lock(scope, document)
    return await scope.one(Document, "reference_documents.edit", document.id, title, audience)


async def set_source(scope: Scope, document: Document, origin: Origin, source: str) -> None:
    try:
        await scope.run("reference_documents.set_source", document.id, origin, source)
    except asyncpg.UniqueViolationError:
        raise RefusedError(f"Another document comes from {source}.", "Remove one of the two.") from None


async def set_options(scope: Scope, document: Document, how: ReadOptions) -> Document:
    await lock(scope, document)
    values = how.page_limit, how.allow_private, how.refresh_hours, how.skip_scans, how.own_network
    return await scope.one(Document, "reference_documents.set_options", document.id, *values)


async def set_problem(scope: Scope, document: Document, problem: str) -> None:
    await scope.run("reference_documents.set_problem", document.id, problem)


async def remove(scope: Scope, document: Document) -> None:
    await scope.run("reference_documents.delete", document.id)


async def lock(scope: Scope, document: Document) -> Document:
    """As it is now, and as it stays until the transaction ends."""
    if locked := await scope.first(Document, "reference_documents.lock", document.id):
        return locked
    raise NotFoundError("The document has just been removed.", "Add it again.")


async def of_agent(scope: Scope, agent_id: UUID) -> list[Document]:
    return await scope.all(Document, "reference_documents.list", agent_id)


async def written_with(scope: Scope, agent_id: UUID, text: str) -> list[Document]:
    """The owner's answers that say this, whatever its case and its full stop."""
    return await scope.all(Document, "reference_documents.written_with", agent_id, text)


async def find(scope: Scope, agent_id: UUID, which: UUID | str) -> Document:
    """By its id, the start of that, its source or its title."""
    wanted = str(which).strip()
    every = await of_agent(scope, agent_id)
    found = [one for one in every if wanted in (str(one.id), one.source)] or [
        one
        for one in every
        if wanted.casefold() in (one.title.casefold(), one.source.rpartition("/")[2].casefold() or None)
        or (len(wanted) >= _SHORTEST_ID and str(one.id).startswith(wanted.lower()))
    ]
    if len(found) != 1:
        how_many = "Several documents have" if found else "No document has"
        raise NotFoundError(f"{how_many} the id or title {wanted!r}.", _SEE_LIST)
    return found[0]


async def passages(
    scope: Scope, document_id: UUID, start: int = 0, limit: int | None = None
) -> list[StoredPassage]:
    """In order, from the position `start` on."""
    return await scope.all(StoredPassage, "reference_documents.passages", document_id, start, limit)


async def places(scope: Scope, document: Document) -> list[str]:
    return [place for (place,) in await scope.records("reference_documents.places", document.id)]


async def passages_of_others(scope: Scope, document: Document) -> int:
    """How many the account's other documents have."""
    return int(await scope.value("reference_documents.count_passages", document.id))


async def take_due(scope: Scope) -> Document | None:
    """For the operator: one, of any account, whose time to be read again has come."""
    return await scope.first(Document, "reference_documents.take_due")


async def _in_batches(scope: Scope, query: str, rows: Sequence[object], *first: object) -> None:
    for start in range(0, len(rows), _BATCH):
        await scope.run(f"reference_documents.{query}", *first, rows[start : start + _BATCH])
