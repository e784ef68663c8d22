"""The streaming recogniser that every contender uses, with Deepgram's protocol and a fixed delay.

It is told the words beforehand, and gives each once the audio up to its end has arrived. Deepgram's own partial
results come about once a second. These come with every word, as AssemblyAI's and Azure's do.
"""

import asyncio
import contextlib
from collections import deque

import numpy as np
from aiohttp import WSMsgType, web

# What Pipecat's published figure for Deepgram, 350 ms, leaves after its voice detector's 200.
DELAY_SECONDS = 0.15
_DEFAULT_ENDPOINTING_MS = 10
_AUDIBLE = 100
_METADATA = {
    "request_id": "fixed",
    "model_uuid": "fixed",
    "model_info": {"name": "fixed", "version": "1", "arch": "fixed"},
}


class Stream:
    """One connection's audio, and the results that it has earned. Times are seconds of that audio."""

    def __init__(self, sample_rate, endpointing):
        self._rate = sample_rate
        self._endpointing = endpointing
        self._position = 0.0
        self._expected = []
        # Each with its end, and whether a pause follows it.
        self._to_come = deque()
        self._heard = []
        self._pause_began = None

    def expect(self, phrases):
        """As (start, end, text), from the next sound on. A phrase's words are spread by their lengths."""
        self._expected = phrases

    def hear(self, samples):
        """The results, as (text, is_final)."""
        if self._expected and (loud := np.flatnonzero(np.abs(samples) > _AUDIBLE)).size:
            self._schedule(self._position + loud[0] / self._rate)
        self._position += len(samples) / self._rate
        had = len(self._heard)
        while self._to_come and self._to_come[0][1] <= self._position:
            word, end, pause = self._to_come.popleft()
            self._heard.append(word)
            self._pause_began = end if pause > self._endpointing else None
        if self._pause_began is not None and self._position >= self._pause_began + self._endpointing:
            return [self.finalize()]
        return [(" ".join(self._heard), False)] if len(self._heard) > had else []

    def finalize(self):
        text, self._heard, self._pause_began = " ".join(self._heard), [], None
        return text, True

    def _schedule(self, began):
        phrases, self._expected = self._expected, []
        for (start, end, text), following in zip(
            phrases, [*(start for start, *_ in phrases[1:]), np.inf], strict=True
        ):
            words = text.split()
            shares = np.cumsum([len(word) for word in words]) / max(sum(map(len, words)), 1)
            for word, share in zip(words, shares, strict=True):
                pause = following - end if share == 1 else 0
                self._to_come.append((word, began + start + share * (end - start), pause))


async def serve(request, on_open, on_words):
    """`on_open` is given the Stream, and `on_words` is called as a result with words is sent."""
    if request.query.get("encoding") != "linear16" or "sample_rate" not in request.query:
        raise web.HTTPBadRequest(text="Raw audio needs its encoding and sample rate.")
    endpointing = request.query.get("endpointing", _DEFAULT_ENDPOINTING_MS)
    stream = Stream(
        int(request.query["sample_rate"]), np.inf if endpointing == "false" else int(endpointing) / 1000
    )
    await (socket := web.WebSocketResponse()).prepare(request)
    on_open(stream)

    async def send(text, is_final, *, asked=False):
        await asyncio.sleep(DELAY_SECONDS)
        with contextlib.suppress(ConnectionError):
            await socket.send_json(_result(text, is_final, asked))
        if text:
            on_words()

    async with asyncio.TaskGroup() as sending:
        async for message in socket:
            if message.type is WSMsgType.BINARY:
                for result in stream.hear(np.frombuffer(message.data, np.int16)):
                    sending.create_task(send(*result))
            elif (kind := message.json()["type"]) == "Finalize":
                sending.create_task(send(*stream.finalize(), asked=True))
            elif kind == "CloseStream":
                await socket.close()
    return socket


def _result(text, is_final, asked):
    return {
        "type": "Results",
        "channel_index": [0, 1],
        "start": 0.0,
        "duration": 0.0,
        "is_final": is_final,
        "speech_final": is_final and not asked,
        "from_finalize": asked,
        "channel": {"alternatives": [{"transcript": text, "confidence": 0.99, "words": []}]},
        "metadata": _METADATA,
    }
