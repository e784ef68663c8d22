"""An account's agents as a tree, each with what its roles offer and what is wrong with them."""

from collections.abc import Sequence

from pydantic import BaseModel

from knowledge import agents, grants
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.fleet import declarations, events, lifecycle
from policy.lifecycle import State
from policy.tools import Effect
from voice_agent.fleet import role_capabilities


class DescribedRole(BaseModel, frozen=True):
    """One role of an agent."""

    name: str
    active: bool
    reason: str | None
    requires: list[str]
    commands: list[str]
    events: list[str]


class Described(BaseModel, frozen=True):
    """An agent, as `agent describe` prints it. `agent apply` adds `warnings`."""

    name: str
    id: str
    master_id: str | None
    state: State
    state_reason: str | None
    degraded: bool
    """A role is disabled, or none is active. The agent works on without them."""
    reasons: list[str]
    autostart: bool
    conversational: bool
    hosted: bool
    """Whether a runner has started its roles."""
    roles: list[DescribedRole]
    capabilities: list[str]
    """Those of its active roles, as are its commands and events."""
    commands: list[str]
    ungranted_commands: list[str]
    events: list[str]
    held_events: int
    """How many events wait."""
    degraded_agents: list[str]
    """The names of the degraded agents among itself and all below it."""
    subordinates: list["Described"]


async def describe(scope: Scope, tops: Sequence[Agent] | None = None) -> list[Described]:
    """These agents' trees, or every root's."""
    await lifecycle.settle(scope)
    every = await agents.every(scope)
    now = {one.id: one for one in every}
    wanted = (
        [one for one in every if one.master_id is None] if tops is None else [now[one.id] for one in tops]
    )
    return [await _described(scope, one, every) for one in wanted]


async def _described(scope: Scope, agent: Agent, every: Sequence[Agent]) -> Described:
    declared = await declarations.of(scope, agent.id)
    roles, problems = (declared.roles, declared.problems) if declared else ([], {})
    active = [role for role in roles if role.name not in problems]
    reasons = [
        f"The role {role.name} is disabled. {problems[role.name]}" for role in roles if role.name in problems
    ]
    if roles and not active:
        reasons.append("None of its roles is active.")
    commands = [command.name for role in active for command in role.commands]
    allowed = {grant.tool for grant in await grants.of_agent(scope, agent.id) if grant.effect is Effect.ALLOW}
    below = [await _described(scope, one, every) for one in every if one.master_id == agent.id]
    return Described(
        name=agent.name,
        id=_id(agent),
        master_id=next((_id(one) for one in every if one.id == agent.master_id), None),
        state=agent.state,
        state_reason=agent.state_reason,
        degraded=bool(reasons),
        reasons=reasons,
        autostart=declared.manifest.autostart if declared else True,
        conversational=agent.conversational,
        hosted=bool(declared and declared.hosted),
        roles=[
            DescribedRole(
                name=role.name,
                active=role.name not in problems,
                reason=problems.get(role.name),
                requires=role.requires,
                commands=[command.name for command in role.commands],
                events=role.events,
            )
            for role in roles
        ],
        capabilities=role_capabilities.mounted(active),
        commands=commands,
        ungranted_commands=[name for name in commands if name not in allowed],
        events=list(dict.fromkeys(event for role in active for event in role.events)),
        held_events=await events.waiting(scope, agent.id),
        degraded_agents=[agent.name] * bool(reasons)
        + [name for one in below for name in one.degraded_agents],
        subordinates=below,
    )


def _id(agent: Agent) -> str:
    return agent.declared_id or str(agent.id)
