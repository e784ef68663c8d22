"""ElevenLabs' speech over WebSocket and HTTP, and its transcription of a file."""

import base64
import io
import json
import re

import av
from aiohttp import web

from tests.rig.providers.server import KEY, StandIn, tone

_ENGLISH = {"eleven_flash_v2", "eleven_turbo_v2"}
_MODELS = {*_ENGLISH, "eleven_flash_v2_5", "eleven_turbo_v2_5", "eleven_multilingual_v2"}
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_CHARACTER_MS = 10


class ElevenLabs(StandIn):
    provider = "elevenlabs"
    path = "/v1"

    def __init__(self):
        super().__init__()
        self.transcript = "Hello."

    def routes(self):
        return [
            web.get("/v1/text-to-speech/{voice}/multi-stream-input", self._stream),
            web.post("/v1/text-to-speech/{voice}/stream", self._speak),
            web.post("/v1/speech-to-text", self._transcribe),
        ]

    def _accept(self, request, settings, models):
        if request.headers.get("xi-api-key") != KEY:
            raise _error(web.HTTPUnauthorized, "invalid_api_key")
        if settings.get("model_id") not in models:
            raise _error(web.HTTPBadRequest, "model_not_found")
        language = settings.get("language_code", "en")
        if not re.fullmatch("en" if settings["model_id"] in _ENGLISH else "[a-z]{2,3}", language):
            raise _error(web.HTTPBadRequest, "unsupported_language")
        self.requests.append({**request.match_info, **settings})

    async def _transcribe(self, request):
        form = dict(await request.post())
        form.pop("file").file.close()
        self._accept(request, form, {"scribe_v2"})
        return web.json_response({"language_code": "eng", "text": self.transcript, "words": []})

    async def _speak(self, request):
        body = await request.json()
        self._accept(request, body, _MODELS)
        return web.Response(
            body=_audio(body["text"], request.query["output_format"]), content_type="audio/mpeg"
        )

    async def _stream(self, request):
        self._accept(request, dict(request.query), _MODELS)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        texts = {}
        async for message in socket:
            sent = message.json()
            context = sent["context_id"]
            if not sent.get("close_context"):
                texts[context] = texts.get(context, "") + sent["text"]
                continue
            text = texts.pop(context).strip()
            spoken = re.sub(r"\d", lambda digit: f"{_DIGITS[int(digit[0])]} ", text)
            await socket.send_json(
                {
                    "contextId": context,
                    "audio": base64.b64encode(_audio(text, request.query["output_format"])).decode(),
                    "alignment": _alignment(text, len(text) * _CHARACTER_MS),
                    "normalizedAlignment": _alignment(spoken, len(text) * _CHARACTER_MS),
                }
            )
            await socket.send_json({"contextId": context, "isFinal": True})
        return socket


def _error(kind, status):
    return kind(
        text=json.dumps({"detail": {"status": status, "message": status}}), content_type="application/json"
    )


def _alignment(text, milliseconds):
    each = milliseconds // len(text)
    starts = [each * index for index in range(len(text))]
    return {"chars": list(text), "charStartTimesMs": starts, "charDurationsMs": [each] * len(text)}


def _audio(text, output_format):
    codec, rate, *_ = output_format.split("_")
    samples = tone(len(text) * _CHARACTER_MS / 1000, int(rate))
    if codec == "pcm":
        return samples
    frame = av.AudioFrame(format="s16", layout="mono", samples=len(samples) // 2)
    frame.planes[0].update(samples)
    frame.sample_rate = int(rate)
    encoded = io.BytesIO()
    with av.open(encoded, "w", format="mp3") as container:
        stream = container.add_stream("mp3", rate=int(rate), layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return encoded.getvalue()
