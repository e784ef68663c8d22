"""Anthropic's Messages API. The names of models and fields come from its installed SDK."""

import json
from collections import deque
from typing import get_args

from aiohttp import web
from anthropic.resources.messages.messages import DEPRECATED_MODELS
from anthropic.types import Model
from anthropic.types.message_create_params import MessageCreateParamsStreaming

from tests.rig.models import Calls
from tests.rig.providers.server import KEY, StandIn

_MODELS = set(get_args(get_args(Model)[0])) - set(DEPRECATED_MODELS)
# The SDK has dropped the last two, which older models still take.
_FIELDS = {*MessageCreateParamsStreaming.__annotations__, "temperature", "top_k"}
_MOST_TOKENS = 64_000


class Anthropic(StandIn):
    """A word is a token, and a reply stops at `max_tokens`."""

    provider = "anthropic"

    def __init__(self):
        super().__init__()
        # Each is a text or a `Calls`.
        self.replies = deque()

    def routes(self):
        return [web.post("/v1/messages", self._answer)]

    async def _answer(self, request):
        body = await request.json()
        if request.headers.get("x-api-key") != KEY:
            return _error(401, "authentication_error", "invalid x-api-key")
        if body.get("model") not in _MODELS:
            return _error(404, "not_found_error", f"model: {body.get('model')}")
        if fault := next(_faults(body), None):
            return _error(400, "invalid_request_error", fault)
        self.requests.append(body)
        events = _events(self.replies.popleft() if self.replies else "Hello.", body)
        text = "".join(f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in events)
        return web.Response(text=text, content_type="text/event-stream")


def _error(status, kind, message):
    return web.json_response({"type": "error", "error": {"type": kind, "message": message}}, status=status)


def _faults(body):
    for name in body.keys() - _FIELDS:
        yield f"{name}: Extra inputs are not permitted"
    if not 1 <= body.get("max_tokens", 0) <= _MOST_TOKENS:
        yield f"max_tokens: required, and at most {_MOST_TOKENS}"
    for tool in body.get("tools", ()):
        if tool["input_schema"].get("type") != "object":
            yield "tools.input_schema.type: Input should be 'object'"
    if not body["messages"] or body["messages"][-1]["role"] != "user":
        yield "The conversation must end with a user message."
    called = set()
    for message in body["messages"]:
        blocks = message["content"]
        results = [one for one in blocks if one["type"] == "tool_result"]
        if message["role"] not in ("user", "assistant"):
            yield f"messages: Unexpected role {message['role']!r}"
        if {one["tool_use_id"] for one in results} != called:
            yield "Each tool_use needs its tool_result in the next message."
        called = {one["id"] for one in blocks if one["type"] == "tool_use"}
        if any(one["type"] == "text" and not one["text"].strip() for one in blocks):
            yield "messages: text content blocks must be non-empty"
        for inner in (part for one in results if isinstance(one["content"], list) for part in one["content"]):
            if not (isinstance(inner, dict) and inner.get("type") in ("text", "image", "document")):
                yield "tool_result.content: Input should be a content block"


def _events(reply, body):
    if isinstance(reply, Calls):
        block = {"type": "tool_use", "id": f"toolu_{len(body['messages'])}", "name": reply.tool, "input": {}}
        arguments = reply.arguments if isinstance(reply.arguments, str) else json.dumps(reply.arguments)
        delta, stop, tokens = {"type": "input_json_delta", "partial_json": arguments}, "tool_use", 1
    else:
        words = reply.split(" ")
        tokens = min(len(words), body["max_tokens"])
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": " ".join(words[:tokens])}
        stop = "max_tokens" if tokens < len(words) else "end_turn"
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": {"input_tokens": 10, "output_tokens": 0}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": tokens}},
        {"type": "message_stop"},
    ]
