"""Who or what has answered a call, by its words."""

import re
from enum import StrEnum

from policy.answers import words
from policy.phrases import LANGUAGES


class Pickup(StrEnum):
    PERSON = "person"
    VOICEMAIL = "voicemail"
    MAILBOX_FULL = "mailbox_full"
    SCREENER = "screener"
    HOLD = "hold"


def pickup(said: str) -> Pickup:
    text = words(said)
    for kind in (Pickup.MAILBOX_FULL, Pickup.SCREENER, Pickup.HOLD, Pickup.VOICEMAIL):
        if any(re.search(rf"\b(?:{getattr(book, kind)})", text) for book in LANGUAGES.values()):
            return kind
    return Pickup.PERSON
