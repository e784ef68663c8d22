"""A partition holds passages that the same conversations may find, so that what is hidden never crowds out the rest.

The tables call it `shelf`.
"""

import hashlib
from uuid import UUID, uuid5

from knowledge.agents import Agent
from policy.channels import Audience, Channel, audiences, tells_sensitive


def of_turns(agent_id: UUID) -> UUID:
    return uuid5(agent_id, "turns")


def of_memories(holder: UUID, audience: Audience, *, restricted: bool = False) -> UUID:
    """The holder is an agent, or for a shared memory its account.

    A memory is `restricted` if it is not always told to its audience: it is sensitive, or it names contacts.
    """
    whole = uuid5(holder, audience)
    # Not by uuid5, which a migration could not compute.
    return UUID(bytes=hashlib.sha256(whole.bytes).digest()[:16]) if restricted else whole


def of_memories_on(channel: Channel, agent: Agent, *, for_a_call: bool = False) -> list[UUID]:
    """Those that may be told whole. A caller's own memories are in none of them, and are looked up by contact."""
    told = audiences(channel)
    kinds = [(audience, False) for audience in sorted(told)]
    if Audience.OWNER in told:
        kinds.append((Audience.VERIFIED, True))
        if tells_sensitive(channel) and not for_a_call:
            kinds.append((Audience.OWNER, True))
    return [
        of_memories(holder, audience, restricted=restricted)
        for holder in (agent.id, agent.account_id)
        for audience, restricted in kinds
    ]
