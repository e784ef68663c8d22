"""A request with a pause in it under the local trial model: it comes as two turns, and code reads them as one."""

from collections.abc import Sequence

from livekit.agents import llm

from voice_agent.conversation import trial_bookings, trial_messages
from voice_agent.conversation.join import Joined
from voice_agent.models import intent
from voice_agent.models.chat_model import Delta


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """For a last turn that means nothing alone. It starts only what is read back, since that turn may be "No, wait"."""
    pieces: list[str] = []
    start, last = len(items), items[-1]
    for at, item in reversed(list(enumerate(items))):
        if item.type != "message" or (item.role == "assistant" and not item.interrupted):
            break
        if item.role == "user":
            start, pieces = at, [item.text_content or "", *pieces]
    if len(pieces) <= 1:
        return None
    whole = [*items[:start], last.model_copy(update={"content": [intent.joined(pieces)]})]
    return trial_bookings.step(joined, whole) or trial_messages.step(joined, whole)
