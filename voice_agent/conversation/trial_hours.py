"""A question about opening hours under the local trial model, which would invent some: code answers."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from livekit.agents import llm

from voice_agent.conversation.join import Joined
from voice_agent.language import opening_hours
from voice_agent.models.chat_model import Delta


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything."""
    last, phrases = items[-1], joined.phrases
    if not (joined.timetable and last.type == "message" and last.role == "user"):
        return None
    said = last.text_content or ""
    lines = [item.text_content for item in items if item.type == "message" and item.role == "assistant"]
    # "Ask her to call back when you are open" is a message.
    for_the_owner = f"{phrases.passes_on}|{phrases.wants_message}|{phrases.wants_call_back}"
    if lines[-1:] == [phrases.which_message] or re.search(for_the_owner, said, re.IGNORECASE):
        return None
    if not opening_hours.is_asked_for(said, phrases.code):
        return None
    return Delta(opening_hours.say_hours(joined.timetable, datetime.now(UTC), phrases.code))
