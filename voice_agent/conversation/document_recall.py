"""The passages of documents that bear on a conversation's latest words."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

from knowledge.database import Database
from knowledge.recall import document_search
from knowledge.recall.document_entries import Subject
from knowledge.recall.document_search import FoundPassage, Query, Visible
from knowledge.recall.search import Meaning, Reach
from voice_agent.language import questions
from voice_agent.language.subjects import Subjects


class DocumentRecall:
    def __init__(
        self, database: Database, reach: Reach, meaning: Callable[[str], Awaitable[Meaning | None]]
    ) -> None:
        self._database = database
        self._reach = reach
        self._meaning = meaning
        # None until it has been read.
        self.visible: list[Visible] | None = None
        self._listed: list[Subject] = []
        self._subjects: dict[str, Subjects] = {}
        self._reading = asyncio.Lock()
        # When a document that the conversation could use was last changed or taken from it, by time.time.
        self.withdrawn_at = 0.0

    async def refresh(self, *, only_once: bool = False) -> None:
        """Which documents there are. A search asks Postgres again who may see them."""
        async with self._reading:
            if only_once and self.visible is not None:
                return
            async with self._database.account(self._reach.agent.account_id) as scope:
                now = await document_search.visible(scope, self._reach)
                if now and now != self.visible:
                    self._listed, self._subjects = await document_search.subjects(scope, now), {}
            if not set(self.visible or ()) <= set(now):
                self.withdrawn_at = time.time()
            self.visible = now

    def holds(self, passage: FoundPassage) -> bool:
        return any(
            (one.document_id, one.updated_at) == (passage.document_id, passage.at)
            for one in self.visible or ()
        )

    async def search(
        self, turns: Sequence[str], language: str, limit: int, embedding_seconds: float
    ) -> AsyncIterator[list[FoundPassage]]:
        """For the last of the turns. An embedder that takes longer has keywords alone go first."""
        if self.visible is None:
            await self.refresh(only_once=True)
        if not self.visible:
            yield []
            return
        language = questions.language_of(turns[-1], language)
        if language not in self._subjects:
            self._subjects[language] = Subjects(self._listed, language)
        query = _query(turns, self._subjects[language], language)
        if query is None:
            yield []
            return
        embedding = asyncio.ensure_future(self._meaning(query.gist))
        try:
            in_time, _ = await asyncio.wait([embedding], timeout=embedding_seconds)
            if not in_time:
                yield await self._find(query, None, limit)
            if (meaning := await embedding) or in_time:
                yield await self._find(query, meaning, limit)
        finally:
            embedding.cancel()

    async def _find(self, query: Query, meaning: Meaning | None, limit: int) -> list[FoundPassage]:
        async with self._database.account(self._reach.agent.account_id) as scope:
            return await document_search.find(scope, self._reach, self.visible or (), query, meaning, limit)


def _query(turns: Sequence[str], subjects: Subjects, language: str) -> Query | None:
    if questions.is_small_talk(turns[-1], language):
        return None
    gist, followed = questions.gist(turns[-1], language), subjects.followed(turns)
    for subject, _ in [one for one in followed if one[0].is_name][:1]:
        gist = subjects.without_name(gist, subject)
    keywords = questions.keywords(gist, language)
    meant = [
        subject for subject, likely in followed if likely >= document_search.MEANT and not subject.is_name
    ]
    if meant and not questions.names_a_thing(keywords) and questions.points_back(gist, language):
        # "How long does that take?"
        gist = f"{gist} {questions.plain(meant[0].name, language)}"
        keywords = questions.keywords(gist, language)
    return Query(gist, keywords, followed, subjects.names)
