"""The effective policy of a conversation: grants first, then routes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from policy.channels import Channel
from policy.routes import Pin, Routed, route
from policy.tools import Decision, Grant, Offered, ToolFacts, Withheld, authorise, withheld


class Inputs(NamedTuple):
    """What is stored about one agent."""

    tools: Sequence[ToolFacts]
    grants: Sequence[Grant] = ()
    pins: Sequence[Pin] = ()


@dataclass(frozen=True)
class Policy:
    """The outcome for one channel. A session stores it as its snapshot."""

    channel: Channel
    tools: tuple[Offered, ...]
    withheld: tuple[Withheld, ...]
    routes: dict[str, Routed]

    def offered(self, name: str) -> Offered | None:
        return next((tool for tool in self.tools if tool.name == name), None)


def resolve(channel: Channel, inputs: Inputs) -> Policy:
    return _routed(channel, authorise(channel, inputs.tools, inputs.grants), inputs)


def inherit(parent: Policy, target: Inputs) -> Policy:
    """A subagent's policy: what its parent has and its own agent is allowed, routed again."""
    parents = {tool.name: tool for tool in parent.tools}
    decisions = authorise(Channel.SUBAGENT, target.tools, target.grants)
    for name, own in decisions.items():
        if isinstance(own, Offered):
            if name in parents and parents[name].fingerprint == own.fingerprint:
                decisions[name] = replace(own, approval=own.approval or parents[name].approval)
            else:
                decisions[name] = withheld(own, "its parent does not have it")
    return _routed(Channel.SUBAGENT, decisions, target)


def current_decision(offered: Offered, now: Mapping[str, Decision]) -> Decision:
    """What has become of a tool in a live session's snapshot. It can be lost or made stricter, no more."""
    current = now.get(offered.name)
    if current is None:
        return withheld(offered, "it no longer exists")
    if isinstance(current, Withheld):
        return current
    if current.fingerprint != offered.fingerprint:
        return withheld(offered, "it has changed since the session began")
    return replace(offered, approval=offered.approval or current.approval)


def _routed(channel: Channel, decisions: Mapping[str, Decision], inputs: Inputs) -> Policy:
    after, routes = route(decisions, inputs.tools, inputs.pins)
    ordered = [after[name] for name in sorted(after)]
    return Policy(
        channel,
        tuple(decision for decision in ordered if isinstance(decision, Offered)),
        tuple(decision for decision in ordered if isinstance(decision, Withheld)),
        routes,
    )
