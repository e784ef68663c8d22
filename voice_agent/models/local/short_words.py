"""Words that callers say alone. Whisper, with no sentence to go by, takes them for others that sound alike.

An unlikely lone word is read again with these as a hint, so one that sounds much like them, such as "Jess",
can be taken for one.
"""

import re
from typing import NamedTuple

from voice_agent.language.recognition import RECOGNITION, may_be_no

_DOUBTFUL = -1


class Hint(NamedTuple):
    """A prompt that makes its own words likelier."""

    prompt: str
    # It is tried on a first reading with a mean log probability below this.
    below: float
    # Whether the second reading has to be likelier than the first, and not only likely.
    must_improve: bool = True

    def names(self, word: str) -> bool:
        return f"{_bare(word).capitalize()}." in self.prompt.split()


def _hints(language: str) -> tuple[Hint, ...]:
    known = RECOGNITION.get(language)
    return (Hint(known.answers_hint, 0), Hint(known.digits_hint, _DOUBTFUL)) if known else ()


def hints_for(word: str, logprob: float, language: str) -> list[Hint]:
    """Those that are worth a second reading of this word, in the order in which to try them."""
    if is_common(word, language) or not (known := RECOGNITION.get(language)):
        return []
    hints = [hint for hint in _hints(language) if logprob < hint.below]
    # Whisper can be sure of "Now." for a no. Only a no is hinted this strongly, since a wrong one agrees to nothing.
    if may_be_no(word, language):
        return [Hint(known.no_hint, 0, must_improve=False), *hints]
    return [*hints, Hint(known.no_hint, _DOUBTFUL)] if logprob < _DOUBTFUL else hints


def is_common(word: str, language: str) -> bool:
    """Whether it is so often said alone that no hint should replace it."""
    # Everyone borrows "okay" and "sorry".
    likely = "|".join(RECOGNITION[code].likely_alone for code in {"en", language} & RECOGNITION.keys())
    return bool(re.fullmatch(rf"\d+|{likely}", _bare(word))) or any(
        hint.names(word) for hint in _hints(language)
    )


def _bare(word: str) -> str:
    return word.strip(".,!?¡¿ ").lower()
