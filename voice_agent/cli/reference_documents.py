"""The documents that an agent answers from."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Annotated

import typer

from knowledge import reference_documents
from knowledge.database import DatabaseAwayError
from knowledge.reference_documents import Document, Origin
from policy.channels import Audience
from policy.duplicates import TOLD
from policy.errors import InvalidInputError, VoiceAgentError
from voice_agent.cli.command import CommandContext, LimitOption, Opened, command, group, one_of
from voice_agent.cli.document_search import search
from voice_agent.cli.file_import import Embed
from voice_agent.cli.output import moment, printable, table
from voice_agent.ingestion import sources as reading
from voice_agent.runtime.progress import say
from voice_agent.services import reference_documents as service

app = group()

Which = Annotated[
    str, typer.Argument(metavar="DOCUMENT", help="Its id or the start of that, its title or source.")
]
AudienceOption = Annotated[
    str | None,
    typer.Option(
        "--audience", help="Who may be told: owner (at first), verified or anyone. Callers need anyone."
    ),
]
Title = Annotated[str | None, typer.Option(help="In place of the one that the document has.")]
Site = Annotated[
    bool | None,
    typer.Option("--site/--no-site", help="With the pages and files of the same host that a URL leads to."),
]
Pages = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=service.MOST_PAGES,
        metavar="N",
        help=f"The most pages of a site; {service.SITE_PAGES} at first.",
    ),
]
RefreshHours = Annotated[
    int | None,
    typer.Option(
        min=0,
        max=service.MOST_REFRESH_HOURS,
        metavar="N",
        help=f"How often the runner reads a URL again: {service.REFRESH_HOURS} at first, 0 for never.",
    ),
]
AllowPrivate = Annotated[
    bool, typer.Option("--allow-private", help="Let the URL's own host have a private or loopback address.")
]
SkipScans = Annotated[
    bool | None, typer.Option("--skip-scans/--no-skip-scans", help="Leave out a PDF's scanned pages.")
]


@command(app)
async def add(
    ctx: CommandContext,
    sources: Annotated[list[str], typer.Argument(metavar="PATH|URL...", help="Files, folders or web pages.")],
    audience: AudienceOption = None,
    title: Title = None,
    site: Site = None,
    pages: Pages = None,
    refresh_hours: RefreshHours = None,
    allow_private: AllowPrivate = False,
    skip_scans: SkipScans = None,
    embed: Embed = True,
) -> None:
    """Add PDF, Word, Markdown, text or HTML files, spreadsheets or web pages. It returns when they can be recalled.

    Adding the same path or URL again replaces its document, which keeps its audience and its other options.
    """
    every = service.sources_in(sources)
    if title is not None and every[1:]:
        raise InvalidInputError("A title is for one document.", "Add them one at a time.")
    choices = _choices(every, audience, title, site, pages, refresh_hours, allow_private, skip_scans)
    async with ctx.opened() as opened:
        adding = partial(service.add, opened.database, ctx.settings, opened.agent, **choices)
        await _each(ctx, opened, [partial(adding, source) for source in every], embed=embed)


@command(app)
async def replace(
    ctx: CommandContext,
    document: Which,
    source: Annotated[str, typer.Argument(metavar="PATH|URL")],
    site: Site = None,
    pages: Pages = None,
    allow_private: AllowPrivate = False,
    skip_scans: SkipScans = None,
    embed: Embed = True,
) -> None:
    """Put another file or web page in a document's place. It keeps its id and its audience."""
    choices = _choices([source], None, None, site, pages, None, allow_private, skip_scans)
    async with ctx.opened() as opened:
        old = await _find(opened, document)
        step = partial(
            service.add, opened.database, ctx.settings, opened.agent, source, replacing=old, **choices
        )
        await _each(ctx, opened, [step], embed=embed)


@command(app)
async def refresh(
    ctx: CommandContext,
    documents: Annotated[
        list[str] | None,
        typer.Argument(metavar="[DOCUMENT]...", help="By default, all that have a path or a URL."),
    ] = None,
    embed: Embed = True,
) -> None:
    """Read documents again now. One that cannot be read keeps its text."""
    async with ctx.opened() as opened:
        async with opened.database.account(opened.account.id) as scope:
            every = await reference_documents.of_agent(scope, opened.agent.id)
        chosen = [await _find(opened, which) for which in documents or ()]
        chosen = chosen or [one for one in every if one.origin in (Origin.FILE, Origin.URL)]
        steps = [partial(reading.refresh, opened.database, ctx.settings, one) for one in chosen]
        await _each(ctx, opened, steps, embed=embed)


@command(app, "list")
async def list_documents(ctx: CommandContext) -> None:
    """List the agent's documents."""
    async with ctx.scope() as (scope, agent):
        found = await reference_documents.of_agent(scope, agent.id)
    rows = [(str(one.id)[:8], one.audience, one.passages, one.title, one.source) for one in found]
    listed = table(("id", "audience", "passages", "title", "source"), rows, f"{agent.name} has no documents.")
    failed = [f"{one.title} keeps its old text: {one.problem}" for one in found if one.problem]
    ctx.show(found, "\n".join([listed, *failed, *_if_private(found)]))


