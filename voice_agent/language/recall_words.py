"""What recall needs to know of a question that is not in English.

Nobody says which language a memory is in, and a short one does not show it. So the index treats all alike, and the
question brings the other forms of its words with it.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from pydantic import BaseModel

from knowledge.recall.document_entries import split
from knowledge.recall.question import Wording
from policy import words
from voice_agent.language import packs, questions
from voice_agent.language.spoken_times import symbols

_SHORTEST_STEM, _LONGEST_WORD = 3, 40
_MOST_WORDS = 16
_CHARACTERS = 2000
_EARLIER_TURNS = 4
# One is no proof of a language: "hat" and "son" are English too.
_STOP_WORDS_TO_BE_SURE = 2


class RecallWords(BaseModel, frozen=True, extra="forbid"):
    """`data/en/recall.toml` explains each."""

    endings: str
    stem_changes: tuple[tuple[str, str], ...]
    stop_words: str
    before_month: str
    within_date: str
    before_person: str
    currencies: str
    days: dict[str, str]


def words_of(language: str) -> RecallWords:
    return packs.load(RecallWords, "recall", language)


def wording(turns: Sequence[str], expected: str) -> Wording | None:
    """Of the last turn, or None if it is English. Bare keywords take the language of the turns before."""
    text = turns[-1][-_CHARACTERS:]
    # The owner's conversations count as English unless a language is set.
    if expected == "en" and (earlier := turns[-1 - _EARLIER_TURNS : -1]):
        expected = _language_of(" ".join(earlier)[-_CHARACTERS:], expected)
    if (language := _language_of(text, expected)) == "en":
        return None
    said, common = split(text), _stop_words(language)
    sure = language == expected or len(common.intersection(said)) >= _STOP_WORDS_TO_BE_SURE
    telling = [word for word in said if word not in common][-_MOST_WORDS:]
    return Wording(
        stop_words=common if sure else frozenset(),
        forms={term: _forms(word, language) for word in telling for term in words.terms(word)},
        dates=dates_in_english(text, language),
        is_small_talk=sure and questions.is_small_talk(text, language),
    )


def dates_in_english(text: str, language: str) -> str:
    """The day, week or month that it names, in the words that `knowledge.recall.cues` reads. Empty if it names none."""
    pack, own, english = words_of(language), symbols.words_of(language), symbols.words_of("en")
    months = {split(name)[0]: same for name, same in zip(own.months, english.months, strict=True)}
    weekdays = {split(name)[0]: same for name, same in zip(own.weekdays, english.weekdays, strict=True)}
    any_name = "|".join([*months, *weekdays])
    no_date = rf"\b(?:(?:{pack.before_person or '(?!)'}) (?:{any_name})|\d+ (?:{pack.currencies}))\b"
    said = re.sub(no_date, "_", " ".join(split(text)))
    date = (
        rf"\b(?:(?P<day>\d\d?)(?:o|er|e|ste|de)? (?:(?:{pack.within_date}) )?|(?P<lead>{pack.before_month}) )?"
        rf"(?P<month>{'|'.join(months)})\b(?: (?:(?:{pack.within_date}) )?(?P<year>(?:19|20)\d\d)\b)?"
    )
    for found in re.finditer(date, said):
        if found["day"] or found["lead"] or found["year"]:
            return f"{found['day'] or 'in'} {months[found['month']]} {found['year'] or ''}".strip()
    any_weekday = f"(?:{'|'.join(weekdays)})"
    for phrase, pattern in pack.days.items():
        if named := re.search(rf"\b(?:{pattern.format(weekday=any_weekday)})\b", said):
            weekday = next((weekdays[word] for word in named[0].split() if word in weekdays), "")
            return phrase.format(weekday=weekday)
    return ""


def _language_of(text: str, expected: str) -> str:
    return questions.language_of(text, expected, _stop_words)


@cache
def _stop_words(language: str) -> frozenset[str]:
    return questions.stop_words(language).union(words_of(language).stop_words.split())


@lru_cache(maxsize=200)
def _forms(word: str, language: str) -> frozenset[int]:
    """Most are no words at all, and so find nothing."""
    if not (word.isalpha() and _SHORTEST_STEM <= len(word) <= _LONGEST_WORD):
        return frozenset()
    pack = words_of(language)
    endings = ["", *pack.endings.split()]
    stems = {word.removesuffix(ending) for ending in endings}
    stems = {stem for stem in stems if len(stem) >= _SHORTEST_STEM}
    stems |= {re.sub(old, new, stem, count=1) for stem in stems for old, new in pack.stem_changes}
    forms = {stem + ending for stem in stems for ending in endings} - _stop_words(language)
    return frozenset(words.terms(" ".join(forms)))
