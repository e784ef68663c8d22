"""The owner's work on the fields that a line asks for."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from pydantic import BaseModel, ValidationError

from knowledge.database import Database
from knowledge.lines import Line
from policy import duplicates
from policy.errors import InvalidInputError, NotFoundError
from policy.intake import Intake, IntakeField, declared, key_of
from voice_agent.runtime.settings import Settings
from voice_agent.services.line_options import save_options


class LineIntake(BaseModel, frozen=True):
    """A line's fields, as `intake show` prints them."""

    line_id: UUID
    number: str
    fields: list[IntakeField]
    """In the order in which they are asked."""


def of_line(line: Line) -> LineIntake:
    return LineIntake(line_id=line.id, number=line.number, fields=list(line.options.intake.fields))


def with_added(line: Line, written: Sequence[str], **options: object) -> list[dict[str, Any]]:
    """A field of the same name is replaced where it stands."""
    duplicates.check_names((key_of(one.partition(":")[0]) for one in written), "fields")
    fields = {key_of(field.name): field.model_dump() for field in line.options.intake.fields}
    return list(
        (fields | {key_of(str(one["name"])): one | options for one in map(declared, written)}).values()
    )


def without(line: Line, names: Sequence[str]) -> list[dict[str, Any]]:
    fields = {key_of(field.name): field.model_dump() for field in line.options.intake.fields}
    if unknown := [name for name in names if key_of(name) not in fields]:
        raise NotFoundError(
            f"The line has no field {unknown[0][:60]!r}.", "`voice-agent intake show` lists them."
        )
    return [field for key, field in fields.items() if key not in set(map(key_of, names))]


async def save(
    database: Database, settings: Settings, line: Line, fields: Sequence[Mapping[str, Any]], *, operator: bool
) -> LineIntake:
    try:
        intake = Intake.model_validate({"fields": fields})
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        part = [one for one in first["loc"][1:] if isinstance(one, str)]
        cause = first["msg"].removeprefix("Value error, ")
        raise InvalidInputError(
            f"A field's {part[0]} is wrong: {cause}." if part else f"The fields are wrong: {cause}.",
            "See `voice-agent intake add --help`.",
        ) from None
    return of_line(
        await save_options(database, settings, line, {"intake": intake.model_dump()}, operator=operator)
    )
