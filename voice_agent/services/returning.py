"""The owner's work on whether a line remembers its callers."""

from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Database
from knowledge.lines import Line
from voice_agent.runtime.settings import Settings
from voice_agent.services.line_options import save_options


class LineReturning(BaseModel, frozen=True):
    """Whether a line remembers callers, as `caller show` prints it."""

    line_id: UUID
    number: str
    enabled: bool
    """Whether callers are asked if they may be remembered, and those who agreed are recognised."""
    greet_by_name: bool
    """If not, nothing is said about a caller before their PIN."""


def of_line(line: Line) -> LineReturning:
    return LineReturning(line_id=line.id, number=line.number, **line.options.returning.model_dump())


async def change(
    database: Database,
    settings: Settings,
    line: Line,
    *,
    enabled: bool | None = None,
    greet_by_name: bool | None = None,
    operator: bool,
) -> LineReturning:
    """What is None stays as it is."""
    given = {"enabled": enabled, "greet_by_name": greet_by_name}
    rules = line.options.returning.model_dump() | {name: on for name, on in given.items() if on is not None}
    return of_line(await save_options(database, settings, line, {"returning": rules}, operator=operator))
