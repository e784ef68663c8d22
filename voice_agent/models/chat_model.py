"""An agent's chat model. Conversations, summaries, learning and roles all ask it here, and so with the same options."""

import asyncio
import contextlib
import json
from collections.abc import AsyncGenerator, Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import openai
from livekit.agents import APIConnectOptions, function_tool, llm
from livekit.agents.types import NOT_GIVEN

from knowledge.model_choices import ModelChoice, Stage
from knowledge.text import storable
from voice_agent.models import endpoints
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Failover, Observer, within
from voice_agent.models.llm import history
from voice_agent.models.llm.openai_api import OpenAIChat
from voice_agent.models.llm.reasoning import LoneTags, ReasoningFilter
from voice_agent.models.meter import Meter, estimated_tokens
from voice_agent.models.selection import LOCAL, label

OnUsage = Callable[[ModelChoice, llm.CompletionUsage], None]


@dataclass
class Delta:
    """The next part of a reply."""

    text: str = ""
    calls: list[llm.FunctionToolCall] = field(default_factory=list)
    # To be kept with the reply in the history.
    extra: dict[str, Any] | None = None
    # The text before this one has proved to be reasoning.
    restarts: bool = False


class ChatModel:
    def __init__(self, factory: Factory, observer: Observer, on_usage: OnUsage | None = None) -> None:
        self.failover = Failover[llm.LLM[Any]](Stage.LLM, factory, observer)
        self._factory = factory
        self._on_usage = on_usage
        self._lone_tags = LoneTags(factory.keys.settings.home.lone_tags)

    def stream(
        self,
        chat_ctx: llm.ChatContext,
        functions: Iterable[dict[str, Any]] = (),
        *,
        tool_choice: llm.ToolChoice | None = None,
        spoken: bool = False,
        **options: Any,
    ) -> AsyncGenerator[Delta]:
        """Without reasoning, and with an id of its own on every call. Raises ModelError.

        What is `spoken` cannot be taken back, so a model that is not known yet is heard out first.
        """
        tools = _tools(functions := list(functions))

        async def request(model: llm.LLM[Any], choice: ModelChoice) -> AsyncGenerator[Delta]:
            seconds, own = await self._deadline(model, choice)
            stream = model.chat(
                # Ours shapes the history itself.
                chat_ctx=chat_ctx if isinstance(model, OpenAIChat) else _for_plugin(chat_ctx),
                tools=tools,
                tool_choice=tool_choice or NOT_GIVEN,
                conn_options=APIConnectOptions(max_retry=0, timeout=seconds),
                extra_kwargs=options or NOT_GIVEN,
            )
            # The others are known to keep reasoning out of the text.
            in_doubt = spoken and isinstance(model, OpenAIChat) and not (own or model.is_openai)
            taken = {item.call_id for item in chat_ctx.items if item.type == "function_call"}
            coming = within(stream, seconds)
            if meter := self._factory.meter_of(model):
                coming = _counted(coming, meter, chat_ctx, functions)
            async with stream, contextlib.aclosing(coming) as chunks:
                async for delta in self._cleaned(chunks, choice, taken, in_doubt=in_doubt):
                    yield delta

        return self.failover.stream(request)

    async def text(self, messages: Iterable[tuple[llm.ChatRole, str]], most: int, **options: Any) -> str:
        """A whole answer, or its beginning once that is past `most` characters."""
        chat_ctx = llm.ChatContext([llm.ChatMessage(role=role, content=[text]) for role, text in messages])
        text = ""
        async with contextlib.aclosing(self.stream(chat_ctx, **options)) as deltas:
            async for delta in deltas:
                if len(text := delta.text if delta.restarts else text + delta.text) > most:
                    break
        return text.strip()

    async def warm(self, prompt: str, greeting: str, functions: Iterable[dict[str, Any]]) -> None:
        """Have a model on the owner's own machine load and read the prompt, which it keeps for the next request."""
        first = self.failover.candidates[0]
        if not isinstance(model := first.model, OpenAIChat):
            return
        chat_ctx = llm.ChatContext.empty()
        chat_ctx.add_message(role="system", content=prompt)
        chat_ctx.add_message(role="assistant", content=greeting)
        if first.choice.provider == LOCAL:
            await self.prefill(chat_ctx, functions)
            return
        # A failure is left for the first turn to report.
        with contextlib.suppress(Exception):
            seconds, own = await self._deadline(model, first.choice)
            if own:
                options = APIConnectOptions(max_retry=0, timeout=seconds)
                one_token = {"max_completion_tokens": 1}
                await model.chat(
                    chat_ctx=chat_ctx, tools=_tools(functions), conn_options=options, extra_kwargs=one_token
                ).collect()

    async def prefill(self, chat_ctx: llm.ChatContext, functions: Iterable[dict[str, Any]]) -> None:
        """Have the local server read a conversation ahead of a request. A failure is left for that to report."""
        first = self.failover.candidates[0]
        if first.choice.provider == LOCAL and isinstance(first.model, OpenAIChat):
            with contextlib.suppress(openai.OpenAIError):
                await first.model.prefill(chat_ctx, list(functions))

    async def _deadline(self, model: llm.LLM[Any], choice: ModelChoice) -> tuple[float, bool]:
        """And whether the model runs on the owner's own machine."""
        seconds = endpoints.deadline(choice, self._factory.keys)
        async with asyncio.timeout(seconds):
            own = isinstance(model, OpenAIChat) and await model.is_self_hosted()
        return max(seconds, endpoints.LOCAL_SECONDS) if own else seconds, own

    async def _cleaned(
        self, chunks: AsyncGenerator[llm.ChatChunk], choice: ModelChoice, taken: set[str], *, in_doubt: bool
    ) -> AsyncGenerator[Delta]:
        name = f"{label(choice)} {self._factory.keys.settings.openai_base_url}"
        known = self._lone_tags.sent_by(name)
        reasoning = ReasoningFilter(hold=in_doubt if known is None else known)
        calls, extra, wrote = list[llm.FunctionToolCall](), dict[str, Any](), False
        async for chunk in chunks:
            if chunk.usage and self._on_usage:
                self._on_usage(choice, chunk.usage)
            if chunk.delta:
                calls += chunk.delta.tool_calls
                extra |= chunk.delta.extra or {}
                wrote |= bool((chunk.delta.content or "").strip())
                # A NUL ends the text for the sentence splitter, and half a surrogate pair cannot be sent.
                if (text := reasoning.push(storable(chunk.delta.content or ""))) or reasoning.retracted:
                    yield Delta(text, restarts=reasoning.retracted)
                    reasoning.retracted = False
        if wrote:
            self._lone_tags.note(name, reasoning.saw_lone_tag)
        for call in calls:
            if not call.call_id or call.call_id in taken:
                call.call_id = history.new_call_id()
            taken.add(call.call_id)
        yield Delta(reasoning.finish(), [call for call in calls if call.name], extra or None)


