"""The owner's plainest requests about the inbox and reminders.

Code takes their keys, and under the trial model their words.
"""

import re
from collections.abc import Sequence

from livekit.agents import llm

from policy.channels import Channel
from voice_agent.conversation import inbox_requests
from voice_agent.conversation.join import Joined
from voice_agent.conversation.tool_selection import is_trial
from voice_agent.language.answers import words
from voice_agent.models.chat_model import Delta
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.builtin.schedules import LIST

_KEY = "[keypad] 2"
# A longer turn has more in it than the request.
_MOST_WORDS = 10
_MOST_LISTED = 10


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. A call passes the gate like any other."""
    return inbox_requests.step(joined, items) or _of_reminders(joined, items)


def _of_reminders(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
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
    asks = len(words(said).split()) <= _MOST_WORDS and re.search(
        joined.phrases.wants_own_reminders, words(said)
    )
    if not ((said.rstrip("#") == _KEY or (trial and asks)) and joined.gate.offers(LIST)):
        return None
    return Delta(calls=[llm.FunctionToolCall(name=LIST, arguments="{}", call_id=new_call_id())])
