"""Whether a caller's first words sound like a recorded sales pitch or a mass scam.

This only raises a doubt, which a person clears with one word or key. A recorded notice cannot clear it, so any sign of
one rules the doubt out.
"""

import re

from voice_agent.language.answers import words
from voice_agent.language.identification import likeliest
from voice_agent.language.packs import ByLanguage, Pack

_FEWEST_WORDS = 10
# A recording makes its pitch at once, so a caller who has said more is not listened to for one.
MOST_WORDS = 150


class Signs(Pack, frozen=True):
    """Regular expressions for the start of a word, in lower case and without punctuation."""

    # What is sold or threatened, one subject to an entry.
    subjects: tuple[str, ...]
    # How it is pressed on the listener.
    pitch: tuple[str, ...]
    # Only a machine says this.
    machine: str
    # A notice that the owner wants, or someone who speaks for a person.
    wanted: str


SIGNS = ByLanguage(Signs, "sales_calls")


def is_suspect(said: str) -> bool:
    """`said` is all that the caller has said so far."""
    text = words(said)
    if len(text.split()) < _FEWEST_WORDS or any(_has(signs.wanted, text) for signs in _signs(said)):
        return False
    subjects = sum(_has(one, text) for signs in _signs(said) for one in signs.subjects)
    pitches = sum(_has(one, text) for signs in _signs(said) for one in signs.pitch)
    # A bank's fraud alert has a machine's words and one urgent phrase, and no subject.
    return bool(subjects and (pitches or is_machine(said))) or (pitches >= 2 and is_machine(said))


def is_machine(said: str) -> bool:
    return any(_has(signs.machine, words(said)) for signs in _signs(said))


def _signs(said: str) -> list[Signs]:
    """Whatever the line's language: a dialler does not know it."""
    return [SIGNS[code] for code in likeliest(said, within=2)]


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})", text))
