"""How an agent consolidates, and how much it has yet to read."""

from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.learning import consolidation, preferences
from knowledge.model_choices import Stage
from voice_agent.models.keys import Keys
from voice_agent.models.selection import for_learning, label
from voice_agent.runtime.settings import Settings


class ConsolidationOverview(preferences.Consolidation, frozen=True):
    model: str
    unread: int
    requests_today: int
    daily_requests: int


async def overview(scope: Scope, agent: Agent, settings: Settings) -> ConsolidationOverview:
    return ConsolidationOverview(
        **dict(await preferences.consolidation(scope, agent.id)),
        model=label(for_learning(agent.models, await Keys.load(scope, settings))[Stage.LLM][0]),
        unread=len(await consolidation.waiting(scope, agent)),
        requests_today=await preferences.spent_today(scope),
        daily_requests=settings.daily_learning_calls,
    )
