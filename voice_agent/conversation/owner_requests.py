"""The owner's plainest requests on the phone. Code takes their keys, and under the trial model their words."""

import re
from collections.abc import Sequence

from livekit.agents import llm

from policy.channels import Channel
from voice_agent.conversation.join import Joined
from voice_agent.conversation.tool_selection import is_trial
from voice_agent.language.answers import words
from voice_agent.models.chat_model import Delta
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.builtin.schedules import LIST
from voice_agent.tools.entrypoint_tools import READ_MESSAGES

_KEYS = {"[keypad] 1": READ_MESSAGES, "[keypad] 2": LIST}
# A longer turn has more in it than the request.
_MOST_WORDS = 10
_MOST_LISTED = 10


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. A call passes the gate like any other."""
    if joined.recorder.session.channel is not Channel.OWNER_PHONE:
        return None
    last, trial = items[-1], is_trial(joined.selection)
    if trial and last.type == "function_call_output" and last.name == LIST:
        listed = re.findall(r"^- Id \w+(, paused)?: (.)(.*?)\.?$", last.output, re.MULTILINE)
        told = [f"{first.upper()}{rest}{paused}." for paused, first, rest in listed[:_MOST_LISTED]]
        return Delta(" ".join(told) or last.output)
    if last.type != "message" or last.role != "user":
        return None
    said = last.text_content or ""
    name = _KEYS.get(said.rstrip("#")) or (_asked_for(joined, words(said)) if trial else None)
    if not (name and joined.gate.offers(name)):
        return None
    return Delta(calls=[llm.FunctionToolCall(name=name, arguments="{}", call_id=new_call_id())])


def _asked_for(joined: Joined, said: str) -> str | None:
    requests = {READ_MESSAGES: joined.phrases.wants_own_messages, LIST: joined.phrases.wants_own_reminders}
    found = (name for name, pattern in requests.items() if re.search(pattern, said))
    return next(found, None) if len(said.split()) <= _MOST_WORDS else None
