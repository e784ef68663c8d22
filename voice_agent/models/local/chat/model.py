"""Answer one chat request, with a tool call or with words."""

import json
import secrets
from collections.abc import AsyncGenerator
from contextlib import AbstractContextManager, aclosing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from voice_agent.models.local.chat import brevity, history
from voice_agent.models.local.chat.engine import REPLY_SLOT, Engine, Usage
from voice_agent.models.local.chat.request import ChatRequest, Message
from voice_agent.models.local.chat.router import Router

# What a template adds around each message, at most.
_MESSAGE_TOKENS = 12
# Small models stray from the facts they are given at the usual 1.0.
_TEMPERATURE = 0.2
# Marks, in what a template has made of a conversation, how far the user has got.
_SO_FAR = "\ue000"


@dataclass(frozen=True)
class Piece:
    """A step of the answer, as in OpenAI's stream."""

    delta: dict[str, Any] = field(default_factory=dict)
    finish_reason: str | None = None


class ChatModel:
    def __init__(self, engine: Engine, router: Router | None, context: int, *, rambles: bool) -> None:
        self._engine = engine
        # None for a model that makes its own tool calls.
        self._router = router
        self._context = context
        self._rambles = rambles

    @classmethod
    async def load(cls, file: Path, threads: int, saved_prompts: Path | None, *, own: bool) -> Self:
        context = 8192 if own else 2048
        engine = await Engine.start(file, context, threads, saved_prompts)
        properties = await engine.properties()
        template = properties["chat_template_caps"]
        native = template["supports_tools"] and template["supports_tool_calls"]
        context = min(context, properties["default_generation_settings"]["n_ctx"])
        router = None if native else Router(engine, saved_prompts, by_cues=not own)
        return cls(engine, router, context, rambles=not own)

    @property
    def is_running(self) -> bool:
        return self._engine.is_running

    async def close(self) -> None:
        await self._engine.close()

    def paused(self) -> AbstractContextManager[None]:
        return self._engine.paused()

    async def prefill(self, request: ChatRequest) -> None:
        """Read a conversation ahead of its next turn. A last message of the user's is how that turn begins."""
        *before, last = request.messages
        said = last.content if last.role == "user" else ""
        begun = Message(role="user", content=said + _SO_FAR)
        messages = [*(before if last.role == "user" else request.messages), begun]
        prepared = await self.prepare(request.model_copy(update={"messages": messages}))
        prompt = (await self._engine.post("/apply-template", prepared))["prompt"]
        await self._engine.read(prompt.rpartition(_SO_FAR)[0], REPLY_SLOT)
        if self._router is not None and request.tools:
            await self._router.prefill([tool.function for tool in request.tools], said)

    async def prepare(self, request: ChatRequest) -> dict[str, Any]:
        """The engine's request. Apart from `answer`, so that a refusal can still be an HTTP status."""
        limit = request.token_limit or (brevity.DEFAULT_TOKEN_LIMIT if self._is_cut_short(request) else 512)
        limit = min(limit, self._context // 2)
        body = request.model_dump(include={"top_p", "seed", "stop", "response_format"}, exclude_none=True)
        budget = self._context - limit
        if self._router is None and request.callable_tools:
            body["tools"] = [tool.model_dump(exclude_none=True) for tool in request.callable_tools]
            body["tool_choice"] = "required" if request.must_call else "auto"
            # Only on request: a small model that may make several calls tends to repeat one.
            body["parallel_tool_calls"] = bool(request.parallel_tool_calls)
            # Templates explain the calling convention as well.
            budget -= await self._engine.count_tokens(json.dumps(body["tools"])) + 256
        messages = history.as_dialogue(
            await self._fit(request.messages, budget), keep_tools=self._router is None
        )
        return body | {
            "messages": [message.model_dump(exclude_none=True) for message in messages],
            "max_tokens": limit,
            "temperature": _TEMPERATURE if request.temperature is None else request.temperature,
            "id_slot": REPLY_SLOT,
            # Usage is then known even when the reply is ended from here.
            "timings_per_token": True,
            # Reasoning would be many seconds of silence.
            "chat_template_kwargs": {"enable_thinking": False},
        }

    async def answer(
        self, request: ChatRequest, prepared: dict[str, Any], usage: Usage
    ) -> AsyncGenerator[Piece]:
        if self._router is not None and request.callable_tools:
            # Also those that `tool_choice` rules out, or the router would have to read a new prompt.
            functions = [tool.function for tool in request.tools or []]
            forced = [tool.function for tool in request.callable_tools] if request.must_call else []
            spoken = [message for message in request.messages if message.role != "system"]
            if request.must_call or (spoken and spoken[-1].role == "user"):
                said = next((message.content for message in reversed(spoken) if message.role == "user"), "")
                if call := await self._router.route(functions, said, forced=forced, usage=usage):
                    identity = {"index": 0, "id": f"call_{secrets.token_hex(12)}", "type": "function"}
                    yield Piece({"tool_calls": [identity | {"function": call.model_dump()}]})
                    yield Piece(finish_reason="tool_calls")
                    return
                # Clients read usage as the size of the conversation, of which routing is no part.
                usage.reset()
        async with aclosing(self._reply(request, prepared, usage)) as pieces:
            async for piece in pieces:
                yield piece

    async def _reply(
        self, request: ChatRequest, prepared: dict[str, Any], usage: Usage
    ) -> AsyncGenerator[Piece]:
        text, finish_reason, timings = "", "stop", None
        async with aclosing(self._engine.stream("/v1/chat/completions", prepared)) as events:
            async for event in events:
                timings = event.get("timings", timings)
                if not event["choices"]:
                    continue
                choice = event["choices"][0]
                finish_reason = choice["finish_reason"] or finish_reason
                delta = {
                    key: choice["delta"][key] for key in ("content", "tool_calls") if choice["delta"].get(key)
                }
                following = delta.get("content", "")
                if self._is_cut_short(request) and brevity.is_long_enough(text, following):
                    break
                if delta:
                    yield Piece(delta)
                text += following
                if request.response_format is None and brevity.is_looping(text):
                    break
        if timings is not None:
            usage.add(timings)
        yield Piece(finish_reason=finish_reason)

    def _is_cut_short(self, request: ChatRequest) -> bool:
        return self._rambles and request.token_limit is None and request.response_format is None

    async def _fit(self, messages: list[Message], budget: int) -> list[Message]:
        texts = [
            message.content + "".join(call.function.model_dump_json() for call in message.tool_calls or [])
            for message in messages
        ]
        # A token is at least a byte, so a short conversation need not be counted.
        if sum(len(text.encode()) + _MESSAGE_TOKENS for text in texts) <= budget:
            return messages
        sizes = [await self._engine.count_tokens(text) + _MESSAGE_TOKENS for text in texts]
        return history.fit(messages, sizes, budget)
