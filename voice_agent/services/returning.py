"""The owner's work on whether a line remembers its callers."""

from uuid import UUID

from pydantic import BaseModel

from knowledge import agents
from knowledge.database import Database
from knowledge.lines import Line
from voice_agent.runtime.settings import Settings
from voice_agent.services.lines import Change, PhoneLines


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
    async with database.account(line.account_id) as scope:
        agent = await agents.find(scope, line.agent_id)
    phone_lines = PhoneLines(database, settings, agent, operator=operator)
    return of_line((await phone_lines.save(line.number, Change({"returning": rules}))).line)
