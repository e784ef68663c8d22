"""A scripted model behind the WebSocket protocol of OpenAI Realtime."""

import base64
import json
import uuid

import numpy as np
from aiohttp import web

from tests.rig import contract
from tests.rig.contract import Refusal
from tests.rig.models import Calls, ScriptedModels, tone


class ScriptedRealtime(ScriptedModels):
    def __init__(self):
        super().__init__()
        self.received = []
        # What it says in place of a text that it is to read aloud.
        self.rewordings = {}

    def extend(self, app):
        app.router.add_get("/v1/realtime", self._converse, name="realtime")

    async def _converse(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)

        items = []

        async def send(kind, **fields):
            if kind == "conversation.item.added":
                after = fields.get("previous_item_id") or (items[-1] if items else "root")
                items.insert(0 if after == "root" else items.index(after) + 1, fields["item"]["id"])
                fields["previous_item_id"] = None if after == "root" else after
            elif kind == "conversation.item.deleted":
                items.remove(fields["item_id"])
            await socket.send_json({"type": kind, "event_id": uuid.uuid4().hex, **fields})

        try:
            self.check_model("realtime", request.query["model"])
            await self._follow(socket, send)
        except Refusal as refusal:
            if refusal.status == 400:
                self.violations.append(refusal.error["message"])
            await send("error", error=refusal.error)
            await socket.close()
        return socket

    async def _follow(self, socket, send):
        speaking = False
        async for message in socket:
            event = json.loads(message.data)
            if event["type"] == "input_audio_buffer.append":
                loud = np.abs(np.frombuffer(base64.b64decode(event["audio"]), np.int16)).max() > 500
                if loud and not speaking and self.transcripts:
                    speaking = True
                    await send("input_audio_buffer.speech_started", item_id="heard", audio_start_ms=0)
                elif speaking and not loud:
                    speaking = False
                    await self._hear(send)
                continue
            # The SDK's event models allow this null, which LiveKit's plugin sends. Its parameter types do not.
            if event.get("response", {}).get("instructions", "") is None:
                del event["response"]["instructions"]
            contract.check_types("realtime", event)
            if heard_by := event.get("session", {}).get("audio", {}).get("input", {}).get("transcription"):
                self.check_model("stt", heard_by["model"])
            self.received.append(event)
            if event["type"] == "conversation.item.create":
                await send(
                    "conversation.item.added",
                    item=event["item"],
                    previous_item_id=event.get("previous_item_id"),
                )
            elif event["type"] == "conversation.item.delete":
                await send("conversation.item.deleted", item_id=event["item_id"])
            elif event.get("response", {}).get("conversation") == "none":
                self.spoken.append(text := event["response"]["input"][0]["content"][0]["text"])
                await self._respond(send, None, self.rewordings.get(text, text))
            elif event["type"] == "response.create":
                await self._respond(send, event.get("response", {}).get("metadata"))

    async def _hear(self, send):
        item = {
            "id": uuid.uuid4().hex,
            "type": "message",
            "role": "user",
            "content": [{"type": "input_audio"}],
        }
        await send("input_audio_buffer.speech_stopped", item_id=item["id"], audio_end_ms=1)
        await send("conversation.item.added", item=item)
        await send(
            "conversation.item.input_audio_transcription.completed",
            item_id=item["id"],
            content_index=0,
            transcript=self.transcripts.popleft(),
        )
        await self._respond(send, None)

    async def _respond(self, send, metadata, reply=None):
        reply = reply or self.replies.popleft()
        response = {"id": uuid.uuid4().hex, "metadata": metadata}
        item = {"id": uuid.uuid4().hex, "type": "message", "role": "assistant", "content": []}
        if isinstance(reply, Calls):
            item = {"id": item["id"], "type": "function_call", "call_id": uuid.uuid4().hex}
            item |= {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        where = {"response_id": response["id"], "output_index": 0}
        await send("response.created", response=response)
        await send("response.output_item.added", item=item, **where)
        await send("conversation.item.added", item=item)
        if isinstance(reply, str):
            part = where | {"item_id": item["id"], "content_index": 0}
            sound = base64.b64encode(tone(self.word_seconds * len(reply.split())).tobytes()).decode()
            await send("response.content_part.added", part={"type": "audio"}, **part)
            await send("response.output_audio_transcript.delta", delta=reply, **part)
            await send("response.output_audio.delta", delta=sound, **part)
        await send("response.output_item.done", item=item, **where)
        usage = {"input_tokens": 50, "output_tokens": 5, "total_tokens": 55}
        await send(
            "response.done", response=response | {"status": "completed", "output": [item], "usage": usage}
        )
