"""The Chat Completions protocol, as OpenAI and the servers that follow it speak it."""

import json
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any

import openai
from livekit.agents import llm

from voice_agent.models.llm.request import Event, Json, Request, usage

# Of a reply's message: DeepSeek refuses a later request without the first, and OpenRouter's models need the second.
_REASONING, _DETAILS = "reasoning_content", "reasoning_details"
# Of a tool call: it holds Gemini's thought signature.
_EXTRA = "extra_content"
# What Gemini documents for a call that it did not make itself.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


@dataclass
class _Call:
    index: int | None
    id: str
    name: str = ""
    arguments: str = ""
    extra_content: Any = None


def body_of(request: Request) -> Json:
    body = {"model": request.model, "messages": _messages(request), **request.options}
    if request.functions:
        body["tools"] = [{"type": "function", "function": function} for function in request.functions]
    return body


async def stream(client: openai.AsyncOpenAI, request: Request) -> AsyncGenerator[Event]:
    body = body_of(request) | {
        "stream": True,
        "stream_options": {"include_usage": True},
        **request.extra_body,
    }
    calls: list[_Call] = []
    replay: Json = {}
    used = None
    async with await events(client, "/chat/completions", body, request) as chunks:
        async for chunk in chunks:
            used = chunk.get("usage") or used
            delta = (chunk.get("choices") or [{}])[0].get("delta") or {}
            for name in (_REASONING, _DETAILS):
                if (more := delta.get(name)) is not None:
                    replay[name] = replay[name] + more if name in replay else more
            for part in delta.get("tool_calls") or ():
                _add(calls, part)
            if any(value for name, value in delta.items() if name != "role"):
                yield llm.ChoiceDelta(content=_text(delta.get("content")) or delta.get("refusal"))
    made = [
        llm.FunctionToolCall(
            name=call.name,
            arguments=call.arguments,
            call_id=call.id,
            extra=request.to_replay(replay | ({_EXTRA: call.extra_content} if call.extra_content else {})),
        )
        for call in calls
    ]
    yield llm.ChoiceDelta(tool_calls=made, extra=request.to_replay(replay))
    if used:
        yield usage(used.get("prompt_tokens"), used.get("completion_tokens"))


async def events(
    client: openai.AsyncOpenAI, path: str, body: Json, request: Request
) -> openai.AsyncStream[Any]:
    """As plain JSON both ways. The client's typed methods walk through every message, for longer with each turn."""
    return await client.post(
        path,
        body=body,
        cast_to=object,
        stream=True,
        stream_cls=openai.AsyncStream[object],
        options=request.transport,
    )


def _messages(request: Request) -> list[Json]:
    replays = [request.replayed_for(step) for step in request.steps]
    wants_reasoning = request.model.startswith("deepseek-") or any(_REASONING in one for one in replays)
    messages: list[Json] = []
    for step, replay in zip(request.steps, replays, strict=True):
        message: Json = {"role": step.role, "content": step.text}
        if step.role == "assistant" and request.functions:
            message |= {_REASONING: ""} if wants_reasoning else {}
            message |= {name: replay[name] for name in (_REASONING, _DETAILS) if name in replay}
        if step.calls:
            message["tool_calls"] = [_called(request, call) for call, _ in step.calls]
            if request.model.removeprefix("models/").startswith("gemini-"):
                message["tool_calls"][0].setdefault(_EXTRA, _NO_SIGNATURE)
        messages.append(message)
        messages += [
            {"role": "tool", "tool_call_id": result.call_id, "content": result.output}
            for _, result in step.calls
        ]
    return messages


def _called(request: Request, call: llm.FunctionCall) -> Json:
    function = {"name": call.name, "arguments": json.dumps(arguments_of(call), ensure_ascii=False)}
    extra = request.replayed(call.extra).get(_EXTRA)
    return {"id": call.call_id, "type": "function", "function": function} | ({_EXTRA: extra} if extra else {})


def arguments_of(call: llm.FunctionCall) -> Json:
    """Servers parse the calls of a history, and refuse it whole for one that the model botched."""
    return _object(call.arguments) or {}


def _object(text: str) -> Json | None:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _add(calls: list[_Call], part: Json) -> None:
    """Some servers leave out the id or the index, give every call the same, or repeat the name with each part."""
    function, index, call_id = part.get("function") or {}, part.get("index"), part.get("id") or ""
    call = next((one for one in reversed(calls) if one.index == index or index is None), None)
    another = (
        call
        and function.get("name")
        and (_object(call.arguments) is not None or call_id not in ("", call.id))
    )
    if call is None or (another and call.name):
        calls.append(call := _Call(index, call_id))
    arguments = function.get("arguments") or ""
    call.name = function.get("name") or call.name
    call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
    call.extra_content = part.get(_EXTRA) or call.extra_content


def _text(content: Any) -> str | None:
    """Mistral's reasoning models send a list of parts, of which some are thoughts."""
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return content or None
