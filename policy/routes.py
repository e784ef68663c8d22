"""Of several tools that do the same thing, the one that a conversation gets. A route only ever takes away."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from policy.tools import Decision, Offered, Route, ToolFacts, withheld


@dataclass(frozen=True)
class Pin:
    """An agent's preference for an action. An action without one is automatic."""

    action: str
    source: str
    server: str


@dataclass(frozen=True)
class Routed:
    """How an action came out. With no `name`, the conversation cannot do it."""

    mode: Literal["automatic", "pinned"]
    name: str | None
    source: str | None
    server: str | None
    tool: str | None
    reason: str


def route(
    decisions: Mapping[str, Decision], tools: Iterable[ToolFacts], pins: Iterable[Pin]
) -> tuple[dict[str, Decision], dict[str, Routed]]:
    pinned = {pin.action: pin for pin in pins}
    candidates: dict[str, list[tuple[Route, ToolFacts]]] = {action: [] for action in pinned}
    for facts in tools:
        if facts.route:
            candidates.setdefault(facts.route.action, []).append((facts.route, facts))
    after, routes = dict(decisions), {}
    for action, implementations in sorted(candidates.items()):
        implementations.sort(key=lambda pair: (pair[0].priority, pair[1].name))
        pin = pinned.get(action)
        outcome = _pinned(pin, implementations, decisions) if pin else _automatic(implementations, decisions)
        routes[action] = outcome
        for _, facts in implementations:
            if facts.name != outcome.name and isinstance(decisions[facts.name], Offered):
                if pin:
                    reason = f"{action} is pinned to {pin.server}"
                else:
                    reason = _FAILING if facts.failing else f"{action} goes to {outcome.server}"
                after[facts.name] = withheld(facts, reason)
    return after, routes


_FAILING = "its server failed when it was last tried"


def _automatic(implementations: list[tuple[Route, ToolFacts]], decisions: Mapping[str, Decision]) -> Routed:
    for place, facts in implementations:
        if _obstacle(facts, decisions) is None:
            reason = "the first in the catalog that is allowed and available"
            return Routed("automatic", facts.name, place.source, facts.server, facts.tool, reason)
    return Routed("automatic", None, None, None, None, "none of its tools is allowed and available")


def _pinned(
    pin: Pin, implementations: list[tuple[Route, ToolFacts]], decisions: Mapping[str, Decision]
) -> Routed:
    obstacle: str | None = f"there is no {pin.source} server of that name with such a tool"
    for place, facts in implementations:
        if (place.source, facts.server) == (pin.source, pin.server):
            if (obstacle := _obstacle(facts, decisions)) is None:
                return Routed(
                    "pinned", facts.name, pin.source, pin.server, facts.tool, f"pinned to {pin.server}"
                )
            break
    return Routed(
        "pinned", None, pin.source, pin.server, None, f"pinned to {pin.server}, and closed: {obstacle}"
    )


def _obstacle(facts: ToolFacts, decisions: Mapping[str, Decision]) -> str | None:
    decision = decisions[facts.name]
    if not isinstance(decision, Offered):
        return decision.reason
    return _FAILING if facts.failing else None
