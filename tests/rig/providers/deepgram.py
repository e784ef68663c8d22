"""Deepgram's transcription of a stream and of a recording."""

import json
import re
from collections import deque

import numpy as np
from aiohttp import WSMsgType, web

from tests.rig.providers.server import KEY, StandIn

_MESSAGE_MS = 50
_PARTIAL_MS = 200
_METADATA = {"request_id": "request"}
# The languages of each model, as far as the tests use them.
_LANGUAGES = {
    "nova-3": "multi|en(-[A-Z]{2})?|de(-CH)?",
    "nova-2(-general)?": "multi|en(-[A-Z]{2})?|de(-CH)?",
    "nova-3-medical|nova-2-phonecall": "en(-US)?",
}


class Deepgram(StandIn):
    provider = "deepgram"
    path = "/v1/listen"

    def __init__(self):
        super().__init__()
        # For the next utterances, and for any after them.
        self.transcripts = deque()
        self.transcript = "Hello."
        # The partial results for the next utterances. Each comes soon after its speech, and before the final one.
        self.partials = deque()
        self.endpointing_ms = 300

    def routes(self):
        return [web.get(self.path, self._stream), web.post(self.path, self._transcribe)]

    def _accept(self, request):
        if request.headers.get("Authorization") != f"Token {KEY}":
            raise _error(web.HTTPUnauthorized, "INVALID_AUTH", "Invalid credentials.")
        model, language = request.query.get("model", ""), request.query.get("language", "en")
        if not any(
            re.fullmatch(one, model) and re.fullmatch(its, language) for one, its in _LANGUAGES.items()
        ):
            raise _error(web.HTTPBadRequest, "Bad Request", "No such model/language/tier combination found.")
        self.requests.append(dict(request.query))

    def _channel(self, partial=None):
        words = partial or (self.transcripts.popleft() if self.transcripts else self.transcript)
        return {"alternatives": [{"transcript": words, "confidence": 0.99, "words": []}]}

    async def _transcribe(self, request):
        self._accept(request)
        return web.json_response({"metadata": _METADATA, "results": {"channels": [self._channel()]}})

    async def _stream(self, request):
        self._accept(request)
        if "encoding" not in request.query or "sample_rate" not in request.query:
            raise _error(web.HTTPBadRequest, "Bad Request", "Raw audio needs its encoding and sample rate.")
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        heard, quiet = False, 0
        async for message in socket:
            if message.type is WSMsgType.BINARY:
                # It ends an utterance by itself, at the first silence.
                loud = np.abs(np.frombuffer(message.data, np.int16)).max(initial=0) > 300
                heard, quiet = heard or loud, 0 if loud else quiet + _MESSAGE_MS
                kind = "Finalize" if quiet == self.endpointing_ms else "Audio"
                if heard and quiet == _PARTIAL_MS and self.partials:
                    partial = {"is_final": False, "speech_final": False, "metadata": _METADATA}
                    channel = self._channel(self.partials.popleft())
                    await socket.send_json({"type": "Results", "channel": channel, **partial})
            else:
                kind = message.json()["type"]
            if kind in ("Finalize", "CloseStream") and heard:
                heard = False
                final = {"is_final": True, "speech_final": True, "metadata": _METADATA}
                await socket.send_json({"type": "Results", "channel": self._channel(), **final})
            if kind == "CloseStream":
                await socket.close()
        return socket


def _error(kind, code, message):
    return kind(text=json.dumps({"err_code": code, "err_msg": message}), content_type="application/json")
