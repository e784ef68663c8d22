"""A file of conversations, each of which ends in a question."""

from pydantic import BaseModel, Field, ValidationError

from knowledge.files import rows
from policy.errors import InvalidInputError

_FORM = 'Each line is like {"turns": [{"role": "user", "text": "How much is it?"}]}, with the question last.'


class _Turn(BaseModel):
    text: str


class _Row(BaseModel):
    turns: list[_Turn] = Field(min_length=1)


def conversations(text: str) -> list[list[str]]:
    """A line that cannot be read is refused, since the results would no longer line up with the rows."""
    found = []
    for row in rows.of_json(rows.plain(text), {"turns": ("turns",)}, unwrap=False):
        if isinstance(row, rows.Problem):
            raise InvalidInputError(f"Line {row.line} cannot be read. {row.message}", _FORM)
        try:
            found.append([turn.text for turn in _Row.model_validate(row.fields).turns])
        except ValidationError as error:
            problem = error.errors()[0]
            where = "".join(f"{part}: " for part in problem["loc"][-1:])
            raise InvalidInputError(
                f"Line {row.line} cannot be read ({where}{problem['msg']}).", _FORM
            ) from None
    if not found:
        raise InvalidInputError("The file has no questions.", _FORM)
    return found
