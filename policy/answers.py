"""Whether words are a plain yes. Code decides this, never a model."""

import re
import unicodedata
from enum import StrEnum


class Answer(StrEnum):
    YES = "yes"
    NO = "no"
    UNCLEAR = "unclear"


_YES = (
    "yes|yeah|yep|yup|y|sure|ok|okay|alright|all right|of course|certainly|absolutely|definitely|affirmative"
    "|go ahead|go for it|do it|do that|do so|please do|proceed|(?:i )?approved?|(?:i )?confirm(?:ed)?"
    "|(?:thats|that is) (?:right|correct|fine)|correct|sounds good|no problem"
)
_POLITE = "please|thanks|thank you|oh|um|uh|well|then|now|just|and|you can|you may"
_ONLY_YES = re.compile(rf"(?:(?:{_POLITE}) )*(?:{_YES})(?: (?:{_YES}|{_POLITE}))*")
_BEGINS_WITH_NO = re.compile(
    rf"(?:(?:{_POLITE}) )*(?:no|n|nope|nah|dont|do not|stop|cancel|never|not|decline|deny|forget it|leave it)\b"
)
_LONGEST_YES = 80


def answer(said: str) -> Answer:
    """A yes is made of nothing but assent: with any other word in it, or as a question, it is none."""
    plain = re.sub(r"['\u2019]", "", unicodedata.normalize("NFKC", said).casefold())
    # Only punctuation is dropped. A digit, a word of another script or an emoji may be what turns it round.
    words = " ".join(re.sub(r"[.,!;:\"\u2014\u2013-]", " ", plain).split())
    if len(words) <= _LONGEST_YES and _ONLY_YES.fullmatch(words):
        return Answer.YES
    return Answer.NO if _BEGINS_WITH_NO.match(words) else Answer.UNCLEAR
