"""Scores the candidates. A turn is judged with those around it: an answer seldom repeats the words of its question.

The candidates come from `sql/functions/`. Neither those nor the weights need a migration to change.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.recall.cues import Trait
from knowledge.recall.question import Question

Column = NDArray[Any]

# What is said so long before or after the days that a question names may be about them.
BEFORE, AFTER = timedelta(2), timedelta(10)
# Below this cosine similarity a sentence is about something else.
_RELATED = 0.3
# Closeness counts from that of the candidate at this rank, so that it means the same with any model.
_BASELINE_RANK = 40
# A keyword score of this size is a good one; a best one below it is not scaled up.
_GOOD_KEYWORDS = 6.0
# What another form of a word counts for. It may be another word that only looks like one.
OTHER_FORM = 0.6
_STEPS = (-2, -1, 1, 2)
# Of a turn's features: the column `fitted` that `benchmarks/recall_weights.py` prints, rounded.
WEIGHTS = {
    "keywords": 1.7,
    "covered": 2.3,
    "keywords_of_question_before": 1.3,
    "keywords_two_after": 0.7,
    "keywords_of_sitting": 1.3,
    "meaning": 1.1,
    "meaning_before": 0.8,
    "meaning_two_before": 0.6,
    "meaning_after": 0.2,
    "meaning_of_sitting": 1.2,
    "by_named_speaker": 2.6,
    "on_named_day": 5.1,
    "near_named_day": 2.2,
    "length": 0.23,
    "tells_time_when_asked": 1.7,
    "ends_asking": -0.6,
    "first_person": 0.4,
    "tells_time": 0.4,
    "opens": 0.7,
}
# Those give the scores, which are compared with memories' and with `LIKELY_TURN`. These order the turns among
# themselves, and are fitted to long histories too.
ORDER_WEIGHTS = {
    "keywords": 0.42,
    "covered": 2.1,
    "keywords_of_question_before": 1.0,
    "keywords_two_after": 0.47,
    "keywords_of_sitting": 0.65,
    "meaning": -0.76,
    "meaning_before": -0.11,
    "meaning_two_before": 0.31,
    "meaning_after": -0.41,
    "meaning_of_sitting": 1.06,
    "by_named_speaker": 1.98,
    "on_named_day": 3.71,
    "near_named_day": 1.43,
    "length": 0.26,
    "tells_time_when_asked": 2.08,
    "ends_asking": -0.56,
    "first_person": -0.42,
    "tells_time": 0.16,
    "opens": 0.48,
    "closeness": 1.49,
    "closeness_before": 0.36,
    "closeness_after": 0.42,
    "meaning_of_question_before": 0.59,
    "most_keywords": 1.14,
    "covered_by_sitting": 1.8,
    "phrase": 0.43,
    "asked_about_speaks_of_self": 0.8,
    "tells_time_near_named_day": 0.98,
}
# A memory stands alone, and gets what a turn would whose surroundings were as good as itself.
_MEMORY_WEIGHTS = {
    "keywords": WEIGHTS["keywords"] + WEIGHTS["keywords_of_sitting"],
    "covered": WEIGHTS["covered"],
    "meaning": sum(weight for name, weight in WEIGHTS.items() if name.startswith("meaning")),
}
_MEMORY_HEAD_START = 3
# A turn that scores less than this, or anything with less than this share of the best score, is seldom the answer.
LIKELY_TURN, LIKELY_SHARE = 7, 0.65


class Ranked(NamedTuple):
    passage_id: int
    score: float
    terms: Sequence[int]
    # The cosine similarity to the question, if both have a vector.
    closeness: float | None
    asks: bool


class Features(NamedTuple):
    """Each has a value for every candidate."""

    ids: Sequence[int]
    at: Column
    is_memory: Column
    # Whether it bears on the question at all.
    related: Column
    # By their names in `ORDER_WEIGHTS`.
    values: dict[str, Column]


def ranked(
    question: Question,
    rarities: Sequence[float],
    candidates: Sequence[Iterable[Any]],
    memories: int,
    turns: int,
) -> list[Ranked]:
    """So many of the best memories, then of the best turns, if they bear on the question.

    The rows are those of `search.candidates`.
    """
    if not candidates:
        return []
    found = features(question, rarities, candidates)
    as_turn = scores(found.values, WEIGHTS)
    as_memory = _MEMORY_HEAD_START + scores(found.values, _MEMORY_WEIGHTS)

    def best(by: Column, among: Column, most: int) -> list[int]:
        # Of two that score the same, the later is the likelier to hold still.
        order = np.lexsort((-found.at, -by))
        return list(order[(found.related & among)[order]][:most].tolist())

    of_memories = best(as_memory, found.is_memory, memories)
    of_turns = best(scores(found.values, ORDER_WEIGHTS), ~found.is_memory, turns)
    # The first turn gets the best score that any turn has, and so on down.
    given = [*as_memory[of_memories], *as_turn[best(as_turn, ~found.is_memory, turns)]]
    results = []
    for row, score in zip([*of_memories, *of_turns], given, strict=True):
        passage_id, *_, terms, traits, closeness = candidates[row]
        results.append(Ranked(passage_id, float(score), terms, closeness, bool(traits & Trait.ENDS_ASKING)))
    return results


def scores(values: Mapping[str, Column], weights: Mapping[str, float]) -> Column:
    return np.asarray(sum(weight * values[name] for name, weight in weights.items()))


def features(question: Question, rarities: Sequence[float], candidates: Sequence[Iterable[Any]]) -> Features:
    ids, sittings, places, speakers, seconds, terms, traits, closeness = zip(*candidates, strict=True)
    is_memory = np.array([place is None for place in places])
    at, flags = np.array(seconds), np.array(traits)
    # By value: numpy would ask an enum for a dozen attributes that it lacks.
    has = {trait: (flags & trait.value) > 0 for trait in Trait}
    embedded = ~np.isnan(known := np.array(closeness, float))
    cosine = np.nan_to_num(known)
    length = np.array([len(of_one) for of_one in terms])

    flat = np.fromiter(chain.from_iterable(terms), np.int32, length.sum())
    holder = np.repeat(np.arange(len(terms)), length)
    counts = _counts(question, flat, holder, len(terms))
    rarity = np.array(rarities) * np.where(is_memory[:, None], 1, np.array(question.turn_weights))
    keywords = (rarity * 2.2 * counts / (counts + (0.6 + 0.0375 * length)[:, None])).sum(1)
    scale = max(keywords.max(), _GOOD_KEYWORDS)
    keywords, matched = keywords / scale, np.minimum(counts, 1) * rarity / scale
    baseline = np.sort(cosine)[-_BASELINE_RANK] if len(cosine) >= _BASELINE_RANK else cosine.min()
    meaning = 4 * np.maximum(cosine - baseline, 0)
    above_mean = 4 * embedded * (cosine - cosine.sum() / max(embedded.sum(), 1))
    shares = np.minimum(counts, 1) * rarity / np.maximum(rarity.sum(1, keepdims=True), 1e-9)

    near = _Neighbours(sittings, places)
    covered = np.max([matched, *(near.of(matched, step) for step in (-2, -1, 1))], axis=0).sum(1)
    within, close_to = _dated(question, at)
    by_named = np.array([speaker in question.speakers for speaker in speakers]) / max(
        len(question.speakers), 1
    )
    related = (covered > 0) | (np.maximum(cosine, near.of(cosine, -1)) >= _RELATED) | (within & ~is_memory)
    values = {
        "keywords": keywords,
        "covered": covered,
        "keywords_of_question_before": near.of(keywords * has[Trait.ASKS], -1),
        "keywords_two_after": near.of(keywords, 2),
        "keywords_of_sitting": near.best(keywords),
        "meaning": meaning,
        "meaning_before": near.of(meaning, -1),
        "meaning_two_before": near.of(meaning, -2),
        "meaning_after": near.of(meaning, 1),
        "meaning_of_sitting": near.best(meaning),
        "by_named_speaker": by_named,
        "on_named_day": within,
        "near_named_day": close_to,
        "length": np.log1p(length),
        "tells_time_when_asked": question.asks_when * has[Trait.TELLS_TIME],
        "ends_asking": has[Trait.ENDS_ASKING],
        "first_person": has[Trait.FIRST_PERSON],
        "tells_time": has[Trait.TELLS_TIME],
        "opens": has[Trait.OPENS],
        "closeness": above_mean,
        "closeness_before": near.of(above_mean, -1),
        "closeness_after": near.of(above_mean, 1),
        "meaning_of_question_before": near.of(meaning * has[Trait.ASKS], -1),
        "most_keywords": shares.sum(1) ** 2,
        "covered_by_sitting": near.best(shares).sum(1),
        "phrase": _has_phrase(question, flat, holder, len(terms)),
        "asked_about_speaks_of_self": (by_named if question.speakers else 1) * has[Trait.FIRST_PERSON],
        "tells_time_near_named_day": (within | close_to) * has[Trait.TELLS_TIME],
    }
    return Features(ids, at, is_memory, related, values)


def _counts(question: Question, flat: Column, holder: Column, size: int) -> Column:
    """How often each candidate has each of the question's terms. `flat` has all of theirs, and `holder` whose."""
    counts = np.zeros((size, len(question.terms)))
    for column, term in enumerate(question.terms):
        counts[:, column] = np.bincount(holder[flat == term], minlength=size)
    for term, column in question.forms:
        counts[:, column] += OTHER_FORM * np.bincount(holder[flat == term], minlength=size)
    return counts


