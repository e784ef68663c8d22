"""Scripted models behind OpenAI's HTTP API. A request that a real server would refuse fails the test."""

import asyncio
import contextlib
import io
import json
import re
import uuid
import wave
import zlib
from collections import deque
from dataclasses import dataclass, field

import numpy as np
from aiohttp import web

from knowledge.model_choices import ModelChoice
from tests.rig import contract
from tests.rig.contract import Refusal
from voice_agent.conversation.checked_reply import LOOK_AGAIN, NOTHING

_RATE = 24000
_WAV_HEADER = 44


@dataclass
class Calls:
    """A reply that calls a tool. Arguments that are a string are sent as they are."""

    tool: str
    arguments: object = "{}"

    @property
    def written(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass
class Streams:
    """A reply as the deltas that a server sends. A string is text, and None breaks the connection."""

    deltas: list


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
        # The status, or the Refusal, with which a stage fails.
        self.failing = {}
        # Stages whose requests get no answer.
        self.hanging = set()
        # How many such requests are still open.
        self.hung = 0
        # The stage of every request, also of those that fail.
        self.asked = []
        # What it has refused as malformed.
        self.violations = []
        # While it is clear, chat requests get no answer.
        self.answering = asyncio.Event()
        self.answering.set()
        # Chat answers begin, reason on and on, and never say a word.
        self.trickling = False
        self.word_seconds = 0.15
        self._heard = None
        self.chats = []
        # Requests about memories that came late, and their replies. A busy machine may add one to any turn.
        self.late_chats, self.late_replies = [], deque()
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

    async def __aexit__(self, failure, *_):
        await self._runner.cleanup()
        # A fallback or an apology must not hide them.
        assert failure or not self.violations, self.violations

    def extend(self, app):
        """For a subclass's own routes."""

    def check_key(self, key):
        """Any will do."""

    def check_model(self, stage, model):
        """Any will do."""

    def check_chat(self, body):
        contract.check_chat(body)

    def check_transcription(self, form, seconds):
        contract.check_transcription(form, seconds)

    def deltas(self, reply):
        if isinstance(reply, Streams):
            return [{"content": delta} if isinstance(delta, str) else delta for delta in reply.deltas]
        if not isinstance(reply, Calls):
            return [{"role": "assistant", "content": reply}]
        function = {"name": reply.tool, "arguments": reply.written}
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
        return [{"role": "assistant", "tool_calls": [call]}]

    def voice(self, text):
        return tone(self.word_seconds * len(text.split()))

    def choice(self, model="scripted", **more):
        return ModelChoice(provider="compatible", model=model, url=self.url, **more)

    def tool_results(self):
        return [message["content"] for message in self.chats[-1]["messages"] if message["role"] == "tool"]

    @web.middleware
    async def _noting_keys(self, request, handler):
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        self.keys.add(key)
        self.asked.append(stage := request.match_info.route.name)
        if stage in self.hanging:
            # As a request that was lost: it is not answered when the provider is back.
            self.hung += 1
            while request.transport and not request.transport.is_closing():
                await asyncio.sleep(0.05)
            self.hung -= 1
            return web.Response(status=504)
        if failure := self.failing.get(stage):
            return _refusing(
                Refusal(f"Incorrect API key: {key}", failure) if isinstance(failure, int) else failure
            )
        try:
            self.check_key(key)
            return await handler(request)
        except Refusal as refusal:
            if refusal.status == 400:
                self.violations.append(refusal.error["message"])
            return _refusing(refusal)

    async def _models(self, request):
        return web.json_response({"object": "list", "data": []})

    async def _transcribe(self, request):
        form = await request.post()
        recording = form["file"].file.read()
        self.check_model("stt", form["model"])
        with wave.open(io.BytesIO(recording)) as wav:
            self.check_transcription(form, wav.getnframes() / wav.getframerate())
        return web.json_response({"text": await self.transcript(recording)})

    async def transcript(self, recording):
        samples = recording[_WAV_HEADER:]
        # A stretch is sent at its first pause, and again if it goes on. That is one thing said.
        if not (self._heard and len(samples) > len(self._heard[0]) and samples.startswith(self._heard[0])):
            self._heard = samples, self.transcripts.popleft() if self.transcripts else ""
        return self._heard[1]

    async def _chat(self, request):
        body = await request.json()
        self.check_model("llm", body["model"])
        self.check_chat(body)
        if LOOK_AGAIN in str(body["messages"][-1].get("content")):
            self.late_chats.append(body)
            reply = self.late_replies.popleft() if self.late_replies else NOTHING
        else:
            self.chats.append(body)
            reply = self.replies.popleft() if self.replies else "All right."
        if callable(reply):
            reply = reply(self.chats[-1])
        await self.answering.wait()
        if self.trickling:
            response = web.StreamResponse(headers={"content-type": "text/event-stream"})
            await response.prepare(request)
            with contextlib.suppress(ConnectionError):
                while self.trickling:
                    await response.write(_chunk({"reasoning": "Hm. "}))
                    await asyncio.sleep(1)
            return response
        if isinstance(reply, Pauses):
            response = web.StreamResponse(headers={"content-type": "text/event-stream"})
            await response.prepare(request)
            await response.write(_chunk({"content": reply.before}))
            await reply.goes_on.wait()
            await response.write(_chunk({"content": reply.after}))
            return response
        if isinstance(reply, Rejects):
            return web.json_response({"error": {"message": reply.message}}, status=400)
        deltas, finish = self.deltas(reply), "tool_calls" if isinstance(reply, Calls) else "stop"
        if None in deltas:
            response = web.StreamResponse(headers={"content-type": "text/event-stream"})
            await response.prepare(request)
            await response.write(b"".join(map(_chunk, deltas[: deltas.index(None)])))
            request.transport.close()
            return response
        chunks = [
            *({"choices": [{"index": 0, "delta": delta}]} for delta in deltas),
            {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
            {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}},
        ]
        return web.Response(text=f"{_events(chunks)}data: [DONE]\n\n", content_type="text/event-stream")

    async def _speak(self, request):
        asked = await request.json()
        self.check_model("tts", asked["model"])
        contract.check_speech(asked)
        self.spoken.append(asked["input"])
        samples = self.voice(asked["input"])
        if asked["response_format"] == "pcm":
            return web.Response(body=samples.tobytes(), content_type="audio/pcm")
        with wave.open(file := io.BytesIO(), "wb") as wav:
            wav.setparams((1, 2, _RATE, 0, "NONE", ""))
            wav.writeframes(samples.tobytes())
        return web.Response(body=file.getvalue(), content_type="audio/wav")

    async def _embed(self, request):
        body = await request.json()
        self.check_model("embeddings", body["model"])
        contract.check_types("embeddings", body)
        texts = body["input"]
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


def without_context(content):
    """A user's message without what was recalled for it."""
    return re.sub(r"<context>.*?</context>\s*", "", content, flags=re.S)


def _refusing(refusal):
    return web.json_response({"error": refusal.error}, status=refusal.status, headers=refusal.headers)


def _chunk(delta):
    return _events([{"choices": [{"index": 0, "delta": delta}]}]).encode()


def _events(chunks):
    same = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    return "".join(f"data: {json.dumps(same | chunk)}\n\n" for chunk in chunks)


def tone(seconds, hertz=440):
    return (8000 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * _RATE)) / _RATE)).astype(np.int16)


def sounding_seconds(samples):
    frames = samples[: len(samples) // 240 * 240].reshape(-1, 240).astype(np.int32)
    return float((np.abs(frames).max(axis=1, initial=0) > 1000).sum()) / 100