async def _counted(
    chunks: AsyncGenerator[llm.ChatChunk],
    meter: Meter,
    chat_ctx: llm.ChatContext,
    functions: list[dict[str, Any]],
) -> AsyncGenerator[llm.ChatChunk]:
    """Providers report the tokens last, so a reply that is cut off is paid for and has to be estimated."""
    reported, written, refused = 0, 0, False
    try:
        async with contextlib.aclosing(chunks):
            async for chunk in chunks:
                if chunk.usage:
                    reported = chunk.usage.prompt_tokens + chunk.usage.completion_tokens
                written += len(chunk.delta.content or "") if chunk.delta else 0
                yield chunk
    except Exception as error:
        # A provider that is only slow goes on working, and charges for it.
        refused = not (written or isinstance(error, TimeoutError))
        raise
    finally:
        if not (reported or refused):
            sent = json.dumps([chat_ctx.to_provider_format("openai")[0], functions], ensure_ascii=False)
            reported = estimated_tokens(len(sent) + written)
        meter.add(tokens=reported)


def _for_plugin(chat_ctx: llm.ChatContext) -> llm.ChatContext:
    return history.as_context(history.alternating(chat_ctx))


def _tools(functions: Iterable[dict[str, Any]]) -> list[llm.Tool]:
    return [function_tool(_never, raw_schema=function) for function in functions]


async def _never(raw_arguments: dict[str, Any]) -> None:
    """livekit-agents wants a function for each tool that it describes. Calls go to the gate instead."""
