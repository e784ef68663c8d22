"""Which parts of an account have changed, for whoever follows it live. It is polled, so a pooler may sit between."""

from enum import StrEnum

from knowledge import inbox
from knowledge.database import Scope


class Topic(StrEnum):
    SESSIONS = "sessions"
    RUNS = "runs"
    APPROVALS = "approvals"
    NOTICES = "notices"
    IMPROVEMENTS = "improvements"
    AGENTS = "agents"
    INBOX = "inbox"


async def marks(scope: Scope, *, for_staff: bool = False) -> dict[Topic, str]:
    """A topic's mark differs from an earlier one if something in it has changed. Staff have the inbox's alone."""
    found = {Topic.INBOX: await inbox.change_mark(scope)}
    if for_staff:
        return found
    [row] = await scope.records("changes.marks")
    return {Topic(name): mark for name, mark in row.items()} | found
