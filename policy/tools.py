"""Which tools a conversation gets, and why.

A join goes through hundreds of facts, grants and outcomes, and freezing each would take most of its time. So they
are plain classes, which nothing changes once they are made.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from policy.channels import SPOKEN_CHANNELS, Capability, Channel, ceiling

EVERY_TOOL = "*"


class Effect(StrEnum):
    ALLOW = "allow"
    DENY = "deny"


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


# Looking a member up on its enum is slow, too.
_ALLOW, _HIGH = Effect.ALLOW, Risk.HIGH
# Built-in tools whose approval no grant lifts.
ALWAYS_APPROVED = frozenset(
    {"remember", "correct_memory", "forget_memory", "erase_person", "schedule_call", "start_call_list"}
)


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
    # Of a server's tool: a digest of its description and its schema. Of a role's command: of its code.
    fingerprint: str | None = None
    # Why it cannot be offered whatever the grants say.
    unusable: str | None = None
    # Whether the last attempt to reach its server failed.
    failing: bool = False
    takes_minutes: bool = False


@dataclass(slots=True)
class Grant:
    # A built-in tool's name, `SERVER/TOOL`, `SERVER/*`, or in a denial `*`.
    tool: str
    channel: Channel
    effect: Effect
    # None leaves it to the tool's risk.
    approval: bool | None = None
    # The fingerprint of each server tool that the owner had before them when they allowed it.
    seen: Mapping[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class _Decided:
    name: str
    server: str | None
    tool: str

    @property
    def address(self) -> str:
        return address(self.server, self.tool)


@dataclass(slots=True)
class Offered(_Decided):
    approval: bool
    risk: Risk
    read_only: bool
    fingerprint: str | None
    reason: str


@dataclass(slots=True)
class Withheld(_Decided):
    reason: str


Decision = Offered | Withheld


def authorise(channel: Channel, tools: Iterable[ToolFacts], grants: Iterable[Grant]) -> dict[str, Decision]:
    """Each tool's fate by its name, before any route chooses among those that are allowed."""
    rules = _Rules(channel, grants)
    return {facts.name: rules.decide(facts) for facts in tools}


def address(server: str | None, tool: str) -> str:
    """What a grant calls a tool."""
    return f"{server}/{tool}" if server else tool


def withheld(tool: ToolFacts | Offered, reason: str) -> Withheld:
    return Withheld(tool.name, tool.server, tool.tool, reason)


def ungranted(channel: Channel) -> str:
    return f"not granted on {channel}"


class _Rules:
    def __init__(self, channel: Channel, grants: Iterable[Grant]) -> None:
        self._channel = channel
        self._reflecting = channel is Channel.REFLECTION
        self._spoken = channel in SPOKEN_CHANNELS
        self._on = f"on {channel}"
        self._ceiling = ceiling(channel)
        self._ungranted = ungranted(channel)
        self._denied: set[str] = set()
        self._allowed: dict[str, tuple[Grant, ...]] = {}
        for grant in grants:
            if grant.channel is not channel:
                continue
            if grant.effect is _ALLOW:
                self._allowed[grant.tool] = (*self._allowed.get(grant.tool, ()), grant)
            else:
                self._denied.add(grant.tool)

    def decide(self, facts: ToolFacts) -> Decision:
        """The ceiling beats a denial, a denial beats an allowance, and a tool with neither is withheld."""
        (
            name,
            tool,
            server,
            capability,
            risk,
            read_only,
            default_channels,
            _,
            fingerprint,
            unusable,
            _,
            slow,
        ) = facts
        if capability not in self._ceiling:
            return withheld(facts, f"{self._channel} never has tools for {capability.replace('_', ' ')}")
        own, whole = address(server, tool), f"{server}/*" if server else ""
        for pattern in (own, whole, EVERY_TOOL):
            if pattern in self._denied:
                return withheld(facts, f"denied {self._on} by the grant for {pattern}")
        for_tool, for_server = self._allowed.get(own, ()), self._allowed.get(whole, ())
        # The grant that names the tool speaks for it, over one for its whole server.
        nearest = for_tool or for_server
        if not nearest and self._channel not in default_channels:
            return withheld(facts, self._ungranted)
        if unusable:
            return withheld(facts, unusable)
        if slow and self._spoken:
            return withheld(facts, "it takes minutes, too long to wait in silence: use it in a chat or a run")
        always_approved = name in ALWAYS_APPROVED
        # Nobody is there to ask. Code bounds a reflection's edits instead, and the owner can undo them.
        risky = risk is _HIGH and not self._reflecting
        if not nearest:
            reason = f"{'from the App' if fingerprint else 'built in'}, and on by default {self._on}"
            return Offered(name, server, tool, always_approved or risky, risk, read_only, fingerprint, reason)
        if server:
            for grant in for_tool + for_server:
                if grant.seen.get(tool) == fingerprint:
                    break
            else:
                news = (
                    "has changed" if any(tool in grant.seen for grant in for_tool + for_server) else "is new"
                )
                return withheld(
                    facts, f"it {news} since it was granted: see `voice-agent mcp review {server}`"
                )
        approval = always_approved
        for grant in nearest:
            approval |= risky if grant.approval is None else grant.approval
        reason = f"allowed {self._on} by the grant for {nearest[0].tool}"
        return Offered(name, server, tool, approval, risk, read_only, fingerprint, reason)
