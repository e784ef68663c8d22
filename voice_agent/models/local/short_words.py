"""Words that callers say alone. Whisper, with no sentence to go by, takes them for others that sound alike.

An unlikely lone word is read again with these as a hint, so one that sounds much like them, such as "Jess",
can be taken for one.
"""

import re
from typing import NamedTuple


class Hint(NamedTuple):
    """A prompt that makes its own words likelier."""

    prompt: str
    # It is tried on a first reading with a mean log probability below this.
    below: float

    def names(self, word: str) -> bool:
        return f"{_bare(word).capitalize()}." in self.prompt.split()


_HINTS = {
    "en": (Hint("Yes. No.", 0), Hint("Zero. Seven. Two. Nine. Four. One. Six. Three. Five. Eight.", -1)),
    "de": (Hint("Ja. Nein.", 0), Hint("Null. Sieben. Zwei. Neun. Vier. Eins. Sechs. Drei. Fünf. Acht.", -1)),
}
# As likely alone as any hinted word, so that "Bye" must not become "Five".
_LIKELY = re.compile(
    r"\d+|bye|hi|hello|fine|sure|right|wrong|okay|ok|what|why|who|wait|stop|help|thanks|sorry|please|nope|nah|not|none"
    r"|hallo|tschüss|danke|bitte|was|wie|gut|genau|falsch|nee|nicht|stopp|hilfe"
)


def hints_for(word: str, logprob: float, language: str) -> list[Hint]:
    """Those that are worth a second reading of this word, in the order in which to try them."""
    return (
        []
        if is_common(word, language)
        else [hint for hint in _HINTS.get(language, ()) if logprob < hint.below]
    )


def is_common(word: str, language: str) -> bool:
    """Whether it is so often said alone that no hint should replace it."""
    return bool(_LIKELY.fullmatch(_bare(word))) or any(hint.names(word) for hint in _HINTS.get(language, ()))


def _bare(word: str) -> str:
    return word.strip(".,!?").lower()
