"""Which tools a conversation gets, and why."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from pydantic import BaseModel

from policy.channels import Capability, Channel, ceiling

EVERY_TOOL = "*"


class Effect(StrEnum):
    ALLOW = "allow"
    DENY = "deny"


class ToolSpec(BaseModel, frozen=True):
    """All that policy and a model know of a tool."""

    name: str
    description: str
    parameters: dict[str, Any]
    capability: Capability
    default_channels: frozenset[Channel] = frozenset()


class Grant(BaseModel, frozen=True):
    tool: str
    channel: Channel
    effect: Effect


class Offered(BaseModel, frozen=True):
    name: str
    server: str | None = None
    tool: str
    approval: bool = False
    reason: str


class Withheld(BaseModel, frozen=True):
    name: str
    reason: str


class Policy(BaseModel, frozen=True):
    """The outcome for one channel. A session stores it as its snapshot."""

    channel: Channel
    tools: tuple[Offered, ...]
    withheld: tuple[Withheld, ...]
    routes: dict[str, str] = {}

    def offered(self, name: str) -> Offered | None:
        return next((tool for tool in self.tools if tool.name == name), None)


def decide(channel: Channel, spec: ToolSpec, grants: Iterable[Grant]) -> Offered | Withheld:
    """The ceiling beats a denial, a denial beats an allowance, and a tool with neither is withheld."""
    if spec.capability not in ceiling(channel):
        kind = spec.capability.replace("_", " ")
        return Withheld(name=spec.name, reason=f"{channel} never has tools for {kind}")
    held = {(grant.tool, grant.effect) for grant in grants if grant.channel is channel}
    for pattern in (spec.name, EVERY_TOOL):
        if (pattern, Effect.DENY) in held:
            return Withheld(name=spec.name, reason=f"denied on {channel} by the grant for {pattern}")
    if (spec.name, Effect.ALLOW) in held:
        return Offered(name=spec.name, tool=spec.name, reason=f"allowed on {channel} by a grant")
    if channel in spec.default_channels:
        return Offered(name=spec.name, tool=spec.name, reason=f"built in, and on by default on {channel}")
    return Withheld(name=spec.name, reason=f"not granted on {channel}")


def resolve(channel: Channel, specs: Iterable[ToolSpec], grants: Iterable[Grant]) -> Policy:
    held = [grant for grant in grants if grant.channel is channel]
    decisions = [decide(channel, spec, held) for spec in sorted(specs, key=lambda spec: spec.name)]
    return Policy(
        channel=channel,
        tools=tuple(decision for decision in decisions if isinstance(decision, Offered)),
        withheld=tuple(decision for decision in decisions if isinstance(decision, Withheld)),
    )
