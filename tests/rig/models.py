"""Scripted models behind OpenAI's HTTP API."""

import asyncio
import contextlib
import io
import json
import uuid
import wave
import zlib
from collections import deque
from dataclasses import dataclass, field

import numpy as np
from aiohttp import web

from knowledge.model_choices import ModelChoice

_RATE = 24000
_WAV_HEADER = 44


@dataclass
class Calls:
    """A reply that calls a tool. Arguments that are a string are sent as they are."""

    tool: str
    arguments: object = "{}"


@dataclass
class Rejects:
    message: str


@dataclass
class Pauses:
    before: str
    after: str
    goes_on: asyncio.Event = field(default_factory=asyncio.Event)


class ScriptedModels:
    def __init__(self):
        self.transcripts = deque()
        self.replies = deque()
        # The status with which a stage fails.
        self.failing = {}
        # While it is clear, chat requests get no answer.
        self.answering = asyncio.Event()
        self.answering.set()
        # Chat answers begin, keep their connection alive, and never say a word.
        self.trickling = False
        self.word_seconds = 0.15
        self._heard = None
        self.chats = []
        self.spoken = []
        self.keys = set()
        # Words that the embedder takes to mean the same.
        self.synonyms = {}

    async def __aenter__(self):
        app = web.Application(middlewares=[self._noting_keys], client_max_size=2**26)
        app.add_routes(
            [
                web.get("/v1/models", self._models),
                web.post("/v1/audio/transcriptions", self._transcribe, name="stt"),
                web.post("/v1/chat/completions", self._chat, name="llm"),
                web.post("/v1/audio/speech", self._speak, name="tts"),
                web.post("/v1/embeddings", self._embed, name="embeddings"),
            ]
        )
        self.extend(app)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def extend(self, app):
        """For a subclass's own routes."""

    def choice(self, model="scripted", **more):
        return ModelChoice(provider="compatible", model=model, url=self.url, **more)

    def tool_results(self):
        return [message["content"] for message in self.chats[-1]["messages"] if message["role"] == "tool"]

    @web.middleware
    async def _noting_keys(self, request, handler):
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        self.keys.add(key)
        if status := self.failing.get(request.match_info.route.name):
            return web.json_response({"error": {"message": f"Incorrect API key: {key}"}}, status=status)
        return await handler(request)

    async def _models(self, request):
        return web.json_response({"object": "list", "data": []})

    async def _transcribe(self, request):
        samples = (await request.post())["file"].file.read()[_WAV_HEADER:]
        # A stretch is sent at its first pause, and again if it goes on. That is one thing said.
        if not (self._heard and len(samples) > len(self._heard[0]) and samples.startswith(self._heard[0])):
            self._heard = samples, self.transcripts.popleft() if self.transcripts else ""
        return web.json_response({"text": self._heard[1]})

    async def _chat(self, request):
        self.chats.append(await request.json())
        reply = self.replies.popleft() if self.replies else "All right."
        if callable(reply):
            reply = reply(self.chats[-1])
        await self.answering.wait()
        if self.trickling:
            response = web.StreamResponse(headers={"content-type": "text/event-stream"})
            await response.prepare(request)
            with contextlib.suppress(ConnectionError):
                while self.trickling:
                    await response.write(b": still thinking\n\n")
                    await asyncio.sleep(1)
            return response
        if isinstance(reply, Pauses):
            response = web.StreamResponse(headers={"content-type": "text/event-stream"})
            await response.prepare(request)
            await response.write(
                _events([{"choices": [{"index": 0, "delta": {"content": reply.before}}]}]).encode()
            )
            await reply.goes_on.wait()
            await response.write(
                _events([{"choices": [{"index": 0, "delta": {"content": reply.after}}]}]).encode()
            )
            return response
        if isinstance(reply, Rejects):
            return web.json_response({"error": {"message": reply.message}}, status=400)
        if isinstance(reply, Calls):
            arguments = reply.arguments if isinstance(reply.arguments, str) else json.dumps(reply.arguments)
            function = {"name": reply.tool, "arguments": arguments}
            call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
            delta, finish = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
        else:
            delta, finish = {"role": "assistant", "content": reply}, "stop"
        chunks = [
            {"choices": [{"index": 0, "delta": delta}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
            {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}},
        ]
        return web.Response(text=f"{_events(chunks)}data: [DONE]\n\n", content_type="text/event-stream")

    async def _speak(self, request):
        asked = await request.json()
        self.spoken.append(asked["input"])
        samples = tone(self.word_seconds * len(asked["input"].split()))
        if asked["response_format"] == "pcm":
            return web.Response(body=samples.tobytes(), content_type="audio/pcm")
        with wave.open(file := io.BytesIO(), "wb") as wav:
            wav.setparams((1, 2, _RATE, 0, "NONE", ""))
            wav.writeframes(samples.tobytes())
        return web.Response(body=file.getvalue(), content_type="audio/wav")

    async def _embed(self, request):
        texts = (await request.json())["input"]
        data = [
            {"object": "embedding", "index": i, "embedding": self._vector(t)} for i, t in enumerate(texts)
        ]
        return web.json_response({"object": "list", "model": "scripted", "data": data})

    def _vector(self, text):
        vector = [0.0] * 256 + [0.01]
        for word in text.lower().split():
            word = word.strip(".,?!")
            if len(word) > 4:
                vector[zlib.crc32(self.synonyms.get(word, word).encode()) % 256] += 1
        vector[zlib.crc32(text.encode()) % 256] += 0.1
        return vector


def _events(chunks):
    same = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    return "".join(f"data: {json.dumps(same | chunk)}\n\n" for chunk in chunks)


def tone(seconds):
    return (8000 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * _RATE)) / _RATE)).astype(np.int16)


def sounding_seconds(samples):
    frames = samples[: len(samples) // 240 * 240].reshape(-1, 240).astype(np.int32)
    return float((np.abs(frames).max(axis=1, initial=0) > 1000).sum()) / 100
