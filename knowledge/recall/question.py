"""A question, taken apart for the search."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

from knowledge.recall import cues
from policy import words

_MOST_TERMS = 24
_CHARACTERS = 2000
# A speaker's name in a turn is mostly someone addressing them.
_NAME_WEIGHT = 0.15
_SMALL_TALK = frozenset(
    words.terms("yes yeah nope ok okay sure right fine please thanks hello hi bye goodbye ja nein")
)


class Wording(NamedTuple):
    """What a question's language tells, if that is not English."""

    stop_words: Collection[str]
    # For the term of each word, those of its other forms.
    forms: Mapping[int, frozenset[int]]
    # Its words for a date, in English.
    dates: str
    is_small_talk: bool


class Question(NamedTuple):
    terms: list[int]
    # Of each term, in a turn.
    turn_weights: list[float]
    # What is embedded: without the speakers' names, which would draw it to every greeting.
    gist: str
    speakers: frozenset[str]
    spans: list[tuple[datetime, datetime]]
    asks_when: bool
    # Other forms of its words: a term, and the place in `terms` of the one that it stands in for.
    forms: Sequence[tuple[int, int]] = ()

    @property
    def is_small_talk(self) -> bool:
        """A bare yes would otherwise recall every earlier one."""
        return bool(self.terms) and _SMALL_TALK.issuperset(self.terms)


def asked(
    text: str, known_speakers: Iterable[str], now: datetime, zone: ZoneInfo, wording: Wording | None = None
) -> Question:
    stop_words, forms, dates, _ = wording or Wording((), {}, "", False)
    text = text[-_CHARACTERS:]
    gist, named, of_names, folded = text, set(), set(), words.folded(text)
    for speaker in known_speakers:
        for name in (speaker, *speaker.split()[:1]):
            if words.folded(name) in folded and (name_terms := words.terms(name)):
                gist, times = re.subn(rf"(?<!\w){re.escape(name)}(['\u2019]s)?(?!\w)", "", gist, flags=re.I)
                if times:
                    named.add(speaker)
                    of_names.update(name_terms)
    telling = (
        re.sub(r"\w+", lambda word: "" if word[0] in stop_words else word[0], folded) if stop_words else text
    )
    terms = list(dict.fromkeys(reversed(words.terms(telling))))[:_MOST_TERMS]
    if of_names.issuperset(terms):
        gist, of_names = text, set()

    today = now.astimezone(zone).date()
    days = cues.days_meant(dates, today) or cues.days_meant(text, today)
    places = {
        form: place
        for place, term in enumerate(terms)
        if term not in of_names
        for form in forms.get(term, frozenset()).difference(terms)
    }

    def start(day: date) -> datetime:
        return datetime.combine(day, time(), zone)

    return Question(
        terms,
        [_NAME_WEIGHT if term in of_names else 1.0 for term in terms],
        gist.strip(),
        frozenset(named),
        [(start(first), start(end)) for first, end in days],
        cues.asks_when(text),
        list(places.items()),
    )
