"""Who made a change to a plan or a document. Code says so, never a model."""

from enum import StrEnum
from typing import NamedTuple
from uuid import UUID


class Source(StrEnum):
    OWNER = "owner"
    AGENT = "agent"
    REFLECTION = "reflection"


class Author(NamedTuple):
    source: Source
    session_id: UUID | None = None


OWNER = Author(Source.OWNER)


def agent_in(session_id: UUID) -> Author:
    return Author(Source.AGENT, session_id)
