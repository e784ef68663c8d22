"""Which parts of an account have changed, for whoever follows it live. It is polled, so a pooler may sit between."""

from enum import StrEnum

from knowledge.database import Scope


class Topic(StrEnum):
    SESSIONS = "sessions"
    RUNS = "runs"
    APPROVALS = "approvals"
    NOTICES = "notices"
    IMPROVEMENTS = "improvements"
    AGENTS = "agents"


async def marks(scope: Scope) -> dict[Topic, str]:
    """A topic's mark differs from an earlier one if something in it has changed."""
    [row] = await scope.records("changes.marks")
    return {topic: row[topic] for topic in Topic}
