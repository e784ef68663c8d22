"""The memories that bear on what was just said: by keywords and by meaning, under a deadline."""

import asyncio
import logging
from collections import Counter
from uuid import UUID

from knowledge import memories
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.memories import Memory
from policy.channels import Channel
from policy.errors import UnavailableError
from voice_agent.models.embedder import Embedder

logger = logging.getLogger(__name__)

_MOST = 5
_CHARACTERS = 4000
_SEARCH_SECONDS = 2.0
_RANK_OFFSET = 60
_SLICES = 10


class Recall:
    def __init__(self, database: Database, agent: Agent, channel: Channel, embedder: Embedder | None) -> None:
        self._database = database
        self._agent = agent
        self._channel = channel
        self._embedder = embedder
        self._running: set[asyncio.Task[list[Memory] | None]] = set()

    async def within(self, text: str, seconds: float) -> list[Memory] | None:
        """What is found by the deadline; None if neither way of searching answered."""
        searches = [asyncio.create_task(self._by_words(text))]
        if self._embedder:
            searches.append(asyncio.create_task(self._by_meaning(self._embedder, text)))
        # A late search is left to finish: cancelling a query would cost its connection.
        for search in searches:
            self._running.add(search)
            search.add_done_callback(self._running.discard)
        # In slices, so that time in which this process could not run is not held against the search.
        for _ in range(_SLICES):
            await asyncio.wait(searches, timeout=seconds / _SLICES)
        rankings = [found for search in searches if search.done() and (found := search.result()) is not None]
        return _fused(rankings) if rankings else None

    async def search(self, text: str) -> list[Memory]:
        """For the tool, which has more time than a turn, and must not pass an outage off as no match."""
        if (found := await self.within(text, _SEARCH_SECONDS)) is None:
            raise UnavailableError("The memories cannot be reached just now.")
        return found

    async def aclose(self) -> None:
        for search in self._running:
            search.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        if self._embedder:
            await self._embedder.aclose()

    async def _by_words(self, text: str) -> list[Memory] | None:
        try:
            async with self._database.account(self._agent.account_id) as scope:
                return await memories.with_words(scope, self._agent.id, self._channel, text, 2 * _MOST)
        except Exception:
            logger.warning("Recall by keywords failed", exc_info=True)
            return None

    async def _by_meaning(self, embedder: Embedder, text: str) -> list[Memory] | None:
        try:
            [vector] = await embedder.embed([text])
            async with self._database.account(self._agent.account_id) as scope:
                return await memories.near(
                    scope, self._agent.id, self._channel, embedder.name, vector, 2 * _MOST
                )
        except Exception:
            logger.warning("Recall by meaning failed", exc_info=True)
            return None


def _fused(rankings: list[list[Memory]]) -> list[Memory]:
    """Reciprocal rank fusion, then as many as fit the turn's share of the prompt."""
    by_id = {memory.id: memory for ranking in rankings for memory in ranking}
    scores: Counter[UUID] = Counter()
    for ranking in rankings:
        for rank, memory in enumerate(ranking):
            scores[memory.id] += 1_000_000 // (_RANK_OFFSET + rank)
    best: list[Memory] = []
    for memory_id, _ in scores.most_common(_MOST):
        if not best or sum(len(memory.text) for memory in (*best, by_id[memory_id])) <= _CHARACTERS:
            best.append(by_id[memory_id])
    return best