@command(app)
async def show(ctx: CommandContext, document: Which, limit: LimitOption = 50) -> None:
    """Show a document, and its passages as the agent gets them."""
    async with ctx.opened() as opened:
        found = await _find(opened, document)
        async with opened.database.account(opened.account.id) as scope:
            passages = await reference_documents.passages(scope, found.id, limit=limit)
    zone = opened.account.time_zone
    facts = [
        *(
            (name, getattr(found, name))
            for name in ("id", "title", "source", "format", "audience", "passages")
        ),
        ("read", moment(found.read_at, zone)),
        ("next refresh", found.refresh_at and moment(found.refresh_at, zone)),
        ("refresh failed", found.problem),
        *(("warning", warning) for warning in found.warnings),
    ]
    parts = [table((), [fact for fact in facts if fact[1]])]
    for one in passages:
        about = " | ".join(filter(None, (one.place, one.topic, one.question)))
        parts.append(f"[{about}]\n{one.text}" if about else one.text)
    if more := found.passages - len(passages):
        parts.append(f"{more:,} more: raise --limit to see them.")
    ctx.show(found.model_dump() | {"contents": passages}, "\n\n".join(parts))


@command(app)
async def edit(
    ctx: CommandContext,
    document: Which,
    audience: AudienceOption = None,
    title: Title = None,
    refresh_hours: RefreshHours = None,
) -> None:
    """Change who may be told what a document says, its title, or how often it is refreshed."""
    if (audience, title, refresh_hours) == (None, None, None):
        raise InvalidInputError("Nothing is to change.", "Give --audience, --title or --refresh-hours.")
    async with ctx.opened() as opened:
        found = await _find(opened, document)
        changed = await service.change(
            opened.database, found, audience=_audience(audience), title=title, refresh_hours=refresh_hours
        )
    ctx.show(changed, _summary(changed))


@command(app)
async def remove(ctx: CommandContext, document: Which) -> None:
    """Remove a document with all its passages. The file or page itself stays."""
    async with ctx.scope() as (scope, agent):
        found = await reference_documents.find(scope, agent.id, document)
        await reference_documents.remove(scope, found)
    ctx.show(found, f"Removed {found.title}.")


command(app)(search)


def _choices(
    sources: Sequence[str],
    audience: str | None,
    title: str | None,
    site: bool | None,
    pages: int | None,
    refresh_hours: int | None,
    allow_private: bool,
    skip_scans: bool | None,
) -> service.Choices:
    if (site or pages or refresh_hours) and not any(map(service.is_url, sources)):
        raise InvalidInputError(
            "--site, --pages and --refresh-hours are for a URL.", "Leave them out for a file."
        )
    return service.Choices(
        audience=_audience(audience),
        title=title,
        page_limit=1 if site is False else pages or (service.SITE_PAGES if site else None),
        refresh_hours=refresh_hours,
        allow_private=allow_private,
        skip_scans=skip_scans,
    )


def _audience(given: str | None) -> Audience | None:
    return None if given is None else one_of(Audience, given, "audience")


async def _find(opened: Opened, which: str) -> Document:
    async with opened.database.account(opened.account.id) as scope:
        return await reference_documents.find(scope, opened.agent.id, which)


async def _each(
    ctx: CommandContext, opened: Opened, steps: Sequence[Callable[[], Awaitable[Document]]], *, embed: bool
) -> None:
    """One that fails does not keep the others out."""
    done, failures = [], []
    for step in steps:
        try:
            done.append(await step())
        except DatabaseAwayError:
            raise
        except VoiceAgentError as error:
            failures.append(error)
    if done:
        from voice_agent.services import recall  # noqa: PLC0415

        await recall.after_import(opened.database, ctx.settings, opened.agent, embed=embed)
    if done or not failures:
        lines = [line for one in done for line in (_summary(one), *(f"  {text}" for text in one.warnings))]
        ctx.show(done, "\n".join([*lines, *_if_private(done)]) or "No document has a path or a URL.")
    if failures:
        for failure in failures[1:]:
            say(printable(str(failure)))
        count = f" Documents that failed: {len(failures)} of {len(steps)}." if steps[1:] else ""
        raise InvalidInputError(failures[0].cause, failures[0].remedy + count)


def _summary(document: Document) -> str:
    passages = f"{document.passages:,} passage{'' if document.passages == 1 else 's'}"
    again = f", read again every {document.refresh_hours} h" if document.refresh_hours else ""
    return f"{document.title} ({str(document.id)[:8]}): {passages}, for {TOLD[document.audience]}{again}."


def _if_private(documents: Sequence[Document]) -> list[str]:
    """A newcomer's callers would otherwise get no answers, with nothing to say why."""
    if not documents or any(one.audience is not Audience.OWNER for one in documents):
        return []
    which = "ID" if documents[1:] else str(documents[0].id)[:8]
    return [
        f"Callers are told none of this until you run `voice-agent document edit {which} --audience anyone`."
    ]
