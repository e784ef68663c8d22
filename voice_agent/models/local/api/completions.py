"""Chat completions, streamed or whole."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Any

from aiohttp import web

from voice_agent.models.local.api.errors import describe
from voice_agent.models.local.chat.engine import Usage
from voice_agent.models.local.chat.model import Piece
from voice_agent.models.local.chat.request import ChatRequest
from voice_agent.models.local.loaded import LoadedModels

_KEEP_ALIVE_SECONDS = 1.0


async def completions(models: LoadedModels, request: web.Request) -> web.StreamResponse:
    asked = ChatRequest.model_validate_json(await request.read())
    model = await models.chat(asked.model)
    prepared = await model.prepare(asked)
    usage = Usage()
    identity = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": asked.model}
    async with aclosing(model.answer(asked, prepared, usage)) as pieces:
        if asked.stream:
            wants_usage = asked.stream_options is not None and asked.stream_options.include_usage
            return await _stream(request, identity, pieces, usage if wants_usage else None)
        choice = _assemble([piece async for piece in pieces])
    return web.json_response(
        {**identity, "object": "chat.completion", "choices": [choice], "usage": _usage(usage)}
    )


async def prefill(models: LoadedModels, request: web.Request) -> web.Response:
    """Not a route of OpenAI's. It takes a chat request, and only reads it."""
    asked = ChatRequest.model_validate_json(await request.read())
    await (await models.chat(asked.model)).prefill(asked)
    return web.json_response({})


async def _stream(
    request: web.Request, identity: dict[str, Any], pieces: AsyncIterator[Piece], usage: Usage | None
) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "Cache-Control": "no-cache"})
    await response.prepare(request)

    async def send(event: dict[str, Any]) -> None:
        await response.write(f"data: {json.dumps(event)}\n\n".encode())

    chunk = {**identity, "object": "chat.completion.chunk"}
    role = {"role": "assistant"}
    keep_alive = asyncio.create_task(_keep_alive(response))
    try:
        async for piece in pieces:
            choice = {"index": 0, "delta": role | piece.delta, "finish_reason": piece.finish_reason}
            await send({**chunk, "choices": [choice]})
            role = {}
        if usage is not None:
            await send({**chunk, "choices": [], "usage": _usage(usage)})
    except ConnectionResetError:
        return response
    except Exception as error:
        await send(describe(error)[1])
    finally:
        keep_alive.cancel()
    await response.write(b"data: [DONE]\n\n")
    return response


async def _keep_alive(response: web.StreamResponse) -> None:
    """On a slow processor, reading a prompt can outlast a client's read timeout."""
    with suppress(ConnectionError):
        while True:
            await asyncio.sleep(_KEEP_ALIVE_SECONDS)
            await response.write(b": working\n\n")


def _assemble(pieces: list[Piece]) -> dict[str, Any]:
    calls: dict[int, dict[str, Any]] = {}
    for part in (part for piece in pieces for part in piece.delta.get("tool_calls", [])):
        empty = {"id": part.get("id"), "type": "function", "function": {"name": "", "arguments": ""}}
        function = calls.setdefault(part["index"], empty)["function"]
        for key in function:
            function[key] += part.get("function", {}).get(key, "")
    text = "".join(piece.delta.get("content", "") for piece in pieces)
    message: dict[str, Any] = {"role": "assistant", "content": text}
    if calls:
        message |= {"content": text or None, "tool_calls": list(calls.values())}
    return {"index": 0, "message": message, "finish_reason": pieces[-1].finish_reason}


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "prompt_tokens": usage.prompt,
        "completion_tokens": usage.completion,
        "total_tokens": usage.prompt + usage.completion,
        "prompt_tokens_details": {"cached_tokens": usage.cached},
    }
