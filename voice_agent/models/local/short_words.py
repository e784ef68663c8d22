"""Words that callers say alone. Whisper, with no sentence to go by, takes them for others that sound alike.

An unlikely lone word is read again with these as a hint, so one that sounds much like them, such as "Jess",
can be taken for one.
"""

import re
from typing import NamedTuple

from voice_agent.language.recognition import RECOGNITION


class Hint(NamedTuple):
    """A prompt that makes its own words likelier."""

    prompt: str
    # It is tried on a first reading with a mean log probability below this.
    below: float

    def names(self, word: str) -> bool:
        return f"{_bare(word).capitalize()}." in self.prompt.split()


def _hints(language: str) -> tuple[Hint, ...]:
    known = RECOGNITION.get(language)
    return (Hint(known.answers_hint, 0), Hint(known.digits_hint, -1)) if known else ()


def hints_for(word: str, logprob: float, language: str) -> list[Hint]:
    """Those that are worth a second reading of this word, in the order in which to try them."""
    return [] if is_common(word, language) else [hint for hint in _hints(language) if logprob < hint.below]


def is_common(word: str, language: str) -> bool:
    """Whether it is so often said alone that no hint should replace it."""
    # Everyone borrows "okay" and "sorry".
    likely = "|".join(RECOGNITION[code].likely_alone for code in {"en", language} & RECOGNITION.keys())
    return bool(re.fullmatch(rf"\d+|{likely}", _bare(word))) or any(
        hint.names(word) for hint in _hints(language)
    )


def _bare(word: str) -> str:
    return word.strip(".,!?¡¿ ").lower()
