"""What the owner allowed, denied and preferred for an agent: one grant for each tool and channel."""

import json
from collections.abc import Iterable, Mapping
from uuid import UUID

import asyncpg

from knowledge import audit
from knowledge.database import Scope
from policy.channels import Channel
from policy.routes import Pin
from policy.tools import Effect, Grant

_APPROVAL = {None: "", True: ", with approval", False: ", without approval"}


async def of_agent(scope: Scope, agent_id: UUID) -> list[Grant]:
    return [_grant(record) for record in await scope.records("grants.list", agent_id)]


async def put(scope: Scope, agent_id: UUID, grants: Iterable[Grant]) -> None:
    """Each replaces the grant for the same tool and channel."""
    for grant in grants:
        await scope.run(
            "grants.put", agent_id, grant.channel, grant.tool, grant.effect, grant.approval, dict(grant.seen)
        )
        await _audit(scope, agent_id, grant, grant.effect, f"set by the owner{_APPROVAL[grant.approval]}")


async def remove(scope: Scope, agent_id: UUID, tool: str, channels: Iterable[Channel]) -> list[Grant]:
    removed = [
        _grant(record) for record in await scope.records("grants.remove", agent_id, tool, list(channels))
    ]
    for grant in removed:
        await _audit(scope, agent_id, grant, "removed", f"the owner removed the grant to {grant.effect}")
    return removed


async def allowing(scope: Scope, server: str) -> list[tuple[UUID, Grant]]:
    """Every agent's allowances for this server's tools."""
    return [
        (record["agent_id"], _grant(record))
        for record in await scope.records("grants.allowing", f"{server}/")
    ]


async def mark_seen(scope: Scope, agent_id: UUID, grant: Grant, fingerprints: Mapping[str, str]) -> None:
    await scope.run("grants.mark_seen", agent_id, grant.channel, grant.tool, dict(fingerprints))
    await _audit(
        scope, agent_id, grant, "reviewed", f"the owner accepted {len(fingerprints)} changed or new tools"
    )


async def pin(scope: Scope, agent_id: UUID, action: str, to: Pin | None) -> None:
    """None makes the action automatic."""
    await scope.run("grants.unpin", agent_id, action)
    if to:
        await scope.run("grants.pin", agent_id, action, to.source, to.server)
    entry = audit.Decision(
        kind=audit.Kind.ROUTE,
        agent_id=agent_id,
        tool=action,
        decision="pinned" if to else "automatic",
        reason=f"set by the owner, to {to.server} ({to.source})" if to else "set by the owner",
    )
    await audit.append(scope, entry)


def _grant(record: asyncpg.Record) -> Grant:
    return Grant(
        record["tool"],
        Channel(record["channel"]),
        Effect(record["effect"]),
        record["approval"],
        json.loads(record["seen"]),
    )


async def _audit(scope: Scope, agent_id: UUID, grant: Grant, decision: str, reason: str) -> None:
    entry = audit.Decision(
        kind=audit.Kind.GRANT,
        agent_id=agent_id,
        channel=grant.channel,
        tool=grant.tool,
        decision=decision,
        reason=reason,
    )
    await audit.append(scope, entry)
