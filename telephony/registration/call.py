"""One call on a registered line."""

import asyncio
import base64
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Sequence

from telephony.connection import Answered, Closed, Event, Held, Key, Ringing
from telephony.registration import codecs, troubles
from telephony.registration.packets import Packet, Receiver
from telephony.registration.process import Message, SipProcess

_REORDER_SECONDS = 0.06
# Some telephones send each key both in RTP and in SIP INFO.
_SAME_KEY_SECONDS = 0.5
_NO_ANSWER, _CANCELLED = 408, 487


class RegisteredCall:
    sample_rate = codecs.RATE

    def __init__(self, name: str, process: SipProcess | None, dialled: Callable[[str], str | None]) -> None:
        self._name, self._process, self._dialled = name, process, dialled
        self._events: asyncio.Queue[Event] = asyncio.Queue()
        self._receiver = Receiver()
        self._encoder: codecs.Encoder | None = None
        self._ringing = self._answered = self._held = self._rang_out = False
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._transferred: asyncio.Future[bool] | None = None
        self._pressing, self._pressed = asyncio.Lock(), asyncio.Event()
        self._last_key = ("", "", 0.0)

    async def events(self) -> AsyncIterator[Event]:
        while not isinstance(event := await self._events.get(), Closed):
            yield event
        yield event

    async def answer(self) -> None:
        self._do("answer")

    async def play(self, pcm: bytes) -> None:
        if pcm and self._encoder and self._process and not self._process.is_behind:
            payload = base64.b64encode(self._encoder.encode(pcm)).decode()
            self._do("play", codec=self._encoder.codec, payload=payload)

    async def clear(self) -> None:
        """Audio leaves as it is played, so none is waiting."""

    async def press(self, key: str) -> None:
        async with self._pressing:
            if self._answered and self._process and key.upper() in set("0123456789*#ABCD"):
                self._pressed.clear()
                self._do("press", key=key.upper())
                await self._pressed.wait()

    async def transfer(self, target: str, seconds: float) -> bool:
        if not self._process or not (dialled := self._dialled(target)):
            return False
        self._transferred = asyncio.get_running_loop().create_future()
        self._do("transfer", target=dialled)
        with contextlib.suppress(TimeoutError):
            return await asyncio.wait_for(self._transferred, seconds)
        return False

    async def hang_up(self) -> None:
        self._do("hang_up")

    def dial(self, dialled: str, ring_seconds: float) -> None:
        self._do("dial", target=dialled)
        self._after(ring_seconds, "ringing", self._ring_out)

    def handle(self, message: Message) -> None:
        match message["event"]:
            case "packet" if self._answered:
                header = message["codec"], message["source"], message["sequence"], message["timestamp"]
                packet = Packet(*header, base64.b64decode(message["payload"]))
                self._received(self._receiver.receive(packet))
            case "key":
                self._key(Key(message["key"]), "info")
            case "pressed":
                self._pressed.set()
            case "ringing" if not self._ringing:
                self._ringing = True
                self._events.put_nowait(Ringing())
            case "answered":
                self._on_answer()
            case "media":
                self._on_media(message["codec"], message["held"])
            case "transfer":
                self._settle_transfer(message["done"])
            case "closed":
                code = _NO_ANSWER if self._rang_out and message["code"] == _CANCELLED else message["code"]
                self.close(code or None, message["problem"])

    def close(self, code: int | None, problem: str) -> None:
        self._received(self._receiver.give_up())
        self._process = None
        for timer in self._timers.values():
            timer.cancel()
        self._settle_transfer(False)
        self._pressed.set()
        self._events.put_nowait(Closed(code, troubles.CALL_PROBLEMS.get(problem)))

    def _do(self, what: str, **details: object) -> None:
        if self._process:
            self._process.send(do=what, call=self._name, **details)

    def _after(self, seconds: float, name: str, act: Callable[[], None]) -> None:
        self._cancel(name)
        self._timers[name] = asyncio.get_running_loop().call_later(seconds, act)

    def _cancel(self, name: str) -> None:
        if timer := self._timers.pop(name, None):
            timer.cancel()

    def _ring_out(self) -> None:
        self._rang_out = True
        self._do("hang_up")

    def _on_answer(self) -> None:
        self._answered = True
        self._events.put_nowait(Answered())
        if self._held:
            self._events.put_nowait(Held(True))
        self._cancel("ringing")

    def _on_media(self, codec: str, held: bool) -> None:
        if not self._encoder or self._encoder.codec != codec:
            self._encoder = codecs.Encoder(codec)
        if self._answered and held != self._held:
            self._events.put_nowait(Held(held))
        self._held = held

    def _received(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Key):
                self._key(event, "rtp")
            else:
                self._events.put_nowait(event)
        if not self._receiver.is_waiting:
            self._cancel("gap")
        elif "gap" not in self._timers:
            self._after(_REORDER_SECONDS, "gap", lambda: self._received(self._receiver.give_up()))

    def _key(self, key: Key, way: str) -> None:
        digit, last_way, at = self._last_key
        if digit == key.digit and last_way != way and time.monotonic() - at < _SAME_KEY_SECONDS:
            return
        self._last_key = (key.digit, way, time.monotonic())
        self._events.put_nowait(key)

    def _settle_transfer(self, done: bool) -> None:
        if self._transferred and not self._transferred.done():
            self._transferred.set_result(done)
