"""Who made a change to a plan or a document. Code says so, never a model."""

from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from policy.channels import Channel


class Source(StrEnum):
    OWNER = "owner"
    AGENT = "agent"
    REFLECTION = "reflection"


class Author(NamedTuple):
    source: Source
    session_id: UUID | None = None


OWNER = Author(Source.OWNER)


def agent_in(channel: Channel, session_id: UUID) -> Author:
    return Author(Source.REFLECTION if channel is Channel.REFLECTION else Source.AGENT, session_id)
