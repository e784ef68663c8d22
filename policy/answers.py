"""Whether words are a plain yes. Code decides this, never a model."""

import re
import unicodedata
from enum import StrEnum

from policy.phrases import ENGLISH, Phrasebook


class Answer(StrEnum):
    YES = "yes"
    NO = "no"
    UNCLEAR = "unclear"


_LONGEST_YES = 12


def answer(said: str, phrases: Phrasebook = ENGLISH, also_yes: str = "") -> Answer:
    """A yes is made of nothing but assent: with any other word in it, or as a question, it is none."""
    # Only punctuation is dropped. A digit, a word of another script or an emoji may be what turns it round.
    text = " ".join(re.sub(r"[.,!;:\"\u2014\u2013-]", " ", _folded(said)).split())
    yes, polite = "|".join(filter(None, (phrases.yes, also_yes))), phrases.polite
    # "No, problem" is not "no problem".
    refuses_first = re.match(rf"(?:{phrases.no})[.,!;:]", _folded(said).strip())
    only_yes = rf"(?:(?:{polite}) )*(?:{yes})(?: (?:{yes}|{polite}))*"
    if not refuses_first and len(text.split()) <= _LONGEST_YES and re.fullmatch(only_yes, text):
        return Answer.YES
    return Answer.NO if re.match(rf"(?:(?:{polite}) )*(?:{phrases.no})\b", text) else Answer.UNCLEAR


def words(said: str) -> str:
    """In lower case, with single spaces and nothing else between."""
    return " ".join(re.findall(r"[^\W_]+", _folded(said)))


def _folded(said: str) -> str:
    return re.sub(r"['\u2019]", "", unicodedata.normalize("NFKC", said).casefold())
