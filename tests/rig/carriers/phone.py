"""The telephone at the far end of one leg, and the carrier's side of that leg's media stream."""

import asyncio
import base64
import contextlib
import itertools
import json
import time
from collections import deque

import aiohttp
import numpy as np

FRAME = 160


def _tables():
    """From G.711 itself, so that the product's codec is not checked against its own."""
    code = np.arange(256) ^ 0xFF
    size = (((code & 15) * 8 + 132) << (code >> 4 & 7)) - 132
    mu = np.where(code & 128, -size, size)
    code = np.arange(256) ^ 0x55
    step, exponent = (code & 15) * 16 + 8, code >> 4 & 7
    size = np.where(exponent, (step + 256) << np.maximum(exponent - 1, 0), step)
    return {"PCMU": mu.astype(np.int16), "PCMA": np.where(code & 128, size, -size).astype(np.int16)}


SAMPLES = _tables()


def encode(samples, codec):
    return np.abs(samples[:, None].astype(int) - SAMPLES[codec]).argmin(1).astype(np.uint8).tobytes()


class Phone:
    def __init__(self, carrier, call_id, number, line, *, calling):
        self.carrier = carrier
        self.id = call_id
        self.number = number
        self.line = line
        # Whether this telephone made the call.
        self.calling = calling
        self.state = "ringing"
        # SIP's code, if it ended unanswered.
        self.code = None
        self.was_answered = False
        self.keys = ""
        self.time_limit = None
        # The telephone that it has been put through to, or from.
        self.joined_to = None
        self.stream = None
        self.stream_urls = []
        self.codec = "PCMU"
        # Faults of the network.
        self.sends_audio = self.returns_marks = True
        self._settled, self._ended = asyncio.Event(), asyncio.Event()
        self._heard = []
        self._saying = deque()

    def answer(self):
        if self.state == "ringing":
            self.state, self.was_answered = "up", True
            self._settled.set()
            self.carrier.spawn(self._keep_time())

    def refuse(self, code=486):
        self.end(code)

    def hang_up(self):
        self.end(487)

    def end(self, code=None):
        if self.state != "ended":
            self.code = None if self.was_answered else code
            self.state = "ended"
            self._settled.set()
            self._ended.set()
            if self.joined_to:
                self.joined_to.end()

    async def answered(self):
        await self._settled.wait()
        return self.was_answered

    async def ended(self):
        await self._ended.wait()

    async def say(self, samples):
        """Samples at 8 kHz. Returns when they have been spoken."""
        padded = np.pad(np.asarray(samples, np.int16), (0, -len(samples) % FRAME))
        self._saying.extend(padded.reshape(-1, FRAME))
        while self._saying and self.state != "ended":
            await asyncio.sleep(0.01)

    async def press(self, keys):
        for key in keys:
            if self.stream:
                await self.stream.key(key)
            await asyncio.sleep(0.05)

    def heard(self):
        """All since the answer, in real time and with its silence."""
        return np.concatenate([np.zeros(0, np.int16), *self._heard])

    async def ring_for(self, seconds, code):
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._settled.wait(), seconds)
        if self.state == "ringing":
            self.end(code)

    async def _keep_time(self):
        began, silence = time.monotonic(), np.zeros(FRAME, np.int16)
        for tick in itertools.count(1):
            await asyncio.sleep(began + tick * 0.02 - time.monotonic())
            if self.time_limit and tick * 0.02 >= self.time_limit:
                self.end()
            if self.state == "ended":
                return
            said = self._saying.popleft() if self._saying else silence
            self._heard.append(await self.stream.exchange(said) if self.stream else silence)


class MediaStream:
    """What both carriers do on a socket. A subclass has the messages."""

    def __init__(self, phone, url):
        self.phone = phone
        self.url = url
        self.audible = True
        self.sequence = map(str, itertools.count(1))
        self._chunks = itertools.count(1)
        # Samples that have not been played, and marks by their place among all samples.
        self._queue, self._played, self._marks = bytearray(), 0, deque()
        self._socket = None

    @property
    def queued_seconds(self):
        return len(self._queue) / 8000

    async def run(self):
        """Until the socket closes or the call ends. False if it could not be opened."""
        carrier = self.phone.carrier
        self.phone.stream_urls.append(self.url)
        if not carrier.opens_streams:
            await self.phone.ended()
            return False
        try:
            self._socket = await carrier.http.ws_connect(self.url)
        except (aiohttp.ClientError, OSError):
            return False
        for message in self.opening():
            await self.send(message)
        self.phone.stream = self
        stopping = carrier.spawn(self._stop_at_the_end())
        async for received in self._socket:
            if received.type is aiohttp.WSMsgType.TEXT:
                with carrier.checking("a stream's message"):
                    await self._take(json.loads(received.data))
            elif received.type is aiohttp.WSMsgType.BINARY:
                carrier.faults.append("a binary frame")
        if self.phone.stream is self:
            self.phone.stream = None
        if self.phone.state != "ended":
            stopping.cancel()
        return True

    async def _stop_at_the_end(self):
        await self.phone.ended()
        await self.stop()

    async def stop(self):
        await self.send(self.message("stop", self.stopping()))
        await self._socket.close()

    async def send(self, message):
        with contextlib.suppress(ConnectionError):
            await self._socket.send_str(message if isinstance(message, str) else json.dumps(message))

    def media(self, samples):
        chunk = next(self._chunks)
        payload = base64.b64encode(encode(samples, self.phone.codec)).decode()
        return self.message(
            "media",
            {"track": "inbound", "chunk": str(chunk), "timestamp": str(chunk * 20), "payload": payload},
        )

    async def exchange(self, said):
        """One frame each way."""
        if self.phone.sends_audio:
            await self.send(self.media(said))
        coded, self._queue = self._queue[:FRAME], self._queue[FRAME:]
        self._played += len(coded)
        await self._return_marks()
        return np.pad(SAMPLES["PCMU"][np.frombuffer(coded, np.uint8)], (0, FRAME - len(coded)))

    async def _take(self, message):
        self.check(message)
        if message["event"] == "media":
            coded = base64.b64decode(message["media"]["payload"], validate=True)
            assert set(message["media"]) == {"payload"}, "other fields in media"
            assert not coded.startswith(b"RIFF"), "a file's header in the audio"
            self.check_audio(coded)
            if self.audible:
                self._queue += coded
        elif message["event"] == "mark":
            assert isinstance(message["mark"]["name"], str), "a mark's name that is no string"
            self._marks.append((self._played + len(self._queue), message["mark"]["name"]))
        else:
            assert message["event"] == "clear", f"the event {message['event']}"
            self._played += len(self._queue)
            self._queue.clear()
        await self._return_marks()

    def check_audio(self, coded):
        pass

    async def _return_marks(self):
        while self._marks and self._marks[0][0] <= self._played:
            _, name = self._marks.popleft()
            if self.phone.returns_marks:
                await self.send(self.message("mark", {"name": name}))
