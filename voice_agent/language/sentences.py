"""Whether a speaker who has paused is likely to go on, judged by the words so far."""

import re

from voice_agent.language import dictation
from voice_agent.language.phrases import Phrasebook

# With its area code.
_WHOLE_NUMBER = 10
_TRAILING_OFF = (",", "-", "\u2013", "\u2014", "...", "\u2026", ":")


def is_unfinished(said: str, phrases: Phrasebook) -> bool:
    """It errs towards yes: that costs a moment's wait, and a wrong no talks over someone."""
    said = said.strip()
    words = re.findall(r"[\w']+", said.lower().replace("\u2019", "'"))
    if not words:
        return False
    # A recogniser that writes capitals also ends what it takes for a sentence. A word or two it often leaves bare.
    left_open = said[0].isupper() and said[-1].isalnum() and said[-1].isascii() and len(words) > 2
    # Numbers are dictated in groups.
    return (
        said.endswith(_TRAILING_OFF)
        or left_open
        or words[-1].isdecimal()
        or words[-1] in phrases.dangling_words.split()
    )


def is_mid_number(said: str, asked: str, phrases: Phrasebook) -> bool:
    """Whether it ends in a part of a phone number. `asked` is what the agent said before."""
    if not re.search(phrases.about_phone_number, f"{asked} {said}", re.IGNORECASE):
        return False
    # One or two digits are more often an hour, as in "call me at 11".
    return 2 < len(dictation.last_digits(said, phrases.code)) < _WHOLE_NUMBER


def same_words(one: str, other: str) -> bool:
    """A recogniser often adds capitals and punctuation only to its final result."""

    def bare(text: str) -> list[str]:
        return [word.strip(".,;:?!") for word in text.casefold().split()]

    return bare(one) == bare(other)