def _has_phrase(question: Question, flat: Column, holder: Column, size: int) -> Column:
    """Whether each has two of the question's terms in a row, as the question has them."""
    has = np.zeros(size, bool)
    # A question's terms are listed from its end.
    for second, first in pairwise(question.terms):
        has[holder[1:][(flat[:-1] == first) & (flat[1:] == second) & (holder[:-1] == holder[1:])]] = True
    return has


def _dated(question: Question, at: Column) -> tuple[Column, Column]:
    """Whether each was said on the days asked about; or else just before them, or soon after, looking back."""
    within, close_to = np.zeros((2, len(at)), bool)
    for start, end in question.spans:
        within |= (start.timestamp() <= at) & (at < end.timestamp())
        close_to |= ((start - BEFORE).timestamp() <= at) & (at < (end + AFTER).timestamp())
    return within, close_to & ~within


class _Neighbours:
    """Within a sitting. A turn that is no candidate counts as nothing."""

    def __init__(self, sittings: Sequence[int | None], places: Sequence[int | None]) -> None:
        self._sitting = np.unique([sitting or 0 for sitting in sittings], return_inverse=True)[1]
        key = self._sitting * 2**32 + np.array([place or 0 for place in places])
        order = np.argsort(key)
        wanted = key + np.array(_STEPS)[:, None]
        rows = order[np.minimum(np.searchsorted(key[order], wanted), len(key) - 1)]
        self._rows = dict(zip(_STEPS, rows, strict=True))
        self._absent = dict(zip(_STEPS, key[rows] != wanted, strict=True))

    def of(self, values: Column, step: int) -> Column:
        theirs: Column = values[self._rows[step]]
        theirs[self._absent[step]] = 0
        return theirs

    def best(self, values: Column) -> Column:
        of_sitting = np.zeros((self._sitting.max() + 1, *values.shape[1:]))
        np.maximum.at(of_sitting, self._sitting, values)
        best: Column = of_sitting[self._sitting]
        return best
