"""Earlier conversations and calls."""

from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from knowledge import history
from knowledge.history_records import Category
from knowledge.imports import ImportKind
from policy.history import Limits
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.file_import import Embed, File, bring_in, report_problems, summary
from voice_agent.language.contact_words import vocabulary

app = group()

_PAGE = 20
_Date = Annotated[str | None, typer.Option(metavar="ISO", help="A date or time, in the account's zone.")]


@command(app)
async def search(
    ctx: CommandContext,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORD]...",
            help="All must occur, in any case and with any English ending. Double quotes make a phrase.",
        ),
    ] = None,
    contact: Annotated[str | None, typer.Option(help="A name, a number, or an imported speaker.")] = None,
    channel: Annotated[str | None, typer.Option(help="A channel, or `imported`.")] = None,
    category: Annotated[
        str | None, typer.Option(help="transcript, tool, session, error, run or message.")
    ] = None,
    tool: Annotated[str | None, typer.Option(help="A tool's name, or SERVER/*.")] = None,
    days: Annotated[int | None, typer.Option(metavar="N", help="The window's length.")] = None,
    since: _Date = None,
    until: _Date = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="How many to show.")] = None,
    cursor: Annotated[str | None, typer.Option(help="From the page before.")] = None,
) -> None:
    """Search the last days, newest first; with --agent, that agent's.

    Each page says which days it covers and whether more match. In JSON it has `records`, `since`, `until`,
    `cursor`, `calls_without_speech` and `history_begins`.
    """
    limits = Limits(ctx.settings.history_days, ctx.settings.history_most_days, ctx.settings.history_page)
    wanted = history.Search(
        text=" ".join(words or ()),
        contact=contact,
        channel=channel,
        agent=ctx.agent,
        category=one_of(Category, category, "category") if category else None,
        tool=tool,
        days=days,
        since=since,
        until=until,
        cursor=cursor,
        limit=min(_PAGE, limits.page) if limit is None else limit,
    )
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        page = await history.search(scope, account, wanted, limits, vocabulary())
    zone = ZoneInfo(account.time_zone)
    lines = [*(record.line(zone) for record in page.records), page.coverage(zone)]
    lines += [f"For the next page, add: --cursor={page.cursor}"] if page.cursor else []
    ctx.show(page, "\n".join(lines))


@command(app)
async def read(
    ctx: CommandContext,
    citation: Annotated[str, typer.Argument(metavar="CITATION", help="From a search; or a session's id.")],
    around: Annotated[int, typer.Option("--context", metavar="N", help="Records on each side.")] = 10,
) -> None:
    """Show a record with those around it."""
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        reading = await history.read(scope, citation, around)
    lines = [
        f"{'>' if record.citation == reading.citation else ' '} {record.line(ZoneInfo(account.time_zone))}"
        for record in (reading.session, *reading.records)
    ]
    ctx.show(reading, "\n".join([*lines, reading.coverage()]))


@command(app, "import")
async def import_history(
    ctx: CommandContext,
    file: File,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How 01/02/2026 is meant.")
    ] = None,
    embed: Embed = True,
) -> None:
    """Bring in conversations from elsewhere: one turn a line, as {"conversation", "id", "speaker", "text", "at"}.

    The file is JSON Lines, a JSON list or CSV. The speakers user, human, me and owner are you; assistant,
    agent, ai, bot and model are the agent; any other is kept by name. `at` is a date and time, by default in
    the account's zone, or Unix time. A turn may have 100,000 characters.

    It also reads ChatGPT's export, as the zip or its conversations.json, and the MCP memory server's
    memory.jsonl, which becomes memories.

    Importing again adds only what is new. Each row that is left out is named by its line, and makes the exit
    status non-zero.
    """
    async with ctx.opened() as opened:
        stored = await bring_in(ctx, opened, file, ImportKind.HISTORY, embed, day_first=day_first)
    ctx.show({"imported": stored.imported, "known": stored.known}, summary(stored))
    report_problems(file, stored.problems, stored.imported)
