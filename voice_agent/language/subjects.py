"""What a conversation is about: the topic, heading or document that either side has named last.

A name is found although it is misspelt, run together, given in part or has its numbers in words.
"""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from knowledge.recall.document_entries import Subject, split
from policy import words
from voice_agent.language import questions
from voice_agent.language.dictation_words import WORDS

_TURNS, _TURN_CHARACTERS = 30, 1000
# A part of a name, such as a branch or an address, that people leave out.
_ADDITION = re.compile(r"\s[-\u2013|]\s|[,(:]")
_SOUNDS = str.maketrans("eiouyzcq", "aaaaaskk", "h")
_ALIKE, _SHORTEST_MISSPELT = 0.78, 5
# What a certain mention of another subject leaves of the one before.
_LEFT = 0.3
_LEAST, _CURRENT = 0.15, 0.6
_LEAST_SHARE = 0.3
_TELLING_LETTERS = 7


class Mention(NamedTuple):
    subject: int
    # Among the turn's words.
    start: int
    end: int
    # Those of the name's words that were heard.
    words: frozenset[str]
    # How much of a name was heard, in rare words.
    evidence: float
    certainty: float


class _Name(NamedTuple):
    words: list[str]
    weights: list[float]


class Subjects:
    def __init__(self, subjects: Sequence[Subject], language: str) -> None:
        self._subjects = list({" ".join(split(one.name)): one for one in subjects}.values())
        self.names = frozenset(one.name for one in subjects if one.is_name)
        self._language = language
        self._names = [self._name(one) for one in self._subjects]
        # A word of a name, or two run together: the names that have it, where, and which share of them it is.
        self._places: defaultdict[str, list[tuple[int, range, float]]] = defaultdict(list)
        for subject, name in enumerate(self._names):
            for span, joined in _runs(name.words, 2):
                share = sum(name.weights[span.start : span.stop]) / sum(name.weights)
                self._places[joined].append((subject, span, share))
        self._by_stem = {tuple(words.terms(word)): word for name in self._names for word in name.words}
        self._by_sound: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for joined in self._places:
            if len(joined) >= _SHORTEST_MISSPELT - 1 and joined.isalpha():
                sound = _sound(joined)
                self._by_sound[sound[:3]].append((joined, sound))
        # A turn is read once, though each later one needs it.
        self._mentions = cache(self._find)
        self._alike = cache(self._spellings)

    def followed(self, turns: Sequence[str]) -> list[tuple[Subject, float]]:
        """Each with how likely it is to be meant by the last turn, likeliest first."""
        likely: dict[int, float] = {}
        for turn in turns[-_TURNS:]:
            named: dict[int, float] = {}
            current = {key: set(self._names[key].words) for key, value in likely.items() if value >= _CURRENT}
            for mention in self._mentions(turn):
                # "The Hilton" is the one that they were talking about, unless more is said of another.
                certainty, is_part = (
                    mention.certainty,
                    mention.words < set(self._names[mention.subject].words),
                )
                if mention.subject in current:
                    certainty *= 1.3
                elif is_part and any(mention.words <= own for own in current.values()):
                    certainty *= 0.4
                named[mention.subject] = max(named.get(mention.subject, 0), certainty)
            for is_name in (True, False):
                # A heading does not end the talk about a branch, nor a branch that about a heading.
                own = {key: value for key, value in named.items() if self._subjects[key].is_name == is_name}
                top = max([1, *own.values()])
                own = {key: value / top for key, value in own.items()}
                left = 1 - (1 - _LEFT) * max(own.values(), default=0) ** 2
                for key in likely:
                    likely[key] *= left if self._subjects[key].is_name == is_name else 1
                likely |= {key: max(value, likely.get(key, 0)) for key, value in own.items()}
        ranked = sorted(likely.items(), key=lambda one: -one[1])
        # Something is being talked about, so the likeliest name counts in full, unless it is a long shot.
        top = max([0.6, *(value for key, value in ranked if self._subjects[key].is_name)])
        return [
            (self._subjects[key], (value / top) ** 1.5 if self._subjects[key].is_name else value)
            for key, value in ranked
            if value >= _LEAST
        ]

    def without_name(self, question: str, subject: Subject) -> str:
        said, key = tokens(question, self._language), self._subjects.index(subject)
        own = set(self._names[key].words) - questions.stop_words(self._language)
        named = {
            at + step for at, pair in enumerate(pairwise(said)) if own.issuperset(pair) for step in (0, 1)
        }
        for mention in self._mentions(question):
            if mention.subject == key and mention.certainty >= 0.3:
                named.update(range(mention.start, mention.end))
        rest = " ".join(word for at, word in enumerate(said) if at not in named)
        return rest if named and rest else question

    def _name(self, subject: Subject) -> _Name:
        rarities = dict(zip(split(subject.name), subject.rarities, strict=False))
        main = len(tokens(_ADDITION.split(subject.name)[0], self._language))
        own, common = tokens(subject.name, self._language), questions.stop_words(self._language)
        weights, place = [], 1.0
        for at, word in enumerate(own):
            rarity = rarities.get(word, rarities.get(word.removesuffix("s"), 0.7))
            weights.append((0.05 if word in common else max(rarity, 0.2)) * place * (1 if at < main else 0.3))
            # A name is shortened from its end.
            place *= 1 if word in common else 0.8
        return _Name(own, weights)

    def _spellings(self, heard: str) -> list[tuple[str, float]]:
        """The words of names that it may be, with how alike they are."""
        if heard in self._places:
            return [(heard, 1.0)]
        if (stem := tuple(words.terms(heard))) and stem in self._by_stem:
            return [(self._by_stem[stem], 0.9)]
        if len(heard) < _SHORTEST_MISSPELT:
            return []
        sound, found = _sound(heard), []
        for word, its_sound in self._by_sound.get(sound[:3], ()):
            if abs(len(word) - len(heard)) <= 2 and (by_sound := _ratio(sound, its_sound)) >= _ALIKE:
                alike = (by_sound + difflib.SequenceMatcher(None, heard, word).ratio()) / 2
                found += [(word, alike**2)] * (alike >= _ALIKE)
        return found

    def _find(self, turn: str) -> list[Mention]:
        said = tokens(turn[-_TURN_CHARACTERS:], self._language)
        common = questions.stop_words(self._language)
        shares: defaultdict[int, float] = defaultdict(float)
        hits: defaultdict[int, list[tuple[range, range, float]]] = defaultdict(list)
        for heard, joined in _runs(said, 3):
            # Words that are known as they stand are not the halves of a misspelt one.
            known = any(said[at] in common or (len(heard) > 1 and said[at] in self._places) for at in heard)
            for word, alike in [(joined, 1.0)] if known else self._alike(joined):
                for subject, span, share in self._places.get(word, ()):
                    shares[subject] += share
                    hits[subject].append((heard, span, alike))
        found = [
            one
            for subject, own in hits.items()
            if shares[subject] >= _LEAST_SHARE
            for one in self._chains(subject, own, said)
        ]
        kept = []
        for one in found:
            # Words that fit several names go to the one that they fit best.
            rivals = [other for other in found if _overlap(one, other)]
            best = max(other.evidence * other.certainty for other in rivals)
            kept.append(one._replace(certainty=one.certainty * (one.evidence * one.certainty / best) ** 2))
        return [one for one in kept if one.certainty >= _LEAST]

    def _chains(
        self, subject: int, hits: list[tuple[range, range, float]], said: list[str]
    ) -> Iterator[Mention]:
        """Words of one name that stand close together."""
        name, chains = self._names[subject], list[list[tuple[range, range, float]]]()
        weights = name.weights
        for hit in hits:
            if chains and hit[0].start <= chains[-1][-1][0].stop + 1:
                chains[-1].append(hit)
            else:
                chains.append([hit])
        for chain in chains:
            heard = {at: alike for _, span, alike in sorted(chain, key=lambda hit: hit[2]) for at in span}
            evidence = sum(weights[at] * alike for at, alike in heard.items())
            share = evidence / sum(weights)
            if share < _LEAST_SHARE or evidence < 0.25:
                continue
            start, end = chain[0][0].start, max(hit[0].stop for hit in chain)
            begins = max(range(len(weights)), key=lambda at: weights[at] > 0.2) in heard
            certainty = share ** (0.6 if begins else 1.5)
            if self._subjects[subject].is_name:
                telling = [at for at in heard if name.words[at] not in questions.stop_words(self._language)]
                if len(telling) < 2 and share < 0.99:
                    # One word is easily an ordinary one, the more so if it is short or only sounds like the name's.
                    letters = sum(len(name.words[at]) * heard[at] ** 2 for at in telling)
                    certainty *= min(1, letters / _TELLING_LETTERS) ** 2
                certainty *= min(1, 0.4 + 0.7 * evidence)
                certainty *= self._setting(said, start, end)
            yield Mention(subject, start, end, frozenset(name.words[at] for at in heard), evidence, certainty)

    def _setting(self, said: list[str], start: int, end: int) -> float:
        pack = questions.words_of(self._language)
        before, after = said[max(start - 2, 0) : start], said[end : end + 1]
        if set(before) & set(pack.before_names.split()):
            return 1.4
        is_address = before and before[-1].isdigit() and said[end - 1] in pack.after_places.split()
        is_place = set(before[-1:]) & set(pack.before_places.split()) or set(after) & set(
            pack.after_places.split()
        )
        return 0.5 if is_address or is_place else 1


