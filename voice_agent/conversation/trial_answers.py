"""An owner's plainest requests under the local trial model, which would take seconds over them: code answers."""

import json
from collections.abc import Sequence

from livekit.agents import llm

from knowledge.accounts import time_zone_named
from policy.errors import InvalidInputError
from voice_agent.conversation.join import Joined
from voice_agent.language import small_requests
from voice_agent.language.small_requests import Kind, Request
from voice_agent.models.chat_model import Delta
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.builtin.basics import GET_TIME, HANG_UP
from voice_agent.tools.builtin.memories import REMEMBER, REMEMBERED

# A longer yes may bring a question with it.
_WORDS_OF_A_YES = 3


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. A call passes the gate like any other."""
    turns = [item for item in items if item.type != "message" or item.role != "system"]
    said = [item.text_content or "" for item in turns if item.type == "message" and item.role == "user"]
    if joined.with_a_caller or not said:
        return None
    *before, last = turns
    request = small_requests.read(said[-1])
    if last.type == "function_call_output":
        return None if last.is_error else _from_result(last, request, said[-1])
    if not (request and last.type == "message" and last.role == "user"):
        return None
    reply = before[-1] if before else llm.ChatMessage(role="assistant", content=[])
    # Something else is still unanswered, or untold.
    if reply.type != "message" or reply.role != "assistant":
        return None
    if request.kind is Kind.REPEAT:
        return Delta(reply.text_content) if reply.text_content and not reply.interrupted else None
    return Delta("You're welcome.") if request.kind is Kind.THANKS else _call(joined, request)


def _call(joined: Joined, request: Request) -> Delta | None:
    if request.kind is Kind.REMEMBER:
        name, arguments = REMEMBER, {"text": request.subject}
    elif request.kind is Kind.GOODBYE:
        name, arguments = HANG_UP.name, {}
    else:
        try:
            name, arguments = (
                GET_TIME,
                {"time_zone": time_zone_named(request.subject)} if request.subject else {},
            )
        except InvalidInputError:
            return None
    call = llm.FunctionToolCall(name=name, arguments=json.dumps(arguments), call_id=new_call_id())
    return Delta(calls=[call]) if joined.gate.offers(name) else None


def _from_result(result: llm.FunctionCallOutput, request: Request | None, said: str) -> Delta | None:
    kind = request and request.kind
    if result.name == GET_TIME and kind in (Kind.TIME, Kind.DATE) and result.output.startswith("It is "):
        time, _, date = result.output.partition(" on ")
        _, comma, place = date.rstrip(".").partition(",")
        return Delta(f"{time}{comma}{place}." if kind is Kind.TIME else f"It is {date}")
    if result.name == HANG_UP.name and kind is Kind.GOODBYE:
        return Delta("Goodbye.")
    if result.output == REMEMBERED and (kind is Kind.REMEMBER or len(said.split()) <= _WORDS_OF_A_YES):
        return Delta(REMEMBERED)
    return None
