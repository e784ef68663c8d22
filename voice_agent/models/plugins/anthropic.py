"""Anthropic's chat models (`llm`).

The key's variable is `ANTHROPIC_API_KEY`. A reply may have 16,384 tokens, which `--option max_tokens=N`
changes.
"""

import json
from functools import wraps
from typing import Any

from livekit.agents import llm
from livekit.plugins import anthropic

from voice_agent.models.endpoints import ANSWER_BYTES
from voice_agent.models.plugins.arguments import Arguments
from voice_agent.runtime import limited_responses

# The API demands a limit, and the plugin's is 1,024. A model's thinking counts towards it.
_LONGEST_REPLY = 16_384


def adapt(arguments: Arguments) -> None:
    arguments.model_class = LLM
    arguments.options.setdefault("max_tokens", _LONGEST_REPLY)


class LLM(anthropic.LLM):
    # Options are checked against the signature.
    @wraps(anthropic.LLM.__init__)  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        limited_responses.limit(self._client._client, ANSWER_BYTES)  # noqa: SLF001

    def chat(self, *, chat_ctx: llm.ChatContext, **options: Any) -> anthropic.LLMStream:
        sent = llm.ChatContext([_as_text(item) for item in chat_ctx.items])
        messages, _ = sent.to_provider_format("anthropic")
        if messages[-1]["role"] == "assistant":
            # As after a line that was said while a tool ran. Models since Claude 4.6 refuse such a request,
            # and the plugin adds this turn for two of them only.
            sent.items.append(llm.ChatMessage(role="user", content=["."]))
        return super().chat(chat_ctx=sent, **options)

    async def aclose(self) -> None:
        await super().aclose()
        # The plugin leaves its connections open, and the runner builds a model for every run.
        await self._client.close()


def _as_text(item: llm.ChatItem) -> llm.ChatItem:
    """The plugin sends a tool's result that is a JSON list as content blocks, which the API then refuses."""
    if item.type != "function_call_output" or not item.output.lstrip().startswith("["):
        return item
    return item.model_copy(update={"output": json.dumps([{"type": "text", "text": item.output}])})
