"""What bears on the words just said: searched for while they are being said, and waited for until a deadline."""

import asyncio
import logging
import time
from collections.abc import Callable, Container, Coroutine, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from knowledge.database import Database
from knowledge.recall import search, sketches
from knowledge.recall.document_search import FoundPassage
from knowledge.recall.question import Question, asked
from knowledge.recall.search import Found, Meaning, Reach
from policy.errors import UnavailableError
from voice_agent.conversation.document_recall import DocumentRecall
from voice_agent.language import recall_words
from voice_agent.language.sentences import same_words
from voice_agent.models.embedder import Embedder

logger = logging.getLogger(__name__)

MOST = 10
MOST_PASSAGES = 6
_TOOL_SECONDS = 2.0
# An embedder that takes longer is not waited for before keywords alone are tried.
_EMBEDDING_SECONDS = 0.02
_SLICES = 10
# A turn that was hidden when the sketches were read, and is no longer, is found by keywords alone for so long.
_SKETCH_SECONDS = 300


@dataclass
class _Search:
    text: str
    # The turn before it.
    after: Sequence[str]
    task: "asyncio.Task[None]"
    # By keywords alone at first, if the embedder is slow.
    found: list[Found] | None = None
    passages: list[FoundPassage] | None = None


class Recall:
    def __init__(self, database: Database, reach: Reach, embedder: Embedder | None, time_zone: str) -> None:
        self.documents = DocumentRecall(database, reach, self._meaning)
        # What both sides have said before the turn that is searched for, and in which language.
        self.earlier: list[str] = []
        self.language: Callable[[], str] = lambda: "en"
        # What the model has looked up since the other side last spoke.
        self.looked_up: list[FoundPassage] = []
        # The latest turn's id, if the documents were not searched for all of its words in time.
        self.unsearched = ""
        self._database = database
        self._reach = reach
        self._embedder = embedder
        self._zone = ZoneInfo(time_zone)
        self._speakers: list[str] | None = None
        self._sketches: sketches.Sketches | None = None
        # When to read them again, by time.monotonic. None before the first search, which may be the only one.
        self._sketches_due: float | None = None
        self._ahead: list[_Search] = []
        self._running: set[asyncio.Task[None]] = set()
        # What each of the conversation's turns was given, by the turn's id.
        self.of_turn: dict[str, list[Found]] = {}
        # The search of the latest turn that did not wait for it, by the turn's id.
        self._late: dict[str, _Search] = {}
        # The memories of turns that have left the prompt, whose summary may still hold them.
        self._summarised: dict[str, Found] = {}
        # When something that the conversation knew last ceased to hold, by time.time.
        self.forgot_at = 0.0

    def add_turn(self, text: str) -> None:
        """A turn is searched for before it is recorded, or after, and counts once."""
        if not (self.earlier and same_words(self.earlier[-1], text)):
            self.earlier = [*self.earlier, text]

    def start_afresh(self) -> None:
        self._ahead, self._late, self._summarised, self.forgot_at = [], {}, {}, time.time()
        self.of_turn = {turn: [] for turn in self.of_turn}

    def forget(self, left_out: Container[str]) -> None:
        """What these turns were given, and what the replies that were dropped before them were."""
        turns = list(self.of_turn)
        while turns and turns[-1] not in left_out:
            turns.pop()
        for turn in turns:
            self._summarised |= {
                one.source_id: one for one in self.of_turn.pop(turn) if one.source == "memory"
            }

    async def drop_changed(self) -> None:
        """The owner may have changed a memory or a document, since an earlier turn was given it."""
        await self.documents.refresh()
        self.forgot_at = max(self.forgot_at, self.documents.withdrawn_at)
        self.of_turn = {
            turn: [one for one in found if not isinstance(one, FoundPassage) or self.documents.holds(one)]
            for turn, found in self.of_turn.items()
        }
        given = (*self.of_turn.values(), self._summarised.values())
        if held := [one for found in given for one in found if one.source == "memory"]:
            async with self._database.account(self._reach.agent.account_id) as scope:
                gone = await search.changed_since(scope, held)
            if gone:
                self.forgot_at = time.time()
                self._summarised = {key: one for key, one in self._summarised.items() if one not in gone}
            self.of_turn = {
                turn: [one for one in found if one not in gone] for turn, found in self.of_turn.items()
            }

    def anticipate(self, text: str) -> None:
        """Takes the turn's words so far. A recogniser revises them often, so one search runs at a time."""
        if not self._ahead or (self._ahead[-1].task.done() and not same_words(self._ahead[-1].text, text)):
            self._ahead = [*self._ahead[-1:], self._start(text, self._reach, MOST, MOST_PASSAGES)]

    async def within(
        self,
        text: str,
        seconds: float,
        limit: int | None = None,
        *,
        at_latest: "asyncio.Task[None] | None" = None,
        turn: str = "",
    ) -> list[Found] | None:
        """What is found by the deadline, if only for the turn's first words; None if nothing answered.

        With nothing in hand by then, it goes on waiting until `at_latest` is done. What comes later is
        kept for `late`, if the `turn` is named.
        """
        ahead, self._ahead = self._ahead, []
        same = (
            one
            for one in ahead
            if same_words(one.text, text) and (one.after == self.earlier[-1:] or not self.documents.visible)
        )
        whole = next(same, None) or self._start(text, self._reach, limit or MOST, limit or MOST_PASSAGES)
        searches = (whole, *reversed(ahead))
        await until_done(whole.task, seconds)
        if at_latest and (all(one.found is None for one in searches) or whole.passages is None):
            await asyncio.wait([whole.task, at_latest], return_when=asyncio.FIRST_COMPLETED)
        if turn:
            self._late = {} if whole.task.done() else {turn: whole}
            self.unsearched = turn if whole.passages is None else ""
        found = next((one.found for one in searches if one.found is not None), None)
        passages = next((one.passages for one in searches if one.passages is not None), None)
        return [*(found or ()), *passages] if passages else found

    def is_late(self, turn: str) -> bool:
        return turn in self._late

    async def late(self, seconds: float) -> dict[str, list[Found]]:
        """What a search has found since its deadline, by its turn's id. It is given once."""
        if seconds and self._late:
            await asyncio.wait([one.task for one in self._late.values()], timeout=seconds)
        done = {
            turn: [*(one.found or ()), *(one.passages or ())]
            for turn, one in self._late.items()
            if one.task.done()
        }
        self._late = {turn: one for turn, one in self._late.items() if turn not in done}
        return done

    async def search(self, text: str, *, turns: bool) -> list[Found]:
        """For a tool, which has more time than a turn, and must not pass an outage off as no match."""
        one = self._start(text, self._reach._replace(memories=not turns, turns=turns), MOST, 0)
        await until_done(one.task, _TOOL_SECONDS)
        if one.found is None:
            raise UnavailableError("The memories cannot be reached just now.")
        return one.found

    async def search_documents(
        self, text: str, limit: int = MOST_PASSAGES, seconds: float = _TOOL_SECONDS
    ) -> list[FoundPassage]:
        """As `search`, and about what the conversation has named."""
        one = self._start(text, self._reach, 0, limit)
        await until_done(one.task, seconds)
        if one.passages is None:
            raise UnavailableError("The documents cannot be reached just now.")
        self.looked_up += one.passages
        return one.passages

    async def aclose(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        if self._embedder:
            await self._embedder.aclose()

    def _start(self, text: str, reach: Reach, limit: int, passages: int) -> _Search:
        turns, language = [*self.earlier, text], self.language()

        async def memories() -> None:
            wording = recall_words.wording(turns, language)
            question = asked(text, await self._known_speakers(), datetime.now(UTC), self._zone, wording)
            if question.is_small_talk or (wording and wording.is_small_talk):
                started.found = []
            else:
                await self._find(started, question, reach, limit)

        async def documents() -> None:
            async for found in self.documents.search(turns, language, passages, _EMBEDDING_SECONDS):
                started.passages = found

        async def run() -> None:
            # Side by side, and each with its own result, so that neither waits for the other.
            parts = [part() for part, most in ((memories, limit), (documents, passages)) if most]
            for failure in filter(None, await asyncio.gather(*parts, return_exceptions=True)):
                logger.warning("Recall failed", exc_info=failure)

        # A late search is left to finish: cancelling a query would cost its connection.
        started = _Search(text, self.earlier[-1:], self._in_background(run()))
        return started

    def _in_background(self, work: Coroutine[None, None, None]) -> "asyncio.Task[None]":
        self._running.add(task := asyncio.create_task(work))
        task.add_done_callback(self._running.discard)
        return task

    async def _find(self, started: _Search, question: Question, reach: Reach, limit: int) -> None:
        embedding = asyncio.create_task(self._meaning(question.gist))
        try:
            async with self._database.account(reach.agent.account_id) as scope:
                lead = await search.by_words(scope, reach, question)
                if not lead.has_passages:
                    started.found = []
                    return
                if lead.has_long_history:
                    lead = lead._replace(sketches=self._sketches)
                in_time, _ = await asyncio.wait([embedding], timeout=_EMBEDDING_SECONDS)
                started.found = await search.finish(
                    scope, lead, embedding.result() if in_time else None, limit
                )
            if not in_time and (meaning := await embedding):
                async with self._database.account(reach.agent.account_id) as scope:
                    started.found = await search.finish(scope, lead, meaning, limit)
        finally:
            embedding.cancel()
        if self._embedder and lead.has_long_history:
            self._renew_sketches(self._embedder.name)

    def _renew_sketches(self, model: str) -> None:
        async def read() -> None:
            try:
                async with self._database.account(self._reach.agent.account_id) as scope:
                    self._sketches = await sketches.of_turns(scope, self._reach.agent.id, model)
            except Exception:
                logger.warning("Recall compares a long history in Postgres", exc_info=True)

        if self._sketches_due is None:
            self._sketches_due = time.monotonic()
        elif self._sketches_due <= time.monotonic():
            self._sketches_due = time.monotonic() + _SKETCH_SECONDS
            self._in_background(read())

    async def _known_speakers(self) -> list[str]:
        if self._speakers is None:
            async with self._database.account(self._reach.agent.account_id) as scope:
                self._speakers = await search.speakers(scope, self._reach.agent)
        return self._speakers

    async def _meaning(self, text: str) -> Meaning | None:
        if not (self._embedder and text):
            return None
        try:
            [vector] = await self._embedder.embed([text])
        except Exception:
            logger.warning("Recall has keywords alone", exc_info=True)
            return None
        return Meaning(self._embedder.name, vector)


async def until_done(task: "asyncio.Task[None]", seconds: float) -> None:
    """In slices, so that time in which this process could not run is not held against the task."""
    for _ in range(_SLICES):
        if not task.done():
            await asyncio.wait([task], timeout=seconds / _SLICES)
