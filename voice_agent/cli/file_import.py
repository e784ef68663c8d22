"""What `memory import` and `history import` share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from policy.errors import InvalidInputError
from voice_agent.cli.output import printable
from voice_agent.runtime.progress import say

if TYPE_CHECKING:
    from knowledge.files.rows import Problem

File = Annotated[Path, typer.Argument(metavar="FILE")]
Embed = Annotated[
    bool, typer.Option("--embed/--no-embed", help="Embed them now, or leave that to the runner.")
]
_PROBLEMS_SHOWN = 50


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
