"""Adding and replacing the documents that an agent answers from.

Keywords find a document as soon as it is stored. `services.recall.after_import` or the runner then embeds it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypedDict, Unpack

from knowledge import reference_documents
from knowledge.agents import Agent
from knowledge.database import Database, Scope
from knowledge.reference_documents import Document, Origin, ReadOptions
from knowledge.text import storable
from policy import duplicates
from policy.channels import Audience
from policy.errors import InvalidInputError
from voice_agent.ingestion import sources as reading
from voice_agent.runtime import user_paths
from voice_agent.runtime.settings import Settings

SITE_PAGES = 50
MOST_PAGES = 500
REFRESH_HOURS = 24
MOST_REFRESH_HOURS = 24 * 366
# What is taken from a folder. The last five are refused by name, so that they are not missed.
ENDINGS = (
    *(".pdf", ".docx", ".md", ".markdown", ".txt", ".html", ".htm", ".csv", ".tsv"),
    *(".xlsx", ".xlsm", ".ods", ".xlsb", ".xls", ".doc", ".odt", ".rtf"),
)
_MOST_FILES = 1000


class Choices(TypedDict, total=False):
    """What is None or left out stays as the document had it."""

    audience: Audience | None
    title: str | None
    skip_scans: bool | None
    page_limit: int | None
    # 0 for never.
    refresh_hours: int | None
    # For the operator alone, and so never carried over.
    allow_private: bool
    # As `public_urls.is_own_server` says of this source, and so never carried over either.
    own_network: bool


class Uploaded(NamedTuple):
    name: str
    content: bytes


def is_url(source: str) -> bool:
    return bool(re.match(r"\s*[a-z][a-z\d+.-]*://", source, re.I))


def sources_in(given: Sequence[str]) -> list[str]:
    """With each folder's files in its place, but for hidden ones and those that Office keeps while a file is open."""
    sources = []
    for source in given:
        if is_url(source) or not (folder := user_paths.expanded(source)).is_dir():
            sources.append(source)
            continue
        files = [
            str(path)
            for path in sorted(folder.rglob("*"))
            if path.suffix.lower() in ENDINGS
            and path.is_file()
            and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        ]
        if not 0 < len(files) <= _MOST_FILES:
            raise InvalidInputError(
                f"{folder} holds {len(files):,} documents, and a folder may hold 1 to {_MOST_FILES:,}.",
                "Give a folder of PDF, Word, Markdown, text or HTML files, or of spreadsheets.",
            )
        sources += files
    return list(dict.fromkeys(sources))


async def add(
    database: Database,
    settings: Settings,
    agent: Agent,
    source: str | Uploaded,
    *,
    replacing: Document | None = None,
    **chosen: Unpack[Choices],
) -> Document:
    """From a path, a URL or an upload. The same source again replaces its document, but not its audience.

    A path is read with this process's rights, so only the command line may pass one on.
    """
    origin, name = _named(source)
    async with database.account(agent.account_id) as scope:
        old = replacing or await _earlier(scope, agent, origin, name, chosen.get("audience"))
    options = _options(origin, old, chosen)
    if isinstance(source, Uploaded):
        contents = await reading.read_content(settings, source.content, name, options)
    else:
        contents = await reading.read(settings, origin, name, options)
    async with database.account(agent.account_id) as scope:
        if replacing:
            await reference_documents.lock(scope, replacing)
            await reference_documents.set_source(scope, replacing, origin, name)
        else:
            # Reading can take minutes.
            await _earlier(scope, agent, origin, name, chosen.get("audience"))
        document = await reference_documents.put(
            scope,
            agent.id,
            origin,
            name,
            contents,
            audience=chosen.get("audience"),
            title=chosen.get("title"),
        )
        await reading.check_room(scope, settings, document)
        return await reference_documents.set_options(scope, document, options)


async def change(
    database: Database,
    document: Document,
    *,
    audience: Audience | None = None,
    title: str | None = None,
    refresh_hours: int | None = None,
) -> Document:
    """What can change without reading it again."""
    if refresh_hours and document.origin is not Origin.URL:
        raise InvalidInputError(
            "Only a URL is refreshed on a schedule.", "Add a file again when it has changed."
        )
    async with database.account(document.account_id) as scope:
        document = await reference_documents.edit(scope, document, audience=audience, title=title)
        if refresh_hours is None:
            return document
        options = document.model_copy(update={"refresh_hours": refresh_hours or None})
        return await reference_documents.set_options(scope, document, options)


async def _earlier(
    scope: Scope, agent: Agent, origin: Origin, name: str, audience: Audience | None
) -> Document | None:
    """The document that this source would replace, which has to be for the same audience."""
    every = await reference_documents.of_agent(scope, agent.id)
    old = next((one for one in every if (one.origin, one.source) == (origin, name)), None)
    if old and audience not in (None, old.audience):
        raise duplicates.exists("document", old.audience)
    return old


def _named(source: str | Uploaded) -> tuple[Origin, str]:
    if isinstance(source, Uploaded):
        return Origin.UPLOAD, storable(" ".join(re.split(r"[/\\]", source.name)[-1].split())) or "upload"
    if is_url(source):
        from voice_agent.ingestion import download  # noqa: PLC0415

        return Origin.URL, str(download.parsed(source))
    path = user_paths.expanded(source)
    if not path.exists() and re.match(r"www\.|[\w-]+\.(?:com|org|net|[a-z]{2})/", source):
        raise InvalidInputError(f"There is no file {source}.", "Begin a web page's address with https://.")
    # A link keeps its own name: it may be pointed at next year's list.
    return Origin.FILE, str(path.parent.resolve() / path.name)


def _options(origin: Origin, old: ReadOptions | None, chosen: Choices) -> ReadOptions:
    skip_scans, hours = chosen.get("skip_scans"), chosen.get("refresh_hours")
    if skip_scans is None:
        skip_scans = bool(old and old.skip_scans)
    if origin is not Origin.URL:
        return ReadOptions(skip_scans=skip_scans)
    if not (isinstance(old, Document) and old.origin is Origin.URL):
        old = ReadOptions(refresh_hours=REFRESH_HOURS)
    return ReadOptions(
        skip_scans=skip_scans,
        page_limit=chosen.get("page_limit") or old.page_limit,
        refresh_hours=old.refresh_hours if hours is None else hours or None,
        allow_private=chosen.get("allow_private", False),
        own_network=chosen.get("own_network", False),
    )
