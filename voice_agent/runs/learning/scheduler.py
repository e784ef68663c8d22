"""Queues the consolidations and reflections that are due, and prunes. Every runner does this."""

import logging

from knowledge import agents
from knowledge.database import Database, DatabaseAwayError
from knowledge.learning import consolidation, preferences, reflection
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)


async def start_due(database: Database, settings: Settings) -> None:
    async with database.operator() as scope:
        wanted = await preferences.learning_agents(scope)
    for account_id, agent_id, consolidates, reflects in wanted:
        try:
            async with database.account(account_id) as scope:
                agent = await agents.find(scope, agent_id)
                if consolidates:
                    limits = settings.learning_seconds, settings.idle_seconds, settings.daily_learning_calls
                    await consolidation.start_due(scope, agent, *limits)
                    await consolidation.prune(scope, agent)
                if reflects:
                    await reflection.start_due(scope, agent)
        except DatabaseAwayError:
            raise
        except Exception:
            logger.exception("The learning of agent %s could not be looked after", agent_id)
