"""A plain request for the briefing. With any model, code makes the call and says the result word for word."""

import json
from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from livekit.agents import llm

from policy.channels import WITH_THE_OWNER
from voice_agent.conversation.join import Joined
from voice_agent.conversation.tool_selection import is_trial
from voice_agent.language import briefing_words
from voice_agent.models.chat_model import Delta
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.builtin.briefings import CAUTION, GET_BRIEFING, SCHEDULE_BRIEFING, SCHEDULED


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. The call passes the gate like any other."""
    said = [item.text_content or "" for item in items if item.type == "message" and item.role == "user"]
    if joined.recorder.session.channel not in WITH_THE_OWNER or not said:
        return None
    last = items[-1]
    if last.type == "function_call_output" and last.name == SCHEDULE_BRIEFING and is_trial(joined.selection):
        is_set = last.output.startswith(SCHEDULED)
        return Delta(last.output if is_set else f"No briefing has been scheduled. {last.output}")
    asked = briefing_words.read(said[-1], datetime.now(ZoneInfo(joined.time_zone)), joined.language.code)
    if not asked:
        return None
    name = SCHEDULE_BRIEFING if asked.at or asked.cron else GET_BRIEFING
    if last.type == "function_call_output" and last.name == name == GET_BRIEFING:
        return Delta(last.output.removeprefix(CAUTION))
    if not (last.type == "message" and last.role == "user" and joined.gate.offers(name)):
        return None
    arguments = json.dumps({key: value for key, value in asked._asdict().items() if value})
    return Delta(calls=[llm.FunctionToolCall(name=name, arguments=arguments, call_id=new_call_id())])
