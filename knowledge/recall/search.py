"""One search: candidates from Postgres, their ranking, and the texts of the best.

Candidates come by keywords (BM25), by meaning and by a date in the question. From 2,000 passages on, a search
reads about 6,000 keyword entries and compares the vectors' signs; both can miss what a full scan would find.
What a conversation may not be told is left out before any best are chosen. The queries are in `sql/functions/`,
for the reason that `knowledge/functions.py` gives.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple
from uuid import UUID

from pydantic import BaseModel

from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.recall import changed_facts, index, partitions, ranking
from knowledge.recall.changed_facts import Statement
from knowledge.recall.question import Question
from knowledge.recall.sketches import Sketches
from policy.channels import OWNER_CHANNELS, Audience, Channel, audiences, tells_sensitive


class Reach(NamedTuple):
    """What a conversation may find."""

    agent: Agent
    channel: Channel
    # Who has keyed in their PIN.
    contact_id: UUID | None = None
    memories: bool = True
    # They count on the owner's channels alone.
    turns: bool = True
    # What it writes will be read out on a call, so it finds nothing sensitive.
    for_a_call: bool = False

    @property
    def tells_sensitive(self) -> bool:
        return tells_sensitive(self.channel) and not self.for_a_call


class Meaning(NamedTuple):
    model: str
    vector: Sequence[float]


class KeywordMatches(NamedTuple):
    reach: Reach
    question: Question
    turn_partition: UUID | None
    filled: list[UUID]
    # The passages of the memories that name the caller.
    own: list[int]
    large: list[UUID]
    rarities: list[float]
    # The best memories, and the best turns in their order.
    seeds: list[int]
    turns: list[int]
    # Of the history, if the conversation holds them.
    sketches: Sketches | None = None

    @property
    def has_long_history(self) -> bool:
        return self.turn_partition in self.large

    @property
    def has_passages(self) -> bool:
        return bool(self.filled or self.own)


class Found(BaseModel, frozen=True):
    source: Literal["memory", "turn", "document"]
    # A memory's id, or a turn's within its session: for an imported turn, the one that it came with.
    source_id: str
    session_id: UUID | None
    # `user`, `agent`, an imported name, or a document's title.
    speaker: str | None
    at: datetime
    text: str
    score: float


async def speakers(scope: Scope, agent: Agent) -> list[str]:
    return [row[0] for row in await scope.records("recall.speakers", agent.id)]


async def changed_since(scope: Scope, memories: Sequence[Found]) -> set[Found]:
    """Those that have been edited, put away or deleted since they were found."""
    now = {tuple(row) for row in await scope.records("recall.unchanged", [one.source_id for one in memories])}
    return {one for one in memories if (one.source_id, one.at) not in now}


async def by_words(scope: Scope, reach: Reach, question: Question) -> KeywordMatches:
    """The first step, which needs no embedding."""
    agent, channel = reach.agent, reach.channel
    # Nothing marks which turns are sensitive.
    has_turns = reach.turns and channel in OWNER_CHANNELS and reach.tells_sensitive
    turn_partition = partitions.of_turns(agent.id) if has_turns else None
    of_memories = (
        partitions.of_memories_on(channel, agent, for_a_call=reach.for_a_call) if reach.memories else []
    )
    contact_id = reach.contact_id if reach.memories and channel is Channel.PHONE_VERIFIED else None
    every = [*of_memories, *filter(None, [turn_partition])]
    if question.forms:
        # A caller's own memories are among those that name any contact.
        holders = (agent.id, agent.account_id) if contact_id else ()
        named = [partitions.of_memories(holder, Audience.VERIFIED, restricted=True) for holder in holders]
        held = set(
            await scope.value("recall.held_terms", every + named, [term for term, _ in question.forms])
        )
        question = question._replace(forms=[one for one in question.forms if one[0] in held])
    terms = [*question.terms, *(term for term, _ in question.forms)]
    weights = [*question.turn_weights, *(ranking.OTHER_FORM for _ in question.forms)]
    [row] = await scope.records(
        "search.by_words", turn_partition, every, terms, weights, agent.id, contact_id
    )
    filled, own, large, rarities, seeds, turns = (column or [] for column in row)
    # A word is no rarer than the commonest of its forms.
    for (_, place), rarity in zip(question.forms, rarities[len(question.terms) :], strict=False):
        rarities[place] = min(rarities[place], rarity)
    return KeywordMatches(
        reach, question, turn_partition, filled, own, large, rarities[: len(question.terms)], seeds, turns
    )


async def candidates(
    scope: Scope, matches: KeywordMatches, meaning: Meaning | None
) -> Sequence[Iterable[Any]]:
    """The rows that `ranking` scores."""
    held, held_until = [], 0
    if meaning and (sketches := matches.sketches) and sketches.model == meaning.model:
        held, held_until = sketches.nearest(meaning.vector), sketches.until
    return await scope.records(
        "search.candidates",
        matches.turn_partition,
        matches.filled,
        matches.large,
        matches.own,
        matches.seeds,
        matches.turns,
        meaning and meaning.model,
        meaning and index.as_text(meaning.vector),
        list(matches.question.speakers),
        [start for start, _ in matches.question.spans],
        [end for _, end in matches.question.spans],
        ranking.BEFORE,
        ranking.AFTER,
        held,
        held_until,
    )


async def finish(scope: Scope, matches: KeywordMatches, meaning: Meaning | None, limit: int) -> list[Found]:
    """Best first, but a changed fact before its earlier form.

    Memories that bear on the question get half of the places before any turn gets one.
    """
    reach, question, agent = matches.reach, matches.question, matches.reach.agent
    every = await candidates(scope, matches, meaning)
    # More than are needed, since some are repeats.
    best = ranking.ranked(question, matches.rarities, every, memories=2 * limit, turns=2 * limit)
    if not best:
        return []
    visible = list(audiences(reach.channel))
    rows = await scope.records(
        "search.texts",
        [one.passage_id for one in best],
        agent.id,
        visible,
        reach.contact_id,
        reach.tells_sensitive,
    )
    by_id = {row["passage_id"]: row for row in rows}
    distinct: dict[tuple[str, str], Statement] = {}
    for one in best:
        if row := by_id.get(one.passage_id):
            key, said = (row["source"], row["text"]), Statement(one, row["speaker"] or "user", row["at"])
            # The same words count once: as of when they were last said, and with their best score.
            if (same := distinct.setdefault(key, said)).at < said.at:
                distinct[key] = said.scored_as(same)
    alike = await scope.records("search.alike", list(by_id), changed_facts.ALIKE) if meaning else ()
    changes = changed_facts.Changes(question, {(earlier, later) for earlier, later in alike})
    # What renews the very best gets a place even if it had none.
    every_one = changes.newest_first(sorted(distinct.values(), key=lambda one: -one.ranked.score), 1)
    of_memories = [one for one in every_one if by_id[one.ranked.passage_id]["source"] == "memory"]
    sure = changes.newest_first(of_memories, 1)[: (limit + 1) // 2]
    placed = list(dict.fromkeys(one.ranked.passage_id for one in (*sure, *every_one)))[:limit]
    kept = [one for one in every_one if one.ranked.passage_id in placed]
    return [
        Found(**by_id[one.ranked.passage_id], score=round(one.ranked.score, 3))
        for one in changes.newest_first(kept, limit)
    ]
