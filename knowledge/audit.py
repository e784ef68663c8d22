"""The append-only log of decisions. It holds no speech: reasons are composed by code."""

from datetime import UTC, datetime
from enum import StrEnum
from uuid import UUID, uuid4

from pydantic import BaseModel, Field

from knowledge.database import Scope
from knowledge.members import Actor
from policy.channels import Channel


class Kind(StrEnum):
    """What an entry of the audit log records."""

    GRANT = "grant"
    """The owner changed a grant."""
    JOIN = "join"
    """A room token or a PIN was accepted or refused."""
    POLICY = "policy"
    """How many tools were offered and withheld when a session began."""
    GATE = "gate"
    """A tool call was allowed, held or refused."""
    APPROVAL = "approval"
    """The owner answered a held tool call."""
    SERVER = "server"
    """The owner changed an MCP server."""
    ROUTE = "route"
    """The owner changed a route."""
    CHANGE = "change"
    """A member changed something through the console or the API, or the members were changed."""


class Decision(BaseModel, frozen=True):
    id: UUID = Field(default_factory=uuid4)
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    kind: Kind
    agent_id: UUID | None = None
    session_id: UUID | None = None
    channel: Channel | None = None
    tool: str | None = None
    decision: str
    reason: str
    member_id: UUID | None = None
    who: str | None = Field(default=None, description="The member's name at that time.")


def change(actor: Actor, what: str) -> Decision:
    return Decision(kind=Kind.CHANGE, decision="done", reason=what, member_id=actor.member_id, who=actor.name)


async def append(scope: Scope, *decisions: Decision) -> None:
    await scope.run("audit.append", [decision.model_dump(mode="json") for decision in decisions])


async def recent(
    scope: Scope,
    *,
    agent_id: UUID | None = None,
    session_id: UUID | None = None,
    kind: Kind | None = None,
    channel: Channel | None = None,
    tool: str | None = None,
    decision: str | None = None,
    since: datetime | None = None,
    who: str | None = None,
    before: tuple[datetime, UUID] | None = None,
    limit: int = 50,
) -> list[Decision]:
    """The latest decisions that match, newest first. The tool is as a chat or a grant names it, or `SERVER/*`.

    `who` is a name that an entry has, or a member's present name or id. A first name is enough.
    """
    wanted = (agent_id, session_id, kind, channel, tool and tool.strip(), decision, since)
    return await scope.all(Decision, "audit.recent", *wanted, limit, *(before or (None, None)), who)
