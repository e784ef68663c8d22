"""Ollama's own protocol. Its OpenAI one cannot set the size of the context, and silently cuts what does not fit."""

import json
import re
from collections.abc import AsyncGenerator
from typing import Any

import httpx2
from livekit.agents import APIStatusError, llm

from voice_agent.models.llm.completions import arguments_of
from voice_agent.models.llm.request import Event, Json, Request, usage

# Room for the prompt, the tools and a long call. Another size means loading the model again.
_CONTEXT_TOKENS = 16384
_REPLY_TOKENS = 1024
_BYTES_PER_TOKEN = 3
_OPTIONS = {"temperature": "temperature", "top_p": "top_p", "max_completion_tokens": "num_predict"}


class Ollama:
    def __init__(self, http: httpx2.AsyncClient, root: str, headers: dict[str, str]) -> None:
        self._http = http
        self._root = root
        self._headers = headers
        self._context = 0
        self._longest = 0
        self._thinks = False

    async def stream(self, request: Request) -> AsyncGenerator[Event]:
        if not self._context:
            await self._look_up(request)
        body = self._body(request)
        async with self._http.stream(
            "POST", f"{self._root}/api/chat", json=body, **self._with(request)
        ) as answer:
            await _check(answer)
            async for line in answer.aiter_lines():
                event = json.loads(line)
                if "error" in event:
                    raise APIStatusError(event["error"], status_code=500)
                calls = [
                    llm.FunctionToolCall(
                        name=call["function"]["name"],
                        arguments=json.dumps(call["function"]["arguments"]),
                        call_id=call.get("id", ""),
                    )
                    for call in event["message"].get("tool_calls") or ()
                ]
                yield llm.ChoiceDelta(content=event["message"].get("content") or None, tool_calls=calls)
                if event.get("done"):
                    yield usage(event.get("prompt_eval_count"), event.get("eval_count"))

    async def _look_up(self, request: Request) -> None:
        shown = await self._http.post(
            f"{self._root}/api/show", json={"model": request.model}, **self._with(request)
        )
        await _check(shown)
        model, loaded = shown.json(), await self._http.get(f"{self._root}/api/ps", **self._with(request))
        sizes = [int(size) for size in re.findall(r"^num_ctx\s+(\d+)", model.get("parameters", ""), re.M)]
        sizes += [
            one.get("context_length", 0)
            for one in (loaded.json().get("models") or () if loaded.is_success else ())
            if one["name"] in (request.model, f"{request.model}:latest")
        ]
        facts = model.get("model_info") or {}
        self._longest = facts.get(f"{facts.get('general.architecture')}.context_length", 2**20)
        self._thinks = "thinking" in model.get("capabilities", ())
        self._context = max([_CONTEXT_TOKENS, *sizes])

    def _body(self, request: Request) -> Json:
        body: Json = {"model": request.model, "messages": _messages(request), "truncate": False}
        if request.options.get("tool_choice") != "none":
            body["tools"] = [{"type": "function", "function": function} for function in request.functions]
        while self._context < len(json.dumps(body)) // _BYTES_PER_TOKEN + _REPLY_TOKENS:
            self._context *= 2
        if self._thinks:
            # Reasoning would be many seconds of silence.
            effort = request.options.get("reasoning_effort", "none")
            body["think"] = effort != "none" and (effort if request.model.startswith("gpt-oss") else True)
        options = {ours: request.options[name] for name, ours in _OPTIONS.items() if name in request.options}
        options = {
            "num_ctx": min(self._context, self._longest),
            **options,
            **request.extra_body.get("options", {}),
        }
        return body | request.extra_body | {"options": options}

    def _with(self, request: Request) -> dict[str, Any]:
        headers = self._headers | request.transport["headers"]
        return {"headers": headers, "timeout": request.transport["timeout"]}


async def _check(answer: httpx2.Response) -> None:
    if not answer.is_success:
        said = (await answer.aread()).decode(errors="replace")
        is_json = "json" in answer.headers.get("content-type", "")
        raise APIStatusError(said, status_code=answer.status_code, body=answer.json() if is_json else None)


def _messages(request: Request) -> list[Json]:
    messages: list[Json] = []
    for step in request.steps:
        calls = [{"function": {"name": call.name, "arguments": arguments_of(call)}} for call, _ in step.calls]
        messages.append({"role": step.role, "content": step.text} | ({"tool_calls": calls} if calls else {}))
        messages += [
            {"role": "tool", "tool_name": call.name, "content": result.output} for call, result in step.calls
        ]
    return messages
