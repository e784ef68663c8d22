"""Removing an agent, with all that is its own."""

from functools import partial

from pydantic import BaseModel, Field

from knowledge import agents, tables
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.fleet import environment
from knowledge.giving_way import giving_way
from policy.errors import RefusedError


class Removal(BaseModel, frozen=True):
    goes: dict[str, int] = Field(
        description="How many it has of each kind of thing. Its soul, note, grants and choice of models go too."
    )
    obstacles: list[str] = Field(description="It cannot be removed while there is one.")


async def preview(scope: Scope, agent: Agent, lost_seconds: float) -> Removal:
    [counts] = await scope.records("agent_removal.counts", agent.id)
    [held] = await scope.records("agent_removal.obstacles", agent.id, lost_seconds)
    obstacles = {
        "It is the default agent. Make another the default first.": agent.is_default,
        f"It answers {', '.join(held['numbers'])}. Give each line to another agent, or remove it.": held[
            "numbers"
        ],
        "It is in a conversation, a call or a run. Wait until that is over.": held["is_busy"],
        "Its roles are running. Stop the agent first.": held["is_hosted"],
    }
    return Removal(
        goes={kind: count for kind, count in counts.items() if count},
        obstacles=[said for said, holds in obstacles.items() if holds],
    )


async def remove(scope: Scope, agent: Agent, lost_seconds: float) -> Removal:
    """Returns what went."""
    await tables.lift_limits(scope)
    return await giving_way(scope, partial(_remove, scope, agent, lost_seconds))


async def _remove(scope: Scope, agent: Agent, lost_seconds: float) -> Removal:
    # From here on it gets no new line or session, and cannot become the default.
    await scope.run("agent_removal.hold", agent.id)
    removal = await preview(scope, await agents.find(scope, agent.id), lost_seconds)
    if removal.obstacles:
        raise RefusedError(f"{agent.name} was not removed.", " ".join(removal.obstacles))
    await scope.run("agent_removal.delete_sessions", agent.id)
    await scope.run("agent_removal.delete", agent.id, environment.key_name(agent.id, ""))
    return removal
