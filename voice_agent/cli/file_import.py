"""What `memory import` and `history import` share."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, Opened
from voice_agent.cli.output import printable
from voice_agent.runtime.progress import say

if TYPE_CHECKING:
    from knowledge.files.rows import Problem
    from knowledge.imports import ImportKind
    from voice_agent.services.imports import Progress

File = Annotated[Path, typer.Argument(metavar="FILE")]
Embed = Annotated[
    bool, typer.Option("--embed/--no-embed", help="Embed them now, or leave that to the runner.")
]
_PROBLEMS_SHOWN = 50
_PROGRESS_SECONDS = 5


async def bring_in(
    ctx: CommandContext, opened: Opened, file: Path, expected: "ImportKind", embed: bool, **how: Any
) -> "Progress":
    """It returns when the rows can be recalled. `how` is for `imports.read`."""
    import asyncio  # noqa: PLC0415

    from voice_agent.services import imports, recall  # noqa: PLC0415

    database, _, agent = opened
    state, told = "Nothing was imported.", time.monotonic()

    def note(progress: "Progress") -> None:
        nonlocal state, told
        count = f"{progress.done:,} of {progress.total:,} rows are stored"
        state = f"At least {count}. Run the same command for the rest: no row is added twice."
        if time.monotonic() - told > _PROGRESS_SECONDS:
            told = time.monotonic()
            say(f"{count}.")

    try:
        contents = await imports.read(database, ctx.settings, agent, file, expected, **how)
        if contents.kind is not expected:
            say(printable(f"{file} holds {contents.kind}, and is imported as that."))
        stored = await imports.store(database, agent, contents, note)
        state = (
            f"{stored.imported:,} new rows are stored, and keywords find them; {len(stored.problems):,} were left out. "
            "The runner embeds them, or `voice-agent reindex` does."
        )
        if stored.imported or (embed and stored.known):
            await recall.after_import(database, ctx.settings, agent, embed=embed)
    except asyncio.CancelledError:
        say(f"Interrupted. {state}")
        raise
    return stored


def summary(stored: "Progress") -> str:
    return f"Imported: {stored.imported:,}. Known already: {stored.known:,}."


def report_problems(file: Path, problems: Sequence["Problem"], imported: int) -> None:
    if not problems:
        return
    for line, message in problems[:_PROBLEMS_SHOWN] if problems[1:] else ():
        say(printable(f"{file}, line {line}: {message}"))
    first = problems[0]
    raise InvalidInputError(
        f"{file}, line {first.line}: {first.message} Rows left out: {len(problems):,}; imported: {imported:,}.",
        "Correct the file and import it again: no row is added twice.",
    )
