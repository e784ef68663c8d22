"""Which runner hosts which agent's roles. A host is known by its public key. All of this is for the operator."""

from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Scope


class HostedAgent(BaseModel, frozen=True):
    account_id: UUID
    agent_id: UUID
    revision: int
    # It is paused, or its parent has yet to boot.
    waits: bool
    # It has stopped, or has no roles left.
    over: bool
    has_requests: bool
    has_events: bool


async def autostart(scope: Scope) -> None:
    """Boot again each failed agent whose manifest asks for that."""
    await scope.run("fleet.autostart")


async def claim(scope: Scope, host: bytes, seconds: float) -> None:
    """Renew this host's claims, and take over those that have run out."""
    await scope.run("fleet.claim", host, seconds)


async def hosted(scope: Scope, host: bytes) -> list[HostedAgent]:
    return await scope.all(HostedAgent, "fleet.hosted", host)


async def release(scope: Scope, host: bytes, agent_id: UUID | None) -> None:
    """One agent, or all of this host's."""
    await scope.run("fleet.release", host, agent_id)
