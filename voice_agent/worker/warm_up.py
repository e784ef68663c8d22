"""One turn's requests, answered from memory.

OpenAI's client imports its modules and builds its parsers on first use, for a quarter of a second in all.
"""

import httpx2
import openai


def warm_up_client() -> None:
    """It starts no thread and no event loop, so the process can be forked afterwards."""
    http = httpx2.Client(transport=httpx2.MockTransport(_answer), trust_env=False)
    with openai.OpenAI(base_url="http://rehearsal.invalid", api_key="-", http_client=http) as client:
        client.audio.transcriptions.create(
            file=("-.wav", b"-", "audio/wav"), model="-", response_format="json"
        )
        list(
            client.post(
                "/completions", body={}, cast_to=object, stream=True, stream_cls=openai.Stream[object]
            )
        )
        client.audio.speech.create(input="-", model="-", voice="-")


def _answer(request: httpx2.Request) -> httpx2.Response:
    if request.url.path.endswith("completions"):
        return httpx2.Response(200, text="data: {}\n\n")
    return httpx2.Response(200, json={"text": "-"})
