"""Reads the English requests that are so common and so plain that they need no chat model."""

import re
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    TIME = auto()
    DATE = auto()
    THANKS = auto()
    GOODBYE = auto()
    REPEAT = auto()
    REMEMBER = auto()


class Request(NamedTuple):
    kind: Kind
    # The place whose time is asked for, or what is to be remembered.
    subject: str = ""


_OPENING = r"(?:(?:hey|hi|ok|okay|and|so|oh|well|great|good|alright|all right|sorry|please) )*"
_CAN_YOU = r"(?:(?:can|could|would|will) you (?:please )?)?"
_TELL_ME = rf"(?:{_CAN_YOU}tell me|do you (?:know|have))"
_NOW = r"(?: (?:right )?now| today)?"
_WHERE = rf"{_NOW}(?: in (?P<place>[a-z]+(?: [a-z]+)??))?{_NOW}"
_THANKS = r"(?:thanks|thank you)(?: (?:very|so) much| a lot)?"
_BYE = r"(?:good ?bye|bye(?: bye)?)(?: for now)?"
_WHOLE = {
    Kind.TIME: rf"(?:what time is it|what(?:'s| is) the time|{_TELL_ME} (?:the time|what time it is)){_WHERE}",
    Kind.DATE: r"(?:what (?:day|date) is (?:it|today)|what(?:'s| is) (?:the|today's) date"
    rf"|{_TELL_ME} (?:(?:the|today's) date|what day it is)){_WHERE}",
    Kind.THANKS: _THANKS,
    Kind.GOODBYE: rf"(?:{_THANKS} )?(?:that(?:'s| is) all )?(?:{_THANKS} )?{_BYE}",
    Kind.REPEAT: rf"{_CAN_YOU}(?:say that again|repeat that)|what did you (?:just )?say|pardon(?: me)?",
}
_REMEMBER = re.compile(r"(?:please,? )?remember that ((?:I|my|our|we)\b[^?]+)", re.IGNORECASE)


def read(said: str) -> Request | None:
    """None unless the request is all that was said."""
    said = " ".join(said.replace("\u2019", "'").split())
    if fact := _REMEMBER.fullmatch(said):
        return Request(Kind.REMEMBER, fact[1][0].upper() + fact[1][1:])
    words = " ".join(re.findall(r"[\w']+", said.lower()))
    for kind, pattern in _WHOLE.items():
        if found := re.fullmatch(rf"{_OPENING}(?:{pattern})(?: please)?", words):
            return Request(kind, found.groupdict().get("place") or "")
    return None
