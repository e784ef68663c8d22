"""Tells one kind of turn from all others, by logistic regression on its words. It is fitted at start."""

import math
import random
import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from voice_agent.language import packs
from voice_agent.models.intent.examples import examples

# A longer turn is read in overlapping windows, so that other talk does not drown one sentence.
_WINDOW_WORDS, _STRIDE_WORDS = 30, 10
_SURE = 0.62
_STEM_LETTERS = 6
_PAIR_DISTANCE = 5
_STEPS, _STEP_SIZE, _DECAY = 150, 0.1, 2e-5


class Detector:
    def __init__(self, yes: Sequence[list[str]], no: Sequence[list[str]], about: str) -> None:
        self._about = re.compile(re.sub(r"\n *", "", about))
        # People say it in the middle of other things, and the examples stand alone.
        draw = random.Random(0)
        mixed = [_beside(one, draw.choice(no), draw) for one in (*yes, *no)]
        turns = [_features(words) for words in (*yes, *no, *mixed)]
        labels = np.array(([1.0] * len(yes) + [0.0] * len(no)) * 2)
        index = {name: at for at, name in enumerate(sorted(set().union(*turns)))}
        columns = np.array([index[name] for turn in turns for name in sorted(turn)])
        rows = np.repeat(np.arange(len(turns)), [len(turn) for turn in turns])
        scales = np.array([_scale(turn) for turn in turns])
        weights, squares, bias = np.zeros(len(index)), np.full(len(index), 1e-6), 0.0
        # Gradient descent, with AdaGrad's step for each weight.
        for _ in range(_STEPS):
            errors = _probability(np.bincount(rows, weights[columns]) * scales + bias) - labels
            gradient = np.bincount(columns, (errors * scales)[rows]) / len(turns) + _DECAY * weights
            squares += gradient**2
            weights -= _STEP_SIZE * gradient / np.sqrt(squares)
            bias -= errors.mean()
        self._weights: dict[str, float] = dict(zip(index, weights.tolist(), strict=True))
        self._bias = bias

    def finds(self, words: list[str]) -> bool:
        starts = range(0, max(len(words) - _WINDOW_WORDS, 0) + _STRIDE_WORDS, _STRIDE_WORDS)
        windows = (words[start : start + _WINDOW_WORDS] for start in starts)
        return any(self._of_window(one) > _SURE for one in windows if self._about.search(" ".join(one)))

    def _of_window(self, words: list[str]) -> float:
        features = _features(words)
        score = math.fsum(self._weights.get(name, 0) for name in features) * _scale(features)
        return float(_probability(np.array(score + self._bias)))


@cache
def detector(kind: str, language: str) -> Detector:
    turns, words = packs.read(f"intent_{kind}", language), examples(language).spelled_out
    yes, no = ([words(line) for line in turns[label].splitlines()] for label in ("yes", "no"))
    return Detector(yes, no, turns.get("about", ""))


def _features(words: list[str]) -> set[str]:
    stems = [word[:_STEM_LETTERS] for word in words]
    found = {"", *words, *stems, *map(" ".join, zip(["^", *stems], [*stems, "$"], strict=True))}
    found |= {
        f"{one}+{other}" for at, one in enumerate(stems) for other in stems[at + 1 : at + _PAIR_DISTANCE]
    }
    # For compounds and prefixes, as in "unrecorded" and "Gesprächsnotizen".
    return found | {f"~{word[at : at + 5]}" for word in words for at in range(len(word) - 4)}


def _scale(features: set[str]) -> float:
    return math.pow(len(features), -0.25)


def _beside(words: list[str], other: list[str], draw: random.Random) -> list[str]:
    return [*words, *other] if draw.random() < 0.5 else [*other, *words]


def _probability(scores: np.ndarray) -> np.ndarray:
    return np.asarray(0.5 + 0.5 * np.tanh(scores / 2))
