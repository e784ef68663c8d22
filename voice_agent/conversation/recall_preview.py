"""Recall outside a conversation, for an owner who wants to see what it finds."""

import contextlib
from collections.abc import Sequence

from knowledge import accounts
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.recall.document_search import FoundPassage
from knowledge.recall.search import Found, Reach
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.conversation.recall import Recall
from voice_agent.models import embedder as embedders
from voice_agent.models.embedder import Embedder
from voice_agent.models.keys import Keys
from voice_agent.models.selection import select
from voice_agent.runtime.settings import Settings

_SEARCH_SECONDS = 30


async def served_embedder(database: Database, settings: Settings, agent: Agent) -> Embedder | None:
    """The one that a conversation would ask. Without one, recall has keywords alone."""
    async with database.account(agent.account_id) as scope:
        keys = await Keys.load(scope, settings)
    try:
        return embedders.selected(select(agent.models, keys), keys)
    except VoiceAgentError:
        return None


async def searched(
    database: Database, reach: Reach, embedder: Embedder | None, queries: Sequence[str], limit: int
) -> list[list[Found]]:
    """As a live conversation would, had it no deadline. It closes the embedder."""
    async with database.account(reach.agent.account_id) as scope:
        account = await accounts.current(scope)
    results = []
    async with contextlib.aclosing(Recall(database, reach, embedder, account.time_zone)) as recall:
        for query in queries:
            if (found := await recall.within(query, _SEARCH_SECONDS, limit)) is None:
                raise UnavailableError("The search failed.", "Run `voice-agent doctor`.")
            passages = [one for one in found if isinstance(one, FoundPassage)]
            # Passages get the places that are left, and at least a third of them.
            own = found[: len(found) - len(passages)][: limit - min(len(passages), limit // 3)]
            results.append([*own, *passages][:limit])
    return results


async def searched_documents(
    database: Database,
    reach: Reach,
    embedder: Embedder | None,
    conversations: Sequence[Sequence[str]],
    limit: int,
) -> list[list[FoundPassage]]:
    """For the last turn of each, as a live conversation would, had it no deadline. It closes the embedder."""
    results = []
    async with contextlib.aclosing(Recall(database, reach, embedder, "UTC")) as recall:
        for *earlier, question in conversations:
            recall.earlier = earlier
            results.append(await recall.search_documents(question, limit, _SEARCH_SECONDS))
    return results
