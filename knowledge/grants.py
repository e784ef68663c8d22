"""What the owner allowed or denied an agent: one grant for each tool and channel."""

from collections.abc import Iterable
from uuid import UUID

from knowledge import audit
from knowledge.database import Scope
from policy.channels import Channel
from policy.tools import Grant


async def of_agent(scope: Scope, agent_id: UUID) -> list[Grant]:
    return await scope.all(Grant, "grants.list", agent_id)


async def put(scope: Scope, agent_id: UUID, grants: Iterable[Grant]) -> None:
    """Each replaces the grant for the same tool and channel."""
    for grant in grants:
        await scope.run("grants.put", agent_id, grant.channel, grant.tool, grant.effect)
        await _audit(scope, agent_id, grant, grant.effect, "set by the owner")


async def remove(scope: Scope, agent_id: UUID, tool: str, channels: Iterable[Channel]) -> list[Grant]:
    removed = await scope.all(Grant, "grants.remove", agent_id, tool, list(channels))
    for grant in removed:
        await _audit(scope, agent_id, grant, "removed", f"the owner removed the grant to {grant.effect}")
    return removed


async def _audit(scope: Scope, agent_id: UUID, grant: Grant, decision: str, reason: str) -> None:
    await audit.append(
        scope,
        audit.Decision(
            kind=audit.Kind.GRANT,
            agent_id=agent_id,
            channel=grant.channel,
            tool=grant.tool,
            decision=decision,
            reason=reason,
        ),
    )