def tokens(text: str, language: str) -> list[str]:
    """Its words, with each number in digits: "nineteen zero six" and "Nineteen 06" are both 1906."""
    numbers, found, after_tens = _numbers(language), list[str](), False
    for word in split(
        re.sub(r"['\u2019]s\b", "s", text).replace("&", f" {questions.words_of(language).and_word} ")
    ):
        digits = numbers.get(word, word)
        if not (found and found[-1].isdigit() and (digits.isdigit() or word in WORDS[language].oh)):
            found.append(digits)
        elif after_tens and word in numbers and re.fullmatch("[1-9]", digits):
            found[-1] = found[-1][:-1] + digits
        else:
            found[-1] += digits if digits.isdigit() else "0"
        after_tens = bool(re.fullmatch("[2-9]0", numbers.get(word, "")))
    return found


@cache
def _numbers(language: str) -> dict[str, str]:
    return {words.folded(word): str(value) for word, value in WORDS[language].numbers.items()}


def _overlap(one: Mention, other: Mention) -> bool:
    return other.start < one.end and one.start < other.end


def _runs(said: Sequence[str], longest: int) -> Iterator[tuple[range, str]]:
    for start in range(len(said)):
        for end in range(start + 1, min(start + longest, len(said)) + 1):
            yield range(start, end), "".join(said[start:end])


def _sound(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word.replace("ph", "f").translate(_SOUNDS))


def _ratio(one: str, other: str) -> float:
    # Most pairs fail this, which costs a fraction of the comparison.
    if len(set(one) ^ set(other)) > 2:
        return 0
    return difflib.SequenceMatcher(None, one, other).ratio()
