"""A chat model behind OpenAI's API or one like it, as livekit-agents wants one.

livekit-agents' own drops a tool call that has no id, and the reasoning that some servers want back.
"""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

import httpx2
import openai
from livekit.agents import APIConnectOptions, llm, utils
from livekit.agents.inference.llm import drop_unsupported_params, min_reasoning_effort
from livekit.agents.types import DEFAULT_API_CONNECT_OPTIONS, NOT_GIVEN, NotGivenOr
from openai.types.chat.completion_create_params import CompletionCreateParamsBase

from knowledge.model_choices import ModelChoice
from policy.errors import InvalidInputError
from voice_agent.models import endpoints, openai_models
from voice_agent.models.llm import completions, history, responses
from voice_agent.models.llm.ollama import Ollama
from voice_agent.models.llm.request import Event, Json, Request
from voice_agent.models.selection import LOCAL

_EXTRAS = ("extra_body", "extra_headers", "extra_query")
_OPTIONS = {*CompletionCreateParamsBase.__annotations__, *_EXTRAS} - {"messages", "model", "tools"}
_ONLY_WITH_TOOLS = ("tool_choice", "parallel_tool_calls")
# From this version on, Chat Completions takes tools only from a model that does not reason.
_RESPONSES_VERSION = (5, 4)


def check_options(choice: ModelChoice) -> None:
    """For a choice that is being made. A session goes on without what no request takes."""
    if unknown := sorted(set(choice.options) - _OPTIONS):
        raise InvalidInputError(
            f"A chat request has no field {unknown[0]!r}.",
            """Give a server's own fields in the option extra_body (--option 'extra_body={"name": 1}').""",
        )


class OpenAIChat(llm.LLM[Any]):
    def __init__(self, choice: ModelChoice, client: openai.AsyncOpenAI, http: httpx2.AsyncClient) -> None:
        super().__init__()
        self._choice = choice
        self._client = client
        self._http = http
        self._options: Json = {name: value for name, value in choice.options.items() if name in _OPTIONS}
        if openai_models.version(self.model) >= (5, 0) and not self.model.endswith(("-pro", "-chat-latest")):
            # A caller cannot wait for reasoning. Every such model takes `low`.
            self._options.setdefault("reasoning_effort", min_reasoning_effort(self.model) or "low")
        self._is_local = choice.provider == LOCAL
        self.is_openai = str(client.base_url).startswith(endpoints.OPENAI_URL)
        # None until the server has been asked.
        self._self_hosted: bool | None = self._is_local or (False if self.is_openai else None)
        self._ollama: Ollama | None = None

    @property
    def model(self) -> str:
        return self._choice.model or ""

    @property
    def provider(self) -> str:
        return self._choice.provider

    async def is_self_hosted(self) -> bool:
        """Whether it is our server, Ollama or llama.cpp, which may need minutes to load and to read a prompt."""
        if self._self_hosted is None:
            root = str(self._client.base_url).rstrip("/").removesuffix("/v1")
            headers = {"Authorization": f"Bearer {self._client.api_key}"}
            answer = await self._http.get(f"{root}/api/version", headers=headers)
            is_json = answer.is_success and "json" in answer.headers.get("content-type", "")
            if is_json and list(answer.json()) == ["version"]:
                self._ollama = Ollama(self._http, root, headers)
            self._self_hosted = bool(self._ollama) or answer.headers.get("server") == "llama.cpp"
        return self._self_hosted

    async def prefill(self, chat_ctx: llm.ChatContext, functions: list[Json]) -> None:
        """For the local server alone."""
        request = Request(self.model, "", history.steps(chat_ctx), functions, self._options, {}, {})
        await self._client.post("/chat/prefill", body=completions.body_of(request), cast_to=object)

    def chat(
        self,
        *,
        chat_ctx: llm.ChatContext,
        tools: list[llm.Tool] | None = None,
        conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS,
        parallel_tool_calls: NotGivenOr[bool] = NOT_GIVEN,
        tool_choice: NotGivenOr[llm.ToolChoice] = NOT_GIVEN,
        extra_kwargs: NotGivenOr[dict[str, Any]] = NOT_GIVEN,
    ) -> llm.LLMStream:
        given = {
            "parallel_tool_calls": parallel_tool_calls,
            "tool_choice": tool_choice,
            **(extra_kwargs or {}),
        }
        options = self._options | {name: value for name, value in given.items() if utils.is_given(value)}
        body, headers, query = (options.pop(name, {}) for name in _EXTRAS)
        functions = [tool.info.raw_schema for tool in tools or () if isinstance(tool, llm.RawFunctionTool)]
        for name in () if functions else _ONLY_WITH_TOOLS:
            options.pop(name, None)
        request = Request(
            self.model,
            f"{self._client.base_url} {self.model}",
            # The local server shapes them itself, and has to know which words are the user's own.
            history.steps(chat_ctx) if self._is_local else history.alternating(chat_ctx),
            functions,
            drop_unsupported_params(self.model, options),
            body,
            {"headers": headers, "params": query, "timeout": httpx2.Timeout(conn_options.timeout, connect=5)},
        )
        return _Stream(self, self._reply(request), chat_ctx, tools or [], conn_options)

    async def _reply(self, request: Request) -> AsyncGenerator[Event]:
        await self.is_self_hosted()
        reasons = request.options.get("reasoning_effort") != "none"
        if self._ollama:
            events = self._ollama.stream(request)
        elif reasons and openai_models.version(self.model) >= _RESPONSES_VERSION:
            events = responses.stream(self._client, request)
        else:
            events = completions.stream(self._client, request)
        async with aclosing(events):
            async for event in events:
                yield event


class _Stream(llm.LLMStream):
    def __init__(
        self,
        model: OpenAIChat,
        events: AsyncGenerator[Event],
        chat_ctx: llm.ChatContext,
        tools: list[llm.Tool],
        options: APIConnectOptions,
    ) -> None:
        super().__init__(model, chat_ctx=chat_ctx, tools=tools, conn_options=options)
        self._events = events

    async def _run(self) -> None:
        reply_id = utils.shortuuid()
        async with aclosing(self._events) as events:
            async for event in events:
                if isinstance(event, llm.ChoiceDelta):
                    self._event_ch.send_nowait(llm.ChatChunk(id=reply_id, delta=event))
                else:
                    self._event_ch.send_nowait(llm.ChatChunk(id=reply_id, usage=event))
