"""One reply of the chat model's, the same in a spoken conversation and in a written one."""

import json
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing

from livekit.agents import llm

from knowledge.journal.entries import Failure
from knowledge.model_choices import Stage
from voice_agent.conversation.join import Joined
from voice_agent.models.chat_model import ChatModel, Delta
from voice_agent.models.errors import Kind, ModelError
from voice_agent.tools.gate import Gate
from voice_agent.tools.mcp.tool_definitions import SEPARATOR
from voice_agent.tools.toolbox import CALL

_ATTEMPTS = 2


class EmptyReply(Exception):
    """The model neither said anything nor called a tool, also when it was asked again."""


async def reply(
    joined: Joined, model: ChatModel, chat_ctx: llm.ChatContext, tool_choice: llm.ToolChoice | None = None
) -> AsyncGenerator[Delta]:
    """Raises ModelError or EmptyReply. After a goodbye, nothing more need be said."""
    attempts, spoken = 0, Stage.TTS in joined.selection
    while attempts < _ATTEMPTS:
        answered, toolbox = False, joined.gate.toolbox
        deltas = model.stream(chat_ctx, toolbox.definitions(), tool_choice=tool_choice, spoken=spoken)
        try:
            async with aclosing(deltas):
                async for delta in deltas:
                    # livekit-agents would drop them without a word.
                    delta.calls = [] if tool_choice == "none" else delta.calls
                    for call in delta.calls:
                        if call.name in toolbox.behind_search:
                            _through_finder(call)
                    answered = (answered and not delta.restarts) or bool(delta.text.strip() or delta.calls)
                    yield delta
        except ModelError as error:
            if answered or not _withhold_rejected(joined.gate, error):
                raise
            continue
        if answered or joined.farewell.is_set():
            return
        attempts += 1
    joined.recorder.record(Failure(stage=Stage.LLM, message="The model's answer was empty.", recovered=True))
    raise EmptyReply


def _through_finder(call: llm.FunctionToolCall) -> None:
    """A model that has found a tool often calls it by its name."""
    inner = call.arguments.strip() or "{}"
    call.name, call.arguments = CALL, f'{{"name": {json.dumps(call.name)}, "arguments": {inner}}}'


def _withhold_rejected(gate: Gate, error: ModelError) -> bool:
    """A provider that rejects one tool's schema fails the whole request, and names the tool."""
    named = set(re.findall(r"[\w-]+", error.explanation)) if error.kind is Kind.BAD_REQUEST else set()
    rejected = [
        d["name"] for d in gate.toolbox.definitions() if d["name"] in named and SEPARATOR in d["name"]
    ]
    for name in rejected:
        gate.withhold(name, "the model's provider rejects its schema")
    return bool(rejected)
