"""The model server that every contender uses, with fixed delays and a fixed reply.

    python -m benchmarks.rooms.models PORT

Each contender has its own base URL, /NAME/v1, under which its requests are noted.
"""

import asyncio
import io
import itertools
import json
import sys
import time
import wave
from collections import defaultdict, deque
from functools import cache, partial

import av
import numpy as np
from aiohttp import web

from benchmarks.rooms import streams

TRANSCRIPTION_SECONDS = 0.25
FIRST_TOKEN_SECONDS = 0.35
TOKENS_A_SECOND = 60
FIRST_BYTE_SECONDS = 0.2
REPLY = "I can do that, and I will let you know as soon as possible. Is there anything else?"
# Far quicker than a voice, to keep the run short. Only a reply's first sound is timed.
_WORD_SECONDS = 0.08
_RATE = 24000
# Longer than any client waits.
_LOST_SECONDS = 60
# About how long after its end an upload arrives, and how much quiet it has before its speech.
_LAG_SECONDS, _LEAD_SECONDS = 0.3, 0.4


class Models:
    def __init__(self):
        self._said = defaultdict(lambda: deque(maxlen=60))
        self._arrivals = defaultdict(list)
        self._away = {}
        self._streams = {}

    def app(self):
        app = web.Application(client_max_size=2**26, middlewares=[_let_go, self._unless_away])
        app.add_routes(
            [
                web.post("/{name}/said", self._on_said),
                web.post("/{name}/away", self._on_away),
                web.get("/{name}/arrivals", self._report),
                web.get("/{name}/v1/models", self._list),
                web.post("/{name}/v1/audio/transcriptions", self._transcribe, name="stt"),
                web.get("/{name}/v1/listen", self._listen),
                web.post("/{name}/v1/chat/completions", self._chat, name="llm"),
                web.post("/{name}/v1/audio/speech", self._speak, name="tts"),
            ]
        )
        return app

    async def _on_said(self, request):
        """The caller tells what it begins to say, by time.monotonic. The rest is as in a Clip."""
        name, said = request.match_info["name"], await request.json()
        began, phrases = said["began"], said["phrases"]
        # A contender may upload any run of phrases at once.
        for first, last in itertools.combinations_with_replacement(range(len(phrases)), 2):
            run = phrases[first : last + 1]
            text = said["transcript"] if run == phrases else " ".join(text for *_, text in run)
            self._said[name].append((began + run[0][0], began + run[-1][1], text))
        if stream := self._streams.get(name):
            stream.expect(phrases)
        return web.Response()

    async def _on_away(self, request):
        away = await request.json()
        for stage in away["stages"]:
            self._away[request.match_info["name"], stage] = away["how"], time.monotonic() + away["seconds"]
        return web.Response()

    @web.middleware
    async def _unless_away(self, request, handler):
        how, until = self._away.get((request.match_info.get("name"), request.match_info.route.name), ("", 0))
        if time.monotonic() >= until:
            return await handler(request)
        if how == "hang":
            await asyncio.sleep(_LOST_SECONDS)
        return web.Response(status=503)

    async def _report(self, request):
        return web.json_response(self._arrivals[request.match_info["name"]])

    async def _list(self, request):
        return web.json_response({"object": "list", "data": []})

    async def _transcribe(self, request):
        came = self._note(request, "stt")
        with wave.open((await request.post())["file"].file, "rb") as upload:
            seconds = upload.getnframes() / upload.getframerate()
        start, end = came - seconds + _LEAD_SECONDS, came - _LAG_SECONDS
        said = self._said[request.match_info["name"]]
        *_, text = min(said, key=lambda one: abs(one[0] - start) + abs(one[1] - end), default=[""])
        await _until(came + TRANSCRIPTION_SECONDS)
        self._note(request, "words")
        return web.json_response({"text": text})

    async def _listen(self, request):
        """A contender with a stream has one call at a time."""
        on_open = partial(self._streams.__setitem__, request.match_info["name"])
        return await streams.serve(request, on_open, partial(self._note, request, "words"))

    async def _chat(self, request):
        came = self._note(request, "chat")
        await request.read()
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        for number, word in enumerate(REPLY.split()):
            await _until(came + FIRST_TOKEN_SECONDS + number / TOKENS_A_SECOND)
            await response.write(_event({"content": f" {word}" if number else word}))
        await response.write_eof(_event({}, "stop") + b"data: [DONE]\n\n")
        return response

    async def _speak(self, request):
        came = self._note(request, "tts")
        asked = await request.json()
        mp3 = asked.get("response_format", "mp3") == "mp3"
        body = _speech(len(asked["input"].split()), mp3)
        await _until(came + FIRST_BYTE_SECONDS)
        return web.Response(body=body, content_type="audio/mpeg" if mp3 else "audio/pcm")

    def _note(self, request, stage):
        came = time.monotonic()
        self._arrivals[request.match_info["name"]].append((stage, came))
        return came


@web.middleware
async def _let_go(request, handler):
    """A contender gives up its request when the caller goes on speaking, also while it is sending it."""
    try:
        return await handler(request)
    except ConnectionError:
        return web.Response(status=400)


async def _until(moment):
    await asyncio.sleep(moment - time.monotonic())


def _event(delta, finish=None):
    chunk = {"id": "fixed", "object": "chat.completion.chunk", "created": 0, "model": "fixed"}
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return f"data: {json.dumps(chunk | {'choices': [choice]})}\n\n".encode()


@cache
def _speech(words, mp3):
    samples = (8000 * np.sin(2 * np.pi * 440 * np.arange(words * _WORD_SECONDS * _RATE) / _RATE)).astype(
        np.int16
    )
    if not mp3:
        return samples.tobytes()
    with av.open(file := io.BytesIO(), "w", format="mp3") as container:
        stream = container.add_stream("mp3", rate=_RATE, layout="mono", bit_rate=128_000)
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="s16", layout="mono")
        frame.sample_rate = _RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


if __name__ == "__main__":
    web.run_app(Models().app(), host="127.0.0.1", port=int(sys.argv[1]), access_log=None, print=None)
