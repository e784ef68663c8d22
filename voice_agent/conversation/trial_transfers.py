"""Transfers under the local trial model, which seldom calls the tool: code does, when a caller asks for someone."""

import json
import re
from collections.abc import Sequence

from livekit.agents import llm

from voice_agent.conversation.join import Joined
from voice_agent.language.answers import words
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES
from voice_agent.models.chat_model import Delta
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.entrypoint_tools import PRESS_KEYS, TRANSFER_CALL


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. The call passes the gate like any other."""
    last, tool = items[-1], joined.gate.toolbox.tools.get(TRANSFER_CALL)
    calling_in = joined.gate.offers(TRANSFER_CALL) and not joined.gate.offers(PRESS_KEYS)
    if not (tool and calling_in and last.type == "message" and last.role == "user"):
        return None
    said, usual = last.text_content or "", joined.phrases
    lines = [item.text_content for item in items if item.type == "message" and item.role == "assistant"]
    # "Tell her that I need to speak to her" is a message.
    if lines[-1:] == [usual.which_message] or re.search(
        f"{usual.passes_on}|{usual.wants_message}", said, re.I
    ):
        return None
    if to := wanted(said, tool.schema["properties"]["to"]["enum"], usual.code):
        arguments = json.dumps({"to": to})
        return Delta(
            calls=[llm.FunctionToolCall(name=TRANSFER_CALL, arguments=arguments, call_id=new_call_id())]
        )
    return None


def wanted(said: str, names: Sequence[str], language: str) -> str | None:
    """The name that they ask for, or the first if they ask for anyone."""
    phrases, plain = TRANSFER_PHRASES[language], words(said)
    if re.search(phrases.not_wanted, plain):
        return None
    anyone = re.search(phrases.wants_a_person, plain)
    for name in sorted(names, key=len, reverse=True):
        written = re.escape(words(name))
        if written and re.search(
            rf"\b{written}\b" if anyone else phrases.wants_named.replace("{name}", written), plain
        ):
            return name
    return names[0] if anyone else None
