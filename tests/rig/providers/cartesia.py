"""Cartesia's speech over WebSocket, with word timestamps."""

import base64
import re

from aiohttp import web

from tests.rig.providers.server import KEY, StandIn, tone

_WORD_SECONDS = 0.05


class Cartesia(StandIn):
    provider = "cartesia"

    def routes(self):
        return [web.get("/tts/websocket", self._stream)]

    async def _stream(self, request):
        if request.headers.get("X-API-Key") != KEY:
            raise web.HTTPUnauthorized
        if "cartesia_version" not in request.query:
            raise web.HTTPBadRequest
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        seconds = {}
        async for message in socket:
            sent = message.json()
            for answer in self._answers(sent, seconds):
                await socket.send_json({"context_id": sent["context_id"], "done": False, **answer})
        return socket

    def _answers(self, sent, seconds):
        if not (sent["model_id"].startswith("sonic-") and re.fullmatch("[a-z]{2}", sent["language"] or "")):
            yield {"type": "error", "done": True, "status_code": 400, "message": "Invalid model or language"}
            return
        self.requests.append(sent)
        text = sent["transcript"]
        if sent.get("use_normalized_timestamps"):
            text = re.sub(r"\d+", " some number ", text)
        if words := text.split():
            begun = seconds.get(sent["context_id"], 0.0)
            edges = [begun + index * _WORD_SECONDS for index in range(len(words) + 1)]
            seconds[sent["context_id"]] = edges[-1]
            if sent.get("add_timestamps"):
                timed = {"words": words, "start": edges[:-1], "end": edges[1:]}
                yield {"type": "timestamps", "word_timestamps": timed}
            audio = tone(edges[-1] - begun, sent["output_format"]["sample_rate"])
            yield {"type": "chunk", "data": base64.b64encode(audio).decode()}
        if not sent["continue"]:
            yield {"type": "done", "done": True}
