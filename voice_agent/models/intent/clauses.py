"""Cuts a turn into clauses and tells the kind of each, with one trigram model for each kind.

It sees no punctuation and no capitals, since a recogniser puts those wherever the speaker paused.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

Words = tuple[str, ...]

# In an example, any word.
_ANY = "_"
_EDGE = ""
# The share of a longer context against all shorter ones.
_CONTEXT_WEIGHT = 0.65
# How many words `_ANY` is taken to stand for.
_UNSEEN_WORDS = 150


class Kind(StrEnum):
    ASSENT = "assent"
    # What may stand beside a yes, adds nothing to it, and alone is none.
    COURTESY = "courtesy"
    QUESTION = "question"
    # The rest of a question, which elsewhere might be a change: "in the hotel", "and the price".
    CONTINUATION = "continuation"
    ADDITION = "addition"
    # A correction, a condition or a limit.
    CHANGE = "change"
    REFUSAL = "refusal"
    DOUBT = "doubt"
    OTHER = "other"


class Clause(NamedTuple):
    kind: Kind
    words: Words


# A word, or a pair of words, that their examples lack could be the one that turns a yes round.
_CLOSED = (Kind.ASSENT, Kind.COURTESY)
_BESIDE_A_YES = (*_CLOSED, Kind.QUESTION, Kind.CONTINUATION, Kind.ADDITION)
_ASKING = (Kind.QUESTION, Kind.CONTINUATION)
# So many of their first words are as in an example. "If it stays private" has only the middle of a question.
_OPENING_WORDS = {Kind.QUESTION: 2, Kind.ADDITION: 2, Kind.CONTINUATION: 1, Kind.REFUSAL: 1, Kind.DOUBT: 1}
# What it costs to begin a clause, as a negative logarithm of its probability.
_CLAUSE_COST = dict.fromkeys(Kind, 2.5) | {
    Kind.ASSENT: 1.0,
    Kind.COURTESY: 1.5,
    Kind.CONTINUATION: 1.0,
    Kind.ADDITION: 3.5,
    Kind.OTHER: 3.5,
}


class _Trigrams:
    def __init__(self, kind: Kind, examples: Iterable[tuple[Words, float]], guarded: frozenset[str]) -> None:
        self._closed = kind in _CLOSED
        self._opening_words = _OPENING_WORDS.get(kind, 0)
        self._guarded = guarded
        self._following: defaultdict[Words, dict[str, float]] = defaultdict(dict)
        trigrams: defaultdict[Words, float] = defaultdict(float)
        for words, weight in examples:
            padded = (_EDGE, _EDGE, *words, _EDGE)
            for trigram in zip(padded, padded[1:], padded[2:], strict=False):
                trigrams[trigram] += weight
        for (first, second, word), weight in trigrams.items():
            for context in ((), (second,), (first, second)):
                counts = self._following[context]
                counts[word] = counts.get(word, 0) + weight
        self._totals = Counter({context: sum(counts.values()) for context, counts in self._following.items()})

    def known(self, word: str) -> str:
        return word if word in self._following[()] or word in self._guarded else _ANY

    def cost(self, context: Words, word: str) -> float:
        """An opening, and a guarded word with its neighbours, have to be as in an example."""
        if context[1] in self._guarded or context.count(_EDGE) > len(context) - self._opening_words:
            seen = self._following.get(context, {})
            if word not in seen and _ANY not in seen:
                return math.inf
        known_after = context if word in self._guarded else context[1:]
        if self._closed and word not in self._following.get(known_after, {}):
            return math.inf
        if word not in self._following[()] or (self._closed and word == _ANY):
            return math.inf
        probability = self._following[()][word] / self._totals[()]
        for longer in (context[1:], context):
            share = self._following[longer].get(word, 0) / total if (total := self._totals[longer]) else None
            if share is not None:
                probability += _CONTEXT_WEIGHT * (share - probability)
        return -math.log(probability / (_UNSEEN_WORDS if word == _ANY else 1))


class _Path(NamedTuple):
    cost: float
    # The kind of each clause so far, and where it begins.
    starts: tuple[tuple[Kind, int], ...]


_NO_PATH = _Path(math.inf, ())


class ClauseModel:
    def __init__(
        self,
        examples: Mapping[Kind, Sequence[tuple[Words, float]]],
        guarded: frozenset[str],
        addressing: frozenset[str],
    ) -> None:
        # "Can you" begins a question only before the verbs of the examples. Before any other it asks for a change.
        guards = dict.fromkeys(_BESIDE_A_YES, guarded) | {Kind.QUESTION: guarded | addressing}
        self._models = {kind: _Trigrams(kind, examples[kind], guards.get(kind, frozenset())) for kind in Kind}

    def clauses(self, words: Words) -> list[Clause]:
        """The likeliest reading, by the Viterbi algorithm."""
        ended, asked = _Path(0, ()), _NO_PATH
        under_way: dict[tuple[Kind, Words], _Path] = {}
        for position, word in enumerate(words):
            for kind in Kind:
                before = asked if kind is Kind.CONTINUATION else ended
                begun = _Path(before.cost + _CLAUSE_COST[kind], (*before.starts, (kind, position)))
                under_way[kind, (_EDGE, _EDGE)] = begun
            under_way = self._advanced(under_way, word)
            finished = [
                _Path(path.cost + self._models[kind].cost(context, _EDGE), path.starts)
                for (kind, context), path in under_way.items()
            ]
            ended = min(finished)
            asked = min((path for path in finished if path.starts[-1][0] in _ASKING), default=_NO_PATH)
        ends = [*(start for _, start in ended.starts[1:]), len(words)]
        return [
            Clause(kind, words[start:end]) for (kind, start), end in zip(ended.starts, ends, strict=False)
        ]

    def _advanced(self, paths: dict[tuple[Kind, Words], _Path], word: str) -> dict[tuple[Kind, Words], _Path]:
        best: dict[tuple[Kind, Words], _Path] = {}
        for (kind, context), path in paths.items():
            model = self._models[kind]
            known = model.known(word)
            cost, state = path.cost + model.cost(context, known), (kind, (context[1], known))
            if cost < (best[state].cost if state in best else math.inf):
                best[state] = _Path(cost, path.starts)
        return best
