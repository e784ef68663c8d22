"""Who or what has answered a call, by its words."""

import re

from voice_agent.language.identification import likeliest
from voice_agent.language.pickup import Pickup
from voice_agent.models.intent.detector import detector
from voice_agent.models.intent.examples import examples
from voice_agent.models.intent.patterns import PATTERNS

# The first that is found decides. Someone who offers to take a message uses a recording's words, so the signs of a
# listener come before those.
_SIGNS = (
    ("mailbox_full", Pickup.MAILBOX_FULL),
    ("screener", Pickup.SCREENER),
    ("recording", Pickup.VOICEMAIL),
    ("menu", Pickup.MENU),
    ("hold", Pickup.HOLD),
    ("listening", Pickup.PERSON),
    ("absence", Pickup.VOICEMAIL),
)


def read(turn: str, *, first: bool) -> Pickup:
    texts = {code: " ".join(examples(code).spelled_out(turn)) for code in PATTERNS}
    for sign, kind in _SIGNS:
        if any(re.search(rf"\b(?:{getattr(PATTERNS[code], sign)})", text) for code, text in texts.items()):
            return kind
    # Later in a call, a person says much that a recording says first, such as the opening hours.
    if not first or turn.rstrip().endswith("?"):
        return Pickup.PERSON
    recorded = any(detector("pickup", code).finds(texts[code].split()) for code in likeliest(turn, within=1))
    return Pickup.VOICEMAIL if recorded else Pickup.PERSON
