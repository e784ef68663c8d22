"""Which tools a conversation gets, and why.

Facts, grants and outcomes are tuples and plain classes, since a join goes through hundreds of each.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from policy.channels import Capability, Channel, ceiling

EVERY_TOOL = "*"


class Effect(StrEnum):
    ALLOW = "allow"
    DENY = "deny"


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class Route(NamedTuple):
    """A tool's place among those that do the same thing. The lowest priority number comes first."""

    action: str
    source: str
    priority: int


class ToolFacts(NamedTuple):
    """All that policy knows of a tool. None of it is a server's own claim."""

    # What the model calls it, and what its server does.
    name: str
    tool: str
    server: str | None = None
    capability: Capability = Capability.GENERAL
    risk: Risk = Risk.HIGH
    read_only: bool = False
    default_channels: frozenset[Channel] = frozenset()
    route: Route | None = None
    # Of a server's tool: a digest of its description and its schema.
    fingerprint: str | None = None
    # Why it cannot be offered whatever the grants say.
    unusable: str | None = None
    # Whether the last attempt to reach its server failed.
    failing: bool = False


@dataclass(frozen=True, slots=True)
class Grant:
    # A built-in tool's name, `SERVER/TOOL`, `SERVER/*`, or in a denial `*`.
    tool: str
    channel: Channel
    effect: Effect
    # None leaves it to the tool's risk.
    approval: bool | None = None
    # The fingerprint of each server tool that the owner had before them when they allowed it.
    seen: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Decided:
    name: str
    server: str | None
    tool: str

    @property
    def address(self) -> str:
        return address(self.server, self.tool)


@dataclass(frozen=True, slots=True)
class Offered(_Decided):
    approval: bool
    risk: Risk
    read_only: bool
    fingerprint: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class Withheld(_Decided):
    reason: str


Decision = Offered | Withheld
_Held = Mapping[tuple[str, Effect], Sequence[Grant]]


def authorise(channel: Channel, tools: Iterable[ToolFacts], grants: Iterable[Grant]) -> dict[str, Decision]:
    """Each tool's fate by its name, before any route chooses among those that are allowed."""
    held: dict[tuple[str, Effect], list[Grant]] = {}
    for grant in grants:
        if grant.channel is channel:
            held.setdefault((grant.tool, grant.effect), []).append(grant)
    return {facts.name: _decide(channel, facts, held) for facts in tools}


def address(server: str | None, tool: str) -> str:
    """What a grant calls a tool."""
    return f"{server}/{tool}" if server else tool


def withheld(tool: ToolFacts | Offered, reason: str) -> Withheld:
    return Withheld(tool.name, tool.server, tool.tool, reason)


def ungranted(channel: Channel) -> str:
    return f"not granted on {channel}"


def _decide(channel: Channel, facts: ToolFacts, held: _Held) -> Decision:
    """The ceiling beats a denial, a denial beats an allowance, and a tool with neither is withheld."""
    if facts.capability not in ceiling(channel):
        return withheld(facts, f"{channel} never has tools for {facts.capability.replace('_', ' ')}")
    patterns = (address(facts.server, facts.tool), f"{facts.server}/*") if facts.server else (facts.tool,)
    for pattern in (*patterns, EVERY_TOOL):
        if (pattern, Effect.DENY) in held:
            return withheld(facts, f"denied on {channel} by the grant for {pattern}")
    allowances = [grant for pattern in patterns for grant in held.get((pattern, Effect.ALLOW), ())]
    if not allowances and channel not in facts.default_channels:
        return withheld(facts, ungranted(channel))
    if facts.unusable:
        return withheld(facts, facts.unusable)
    if not allowances:
        return _offered(facts, facts.risk is Risk.HIGH, f"built in, and on by default on {channel}")
    if facts.server and all(grant.seen.get(facts.tool) != facts.fingerprint for grant in allowances):
        news = "has changed" if any(facts.tool in grant.seen for grant in allowances) else "is new"
        return withheld(facts, f"it {news} since it was granted: see `voice-agent mcp review {facts.server}`")
    # The grant that names the tool speaks for it, over one for its whole server.
    nearest = allowances[0].tool
    approval = any(
        facts.risk is Risk.HIGH if grant.approval is None else grant.approval
        for grant in allowances
        if grant.tool == nearest
    )
    return _offered(facts, approval, f"allowed on {channel} by the grant for {nearest}")


def _offered(facts: ToolFacts, approval: bool, reason: str) -> Offered:
    return Offered(
        facts.name, facts.server, facts.tool, approval, facts.risk, facts.read_only, facts.fingerprint, reason
    )
