"""The memories that always stand in the owner's prompt."""

from pydantic import BaseModel, Field

from knowledge import memories
from knowledge.agents import Agent
from knowledge.database import Scope
from policy.channels import Channel
from voice_agent.conversation.prompt import within
from voice_agent.runtime.settings import Settings


class Maxims(BaseModel, frozen=True):
    categories: list[str]
    maxims: list[str]
    left_out: int = Field(description="How many do not fit, and are recalled like other memories.")


async def standing(scope: Scope, agent: Agent, settings: Settings) -> Maxims:
    every = await memories.maxims(scope, agent, Channel.OWNER_VOICE, None)
    kept = within(every, settings.maxim_characters)
    return Maxims(categories=list(agent.maxim_categories), maxims=kept, left_out=len(every) - len(kept))
