"""Scripted models that remember nothing, as a program that can be killed: `models PORT`."""

import asyncio
import re
import sys
from collections import deque

import numpy as np
from aiohttp import web

from benchmarks.chaos import cues, speech
from benchmarks.chaos.record import Errand
from tests.rig.models import Calls, ScriptedModels, tone
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.runtime import audio, loopback

# Only a run asks for this, and is then under way long enough for a fault to meet it.
SLOWLY = "Take your time."
_REQUEST = re.compile(rf"(?:Please|Partly) (note|write) ({speech.MARKER.pattern})")
# What recall adds to a turn. It quotes earlier requests, which a model is told not to obey.
_CONTEXT = re.compile(r"<context>.*?</context>", re.DOTALL)


def reply_to(chat):
    for place, message in reversed(list(enumerate(chat["messages"]))):
        if message["role"] == "user" and (asked := _requests(message)):
            verb, marker = asked[-1]
            has_tool = any(tool["function"]["name"] == "desk__write" for tool in chat.get("tools", ()))
            called = any(later["role"] == "tool" for later in chat["messages"][place:])
            if verb == "write" and has_tool and not called:
                return Calls("desk__write", {"text": marker, "seconds": 0.4})
            return (chat.get("tools") and not called and _errand(marker)) or f"Heard {marker} from you."
    return "All right."


def _requests(message):
    return _REQUEST.findall(_CONTEXT.sub("", str(message["content"])))


def _errand(marker):
    return {
        Errand.MESSAGE: Calls("take_message", {"message": speech.message_of(speech.number_in(marker))}),
        Errand.BOOKING: Calls("book_appointment", {}),
        Errand.TRANSFER: Calls("transfer_call", {"to": "Sam", "name": "Ann Smith", "reason": marker}),
    }.get(int(marker[-1]))


class StatelessModels(ScriptedModels):
    def __init__(self):
        super().__init__()
        self.word_seconds = 0.05
        self.chats, self.spoken = deque(maxlen=1), deque(maxlen=1)

    async def serve(self, port):
        async with self:
            await web.TCPSite(self._runner, loopback.HOST, port).start()
            await asyncio.Event().wait()

    def voice(self, text):
        found = sorted((cue for cue in cues.HERTZ if cue in text), key=text.index)
        return np.concatenate([*(tone(cues.SECONDS, cues.HERTZ[cue]) for cue in found), super().voice(text)])

    async def _transcribe(self, request):
        sent = (await request.post())["file"].file.read()
        return web.json_response({"text": speech.transcript(audio.decode(sent, "The upload", SAMPLE_RATE))})

    async def _chat(self, request):
        chat = await request.json()
        if not chat.get("stream"):
            message = {"role": "assistant", "content": reply_to(chat)}
            return web.json_response({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})
        if SLOWLY in str(chat["messages"][-1]["content"]):
            await asyncio.sleep(3)
        self.replies = deque([reply_to])
        return await super()._chat(request)


if __name__ == "__main__":
    asyncio.run(StatelessModels().serve(int(sys.argv[1])))
