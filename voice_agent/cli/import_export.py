"""Memories and conversations, to and from files."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from policy.errors import InvalidInputError
from voice_agent.cli import history, memory
from voice_agent.cli.command import CommandContext, command, one_of
from voice_agent.cli.output import printable

if TYPE_CHECKING:
    from knowledge.files.rows import Problem

File = Annotated[Path, typer.Argument(metavar="FILE")]
Embed = Annotated[
    bool, typer.Option("--embed/--no-embed", help="Embed them now, or leave that to the runner.")
]
_PROBLEMS_SHOWN = 50


@command(memory.app, "import")
async def import_memories(
    ctx: CommandContext,
    file: File,
    audience: memory.AudienceOption = None,
    kind: memory.KindOption = None,
    embed: Embed = True,
) -> None:
    """Add the memories of a text, Markdown, CSV or JSON file. The options are for rows that name none.

    Text has one memory on each line. Markdown has one in each list item, paragraph or table row, and a
    heading such as `## Preferences` sets the kind. CSV and TSV need a column `text` (or `memory`, `content`,
    `fact`, `note`), and may add `kind`, `status`, `audience`, `contacts` (separated by `;`), `sensitivity`,
    `category`, `shared` and `confidence`. JSON and JSON Lines hold strings or objects with those keys, also
    as a list under `memories` or `results`.

    UTF-8, UTF-16, Windows-1252 and Windows-1251 are read. A text that the agent already has, in any status,
    is not imported again. Each row that is left out is named by its line, and makes the exit status non-zero.
    """
    from knowledge.files import memory_import
    from voice_agent.runtime.text_files import read_text
    from voice_agent.services.recall import after_import

    settings = ctx.settings
    text = read_text(file, settings.import_bytes)
    async with ctx.opened() as (database, account, agent):
        async with database.account(account.id) as scope:
            defaults = await memory.details(scope, audience, kind)
        added, known, problems = await memory_import.take_in(
            database, agent, text, file.suffix, settings.memory_characters, defaults
        )
        if added:
            await after_import(database, settings, agent, embed=embed)
    ctx.show(added, f"Imported: {len(added):,}. Known already: {known:,}.")
    _report(file, problems, len(added))


@command(memory.app)
async def export(
    ctx: CommandContext,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="By default standard output.")] = None,
    as_format: Annotated[
        str | None,
        typer.Option("--format", help="json, csv, md or txt. By default the file's ending, or json."),
    ] = None,
) -> None:
    """Write the agent's own memories in a form that `import` reads.

    Markdown and text hold only the active ones, without their audience. No file is overwritten. In CSV, a
    text that a spreadsheet would take for a formula gets a leading apostrophe, which `import` removes.
    """
    from knowledge import memories
    from knowledge.files import memory_files

    chosen = one_of(memory_files.Format, as_format or (file and file.suffix[1:]) or "json", "format")
    async with ctx.scope() as (scope, agent):
        own = await memories.own(scope, agent.id)
    text = memory_files.written(own, chosen)
    if file is None:
        ctx.show(own, text.replace("\r\n", "\n").removesuffix("\n"))
        return
    try:
        with file.open("x", encoding="utf-8", newline="") as written:
            written.write(text)
    except OSError as error:
        raise InvalidInputError(
            f"{file} cannot be written: {error.strerror}.", "Choose another name."
        ) from None
    ctx.show({"file": str(file)}, f"Wrote {file}.")


@command(history.app, "import")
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

    Importing again adds only what is new. Each row that is left out is named by its line, and makes the exit
    status non-zero.
    """
    from voice_agent.services.history_import import bring_in

    async with ctx.opened() as (database, _, agent):
        new, known, problems = await bring_in(
            database, ctx.settings, agent, file, day_first=day_first, embed=embed
        )
    ctx.show({"imported": new, "known": known}, f"Imported: {new:,}. Known already: {known:,}.")
    _report(file, problems, new)


def _report(file: Path, problems: Sequence["Problem"], imported: int) -> None:
    from voice_agent.devstack.progress import say

    if not problems:
        return
    for line, message in problems[:_PROBLEMS_SHOWN] if problems[1:] else ():
        say(printable(f"{file}, line {line}: {message}"))
    first = problems[0]
    raise InvalidInputError(
        f"{file}, line {first.line}: {first.message} Rows left out: {len(problems):,}; imported: {imported:,}.",
        "Correct the file and import it again: no row is added twice.",
    )
