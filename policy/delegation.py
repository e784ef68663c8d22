"""Whether a subagent may be started, and what it inherits."""

from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from policy.channels import Channel
from policy.resolution import Policy


class Caps(NamedTuple):
    depth: int
    fan_out: int
    active: int


class Ancestor(NamedTuple):
    agent_id: UUID
    channel: Channel


@dataclass(frozen=True)
class Inherited:
    # The parent's snapshot.
    policy: Policy
    # A revocation for any of them cuts into the child too.
    ancestors: tuple[Ancestor, ...]


def why_not(depth: int, siblings: int, active: int, caps: Caps) -> str | None:
    """`depth` is the child's; the counts are without it."""
    if depth > caps.depth:
        return f"Subagents go {caps.depth} deep at most (VOICE_AGENT_SUBAGENT_DEPTH)."
    if siblings >= caps.fan_out:
        return (
            f"One run or conversation starts {caps.fan_out} subagents at most (VOICE_AGENT_SUBAGENT_FAN_OUT)."
        )
    if active >= caps.active:
        return f"This account has {caps.active} subagents at work, its limit (VOICE_AGENT_ACTIVE_SUBAGENTS)."
    return None
