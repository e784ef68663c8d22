"""Reminders under the local trial model, which garbles times: code makes the call, and says its result."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from livekit.agents import llm

from voice_agent.conversation.join import Joined
from voice_agent.language import reminder_requests
from voice_agent.models.chat_model import Delta
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.builtin.schedules import REMINDER_SET, SET_REMINDER


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. The call passes the gate like any other."""
    toolbox, last = joined.gate.toolbox, items[-1]
    if SET_REMINDER not in toolbox.unlisted or not joined.gate.offers(SET_REMINDER):
        return None
    if last.type == "function_call_output" and last.name == SET_REMINDER:
        is_set = last.output.startswith(REMINDER_SET)
        return Delta(last.output if is_set else f"No reminder has been set. {last.output}")
    if last.type == "message" and last.role == "user":
        asked = reminder_requests.read(last.text_content or "", datetime.now(UTC), ZoneInfo(joined.time_zone))
        if asked:
            arguments = json.dumps(asked._asdict())
            return Delta(
                calls=[llm.FunctionToolCall(name=SET_REMINDER, arguments=arguments, call_id=new_call_id())]
            )
    return None
