"""Tells when a later passage says anew what an earlier one said, so that it can come first.

Nothing is left out for it: the two may both hold, and a question may be about the past.
"""

from collections.abc import Container, Sequence
from datetime import datetime
from typing import NamedTuple

from knowledge.recall.question import Question
from knowledge.recall.ranking import Ranked

# From this cosine similarity on, two passages are about the same thing.
ALIKE = 0.45
# How much further from the question the later one may be: if it has the earlier one's keywords, and if it has not.
_WITH_KEYWORDS, _WITHOUT_KEYWORDS = 0.3, 0.1


class Statement(NamedTuple):
    ranked: Ranked
    # A memory is the user's.
    speaker: str
    at: datetime

    def scored_as(self, other: "Statement") -> "Statement":
        return self._replace(ranked=self.ranked._replace(score=other.ranked.score))


class Changes:
    def __init__(self, question: Question, alike: Container[tuple[int, int]]) -> None:
        """`alike` has pairs of passages, the earlier first."""
        self._question = question
        self._alike = alike
        # A speaker's name is no keyword here.
        self._keywords = {
            term for term, weight in zip(question.terms, question.turn_weights, strict=True) if weight == 1
        }.union(term for term, _ in question.forms)

    def newest_first(self, statements: Sequence[Statement], places: int) -> list[Statement]:
        """At each of the first places, the latest that says the same anew goes before, and takes the same score."""
        ordered = list(statements)
        if self._question.spans:
            return ordered
        for place in range(min(places, len(ordered))):
            earlier = ordered[place]
            if later := [one for one in ordered[place + 1 :] if self._renews(earlier, one)]:
                latest = max(later, key=lambda one: one.at)
                ordered.remove(latest)
                ordered.insert(place, latest.scored_as(earlier))
        return ordered

    def _renews(self, earlier: Statement, later: Statement) -> bool:
        old, new = earlier.ranked, later.ranked
        if later.at <= earlier.at or later.speaker != earlier.speaker or new.asks:
            return False
        held = self._keywords.intersection(old.terms)
        has_keywords = bool(held) and held.issubset(new.terms)
        if old.closeness is None or new.closeness is None:
            of_old, of_new = set(old.terms), set(new.terms)
            return has_keywords and 2 * len(of_old & of_new) >= min(len(of_old), len(of_new))
        allowed = _WITH_KEYWORDS if has_keywords else _WITHOUT_KEYWORDS
        return (old.passage_id, new.passage_id) in self._alike and new.closeness >= old.closeness - allowed
