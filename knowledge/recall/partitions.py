"""A partition holds passages that the same conversations may find, so that what is hidden never crowds out the rest.

The tables call it `shelf`.
"""

from uuid import UUID, uuid5

from knowledge.agents import Agent
from policy.channels import Audience, Channel, audiences


def of_turns(agent_id: UUID) -> UUID:
    return uuid5(agent_id, "turns")


def of_memories(holder: UUID, audience: Audience) -> UUID:
    """The holder is an agent, or for a shared memory its account."""
    return uuid5(holder, audience)


def of_memories_on(channel: Channel, agent: Agent) -> list[UUID]:
    return [
        of_memories(holder, audience)
        for holder in (agent.id, agent.account_id)
        for audience in sorted(audiences(channel))
    ]
