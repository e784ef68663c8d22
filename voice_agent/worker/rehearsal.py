"""One turn's requests, answered from memory.

OpenAI's client imports its modules and builds its parsers on first use, for a quarter of a second in all.
"""

import json

import httpx2
import openai

_CALL = {"index": 0, "id": "-", "type": "function", "function": {"name": "-", "arguments": ""}}
_CHUNK = {
    "id": "-",
    "object": "chat.completion.chunk",
    "created": 0,
    "model": "-",
    "choices": [{"index": 0, "delta": {"content": "-", "tool_calls": [_CALL]}}],
    "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
}


def rehearse() -> None:
    """It starts no thread and no event loop, so the process can be forked afterwards."""
    http = httpx2.Client(transport=httpx2.MockTransport(_answer), trust_env=False)
    with openai.OpenAI(base_url="http://rehearsal.invalid", api_key="-", http_client=http) as client:
        client.audio.transcriptions.create(
            file=("-.wav", b"-", "audio/wav"), model="-", response_format="json"
        )
        list(client.chat.completions.create(messages=[], model="-", stream=True, stream_options={}))
        client.audio.speech.create(input="-", model="-", voice="-")


def _answer(request: httpx2.Request) -> httpx2.Response:
    if request.url.path.endswith("completions"):
        return httpx2.Response(200, text=f"data: {json.dumps(_CHUNK)}\n\n")
    return httpx2.Response(200, json={"text": "-"})
