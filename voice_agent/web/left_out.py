"""What an import of contacts or history could not take."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, Field

_SHOWN = 100


class LeftOutRow(BaseModel, frozen=True):
    line: int
    message: str


class LeftOutRows(BaseModel, frozen=True):
    count: int
    first: list[LeftOutRow] = Field(description=f"At most {_SHOWN}.")

    @classmethod
    def of(cls, problems: Sequence[tuple[int, str]]) -> Self:
        first = [LeftOutRow(line=line, message=message) for line, message in sorted(problems)[:_SHOWN]]
        return cls(count=len(problems), first=first)
