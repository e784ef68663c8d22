"""Who or what has answered a call, by its words."""

import re

from policy.pickup import Pickup
from voice_agent.models.intent.examples import examples
from voice_agent.models.intent.languages import PATTERNS

# The first that is found decides. Someone who offers to take a message uses a recording's words, so the signs of a
# listener come before those.
_SIGNS = (
    ("mailbox_full", Pickup.MAILBOX_FULL),
    ("screener", Pickup.SCREENER),
    ("recording", Pickup.VOICEMAIL),
    ("hold", Pickup.HOLD),
    ("listening", Pickup.PERSON),
    ("absence", Pickup.VOICEMAIL),
)


def read(turn: str) -> Pickup:
    texts = [(patterns, " ".join(examples(code).spelled_out(turn))) for code, patterns in PATTERNS.items()]
    for sign, kind in _SIGNS:
        if any(re.search(rf"\b(?:{getattr(patterns, sign)})", text) for patterns, text in texts):
            return kind
    return Pickup.PERSON
