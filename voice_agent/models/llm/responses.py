"""OpenAI's Responses protocol, which its newer models need to reason and call tools. OpenAI stores nothing."""

import json
from collections.abc import AsyncGenerator

import openai
from livekit.agents import APIError, llm

from voice_agent.models.llm.completions import arguments_of, events
from voice_agent.models.llm.request import Event, Json, Request, usage

_REASONING = "reasoning"


async def stream(client: openai.AsyncOpenAI, request: Request) -> AsyncGenerator[Event]:
    reasoning: list[Json] = []
    async with await events(client, "/responses", _body(request), request) as received:
        async for event in received:
            match event["type"], event.get("item"):
                case "response.output_text.delta" | "response.refusal.delta", _:
                    yield llm.ChoiceDelta(content=event["delta"])
                case "response.output_item.done", {"type": "reasoning", "encrypted_content": str()} as item:
                    reasoning.append(
                        {name: item[name] for name in ("type", "id", "summary", "encrypted_content")}
                    )
                case "response.output_item.done", {"type": "function_call"} as item:
                    extra, reasoning = request.to_replay({_REASONING: reasoning} if reasoning else {}), []
                    call = llm.FunctionToolCall(
                        name=item["name"], arguments=item["arguments"], call_id=item["call_id"], extra=extra
                    )
                    yield llm.ChoiceDelta(tool_calls=[call])
                case "response.completed" | "response.incomplete", _:
                    used = event["response"].get("usage") or {}
                    yield usage(used.get("input_tokens"), used.get("output_tokens"))
                case "response.failed" | "error", _:
                    raise APIError("failed", body=event.get("response", event))
                case _:
                    yield llm.ChoiceDelta()


def _body(request: Request) -> Json:
    options = dict(request.options)
    body = {"model": request.model, "input": _input(request), "stream": True, "store": False}
    if effort := options.pop("reasoning_effort", None):
        body |= {"reasoning": {"effort": effort}, "include": ["reasoning.encrypted_content"]}
    if most := options.pop("max_completion_tokens", None):
        body["max_output_tokens"] = most
    if verbosity := options.pop("verbosity", None):
        body["text"] = {"verbosity": verbosity}
    if request.functions:
        # Left open, `strict` makes every optional argument a required one.
        body["tools"] = [{"type": "function", **function, "strict": False} for function in request.functions]
    return body | options | request.extra_body


def _input(request: Request) -> list[Json]:
    items: list[Json] = []
    for step in request.steps:
        if step.texts:
            items.append({"role": step.role, "content": step.text})
        for call, _ in step.calls:
            items += request.replayed(call.extra).get(_REASONING, [])
            arguments = json.dumps(arguments_of(call), ensure_ascii=False)
            items.append(
                {"type": "function_call", "call_id": call.call_id, "name": call.name, "arguments": arguments}
            )
        items += [
            {"type": "function_call_output", "call_id": result.call_id, "output": result.output}
            for _, result in step.calls
        ]
    return items
