"""Whether a caller said one of the words that make an item urgent, in any form and without denying it."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

import Stemmer
from pydantic import BaseModel

from policy.words import folded
from voice_agent.language import packs

# Stands for any negation, so that "not breathing" is found in "he can't breathe".
_NOT = "-"
# How many other words may stand among those of a phrase.
_BETWEEN = 2
# A shorter stem is in too many words that have nothing to do with it, as "eilig" is in "langweilig".
_BEGINS_A_COMPOUND, _IN_A_COMPOUND = 5, 6
_LOOKED_AT = 8


class UrgentWords(BaseModel, frozen=True, extra="forbid"):
    # Snowball's name for the language.
    stemmer: str
    # Whether it joins nouns into one word.
    compounds: bool
    # Whether an apostrophe stands between two words.
    elisions: bool
    usual: tuple[str, ...]
    negations: tuple[str, ...]
    # It begins another clause.
    but: str
    # Regular expressions, without case or accents: for what stands in a clause before and after a word that is denied.
    denied_before: str
    denied_after: str

    def split(self, text: str) -> list[str]:
        return re.findall(r"[^\W_]+", re.sub("['\u2019]", " " if self.elisions else "", folded(text)))

    def stems(self, words: Sequence[str]) -> list[str]:
        negations, stemmer = set(map(folded, self.negations)), Stemmer.Stemmer(self.stemmer, 0)
        return [_NOT if word in negations else stemmer.stemWord(word) for word in words]


def urgent_words(code: str) -> UrgentWords:
    return packs.load(UrgentWords, "urgency", code)


def usual(languages: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(word for code in languages for word in urgent_words(code).usual))


def is_said(phrases: Sequence[str], text: str, languages: Sequence[str]) -> bool:
    """A denial in any of the languages holds in all, since "urgent" is a word of several."""
    known = [urgent_words(code) for code in languages]
    wanted = [[language.stems(language.split(phrase)) for phrase in phrases] for language in known]
    buts = "|".join(language.but for language in known)
    for clause in re.split(rf"[,;:.!?\n\u2013\u2014]| - |\b(?:{buts})\b", text, flags=re.IGNORECASE):
        heard = [language.split(clause) for language in known]
        for place in range(len(phrases)):
            verdicts = [
                _is_meant(stems[place], words, language)
                for language, stems, words in zip(known, wanted, heard, strict=True)
            ]
            if True in verdicts and False not in verdicts:
                return True
    return False


def _is_meant(phrase: Sequence[str], words: Sequence[str], language: UrgentWords) -> bool | None:
    """None if the clause does not have it, and False if it has it only to deny it."""
    stems, verdict = language.stems(words), None
    for start in (at for at, stem in enumerate(stems) if any(_fits(one, stem, language) for one in phrase)):
        near = range(start, min(start + len(phrase) + _BETWEEN, len(stems)))
        choices = [[at for at in near if _fits(one, stems[at], language)][:2] for one in phrase]
        for places in product(*choices):
            if start not in places or len(set(places)) < len(places):
                continue
            # "Chest pain" is "pain in my chest", but "no heating" is not "the heating is no problem".
            if _NOT in phrase:
                if list(places) == sorted(places):
                    return True
            elif not _is_denied(places, words, language):
                return True
            else:
                verdict = False
    return verdict


def _fits(wanted: str, stem: str, language: UrgentWords) -> bool:
    if not language.compounds or len(wanted) < _BEGINS_A_COMPOUND:
        return wanted == stem
    return wanted in stem if len(wanted) >= _IN_A_COMPOUND else stem.startswith(wanted)


def _is_denied(places: Sequence[int], words: Sequence[str], language: UrgentWords) -> bool:
    before = (" ".join(words[max(at - _LOOKED_AT, 0) : at]) for at in places)
    after = " ".join(words[max(places) + 1 :])
    return any(re.search(language.denied_before, one) for one in before) or bool(
        re.search(language.denied_after, after)
    )
