"""One search of an agent's documents: candidates from Postgres, and their ranking.

An entry's score adds up how close it is in meaning, how much of the question's keywords it holds, and whether it is
about what the conversation has named.
"""

import math
from collections.abc import Container, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from knowledge.database import Scope
from knowledge.recall import index
from knowledge.recall.document_entries import Subject, subject_term, terms_of
from knowledge.recall.search import Found, Meaning, Reach
from knowledge.recall.sources import CitedSource
from policy.channels import Capability, audiences, ceiling

# From this likelihood on, a subject is taken to be what a question is about.
MEANT = 0.6
_CANDIDATES = 25
_SUBJECTS = 5
_KEYWORDS = 0.3
# Without vectors, keywords have to weigh as much as both do.
_KEYWORDS_ALONE = 0.8
_UNKNOWN, _ROUGH = 0.3, 0.6
_LEAST_SCORE = 0.25
# What stands under no name holds for all of them, and gets this share of the pull of the one that is meant.
_GENERAL = 0.7
# An entry plainly answers if it reaches one of these pairs: its share of the keywords, and its closeness.
_PLAIN = ((0.8, -1.0), (0.6, 0.5), (0.4, 0.62), (0.0, 0.75))


class Visible(NamedTuple):
    """A document that a conversation may use."""

    # Another with each version.
    index_id: UUID
    document_id: UUID
    title: str
    updated_at: datetime
    entries: int


class Keyword(NamedTuple):
    # It is held by an entry that has any of these.
    terms: frozenset[int]
    # Whether it only says what is asked of a thing, as "how much" and "when" do.
    is_aspect: bool = False
    # For a word that the recogniser has cut short. It is enough to rank by, and not to be sure.
    rough: int | None = None


class Query(NamedTuple):
    # What is embedded.
    gist: str
    keywords: Sequence[Keyword]
    # Each with how likely it is to be what the conversation is about, from 0 to 1.
    subjects: Sequence[tuple[Subject, float]] = ()
    # The topics that are names. What stands under one holds for that one alone.
    names: Container[str] = ()


class FoundPassage(Found, frozen=True):
    """A passage of a document. Its `source_id` is a sheet's `id` column, or else the passage's own id."""

    document_id: UUID
    title: str
    topic: str
    """A sheet's topic, or the headings above it."""
    question: str
    """A sheet's. Empty for any other passage."""
    place: str
    """A page, a row or a URL."""
    excerpt: str
    """The part of it that matched best."""
    answers: bool
    """Whether it plainly answers the question. The local trial model says no other."""

    @property
    def cited(self) -> CitedSource:
        return CitedSource(
            document_id=self.document_id,
            title=self.title,
            topic=self.topic.removeprefix(f"{self.title} > "),
            place=self.place,
        )


async def visible(scope: Scope, reach: Reach) -> list[Visible]:
    if Capability.KNOWLEDGE not in ceiling(reach.channel):
        return []
    rows = await scope.records("document_search.visible", reach.agent.id, list(audiences(reach.channel)))
    return [Visible(*row) for row in rows]


async def subjects(scope: Scope, documents: Sequence[Visible]) -> list[Subject]:
    rows = await scope.records("document_search.subjects", [one.index_id for one in documents])
    return [*(Subject(*one) for row in rows for one in row[0]), *(Subject(one.title) for one in documents)]


async def find(
    scope: Scope,
    reach: Reach,
    documents: Sequence[Visible],
    query: Query,
    meaning: Meaning | None,
    limit: int,
) -> list[FoundPassage]:
    """Best first."""
    wanted = sorted({term for keyword in query.keywords for term in (*keyword.terms, keyword.rough) if term})
    named = sorted(query.subjects, key=lambda one: -one[0].pull * one[1])[:_SUBJECTS]
    pulls = {subject_term(subject.name): subject.pull * likely for subject, likely in named}
    by_index = {one.index_id: one for one in documents}
    rows = await scope.records(
        "document_search.entries",
        reach.agent.id,
        list(audiences(reach.channel)),
        list(by_index),
        wanted,
        list(pulls),
        meaning and meaning.model,
        meaning and index.as_text(meaning.vector),
        max(_CANDIDATES, limit),
    )
    if not rows:
        return []
    holders = dict(zip(wanted, rows[0]["holders"], strict=True))
    keywords = query.keywords
    weights = _weights(keywords, holders, sum(one.entries for one in documents))
    # What no entry holds is often the recogniser's noise. It counts against being sure, and less against the rank.
    known = sum(
        weight for one, weight in zip(keywords, weights, strict=True) if any(map(holders.get, one.terms))
    )
    scale = 1 / (known + _UNKNOWN * (1 - known))
    titles = {
        index_id: (terms_of(by_index[index_id].title), pulls.get(subject_term(by_index[index_id].title), 0))
        for index_id in {row["index_id"] for row in rows}
    }
    name_pull = max((subject.pull * likely for subject, likely in named if subject.is_name), default=0)
    meant = {subject.name for subject, likely in named if likely >= MEANT}
    scored = []
    for row in rows:
        terms, closeness = set(row["terms"]), row["closeness"]
        title_terms, title_pull = titles[row["index_id"]]
        share, roughly, holds_any = 0.0, 0.0, False
        for keyword, weight in zip(keywords, weights, strict=True):
            if (held := not keyword.terms.isdisjoint(terms)) or not keyword.terms.isdisjoint(title_terms):
                share, holds_any = share + weight, holds_any or held
            elif keyword.rough in terms:
                roughly += _ROUGH * weight
        matched = min(1, scale * (share + roughly))
        score = _KEYWORDS_ALONE * matched if closeness is None else closeness + _KEYWORDS * matched
        score += max((pull for term, pull in pulls.items() if term in terms), default=0) + title_pull
        if holds_any or ((roughly or closeness is not None) and score >= _LEAST_SCORE):
            plain = any(share >= least and (closeness or 0) >= close for least, close in _PLAIN)
            if row["topic"] in query.names:
                scored.append((score, plain and row["topic"] in meant, row))
            else:
                scored.append((score + _GENERAL * name_pull, plain, row))
    found: dict[int, FoundPassage] = {}
    for score, plain, row in sorted(scored, key=lambda one: -one[0]):
        if len(found) < limit and row["passage_id"] not in found:
            document = by_index[row["index_id"]]
            found[row["passage_id"]] = FoundPassage(
                source="document",
                source_id=row["source_id"] or str(row["passage_id"]),
                session_id=None,
                speaker=document.title,
                at=document.updated_at,
                score=round(score, 3),
                document_id=document.document_id,
                title=document.title,
                excerpt=row["excerpt"] or row["text"],
                answers=plain,
                **{name: row[name] for name in ("text", "topic", "question", "place")},
            )
    return list(found.values())


def _weights(keywords: Sequence[Keyword], holders: Mapping[int, int], size: int) -> list[float]:
    """They add up to 1. A word that no document has weighs most: the question is then about something else."""
    rarities = [
        math.log(1 + (size + 5) / (max(holders[term] for term in keyword.terms) + 1))
        * (0.6 if keyword.is_aspect else 1)
        for keyword in keywords
    ]
    return [rarity / sum(rarities) for rarity in rarities]
