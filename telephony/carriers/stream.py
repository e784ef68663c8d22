"""One WebSocket of a call. After its `start` message, both carriers' are nearly the same."""

import asyncio
import base64
import contextlib
import itertools
import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from aiohttp import WSMsgType, web

from telephony.carriers import g711
from telephony.connection import Audio, Behind, Event, Key

FRAME_SECONDS = 0.02
KEYS = frozenset("0123456789*#")
_FRAMES_PER_MARK = 25
# How many frames may overtake one before it counts as lost.
_OVERTAKING = 3
# Telnyx may send keys out of order, each with the time at which it was pressed.
_KEY_WAIT_SECONDS = 0.15
# A queue at the carrier that is shorter than this only evens out the network.
_SLACK_SECONDS = 0.06
_STALL_SECONDS = 2


@dataclass(frozen=True)
class Start:
    call_id: str
    # None for a format that we cannot read.
    law: g711.Law | None
    # What each of our messages must carry.
    envelope: dict[str, str] = field(default_factory=dict)


def is_silent(pcm: bytes) -> bool:
    samples = np.frombuffer(pcm, np.int16)
    return bool(((samples > -32) & (samples < 32)).all())


async def next_message(socket: web.WebSocketResponse) -> dict[str, Any] | None:
    """None once it is closed. ValueError for what no carrier sends."""
    received = await socket.receive()
    if received.type is not WSMsgType.TEXT:
        return None
    try:
        message = json.loads(received.data)
    except RecursionError:
        raise ValueError from None
    if not isinstance(message, dict):
        raise ValueError
    return message


class Stream:
    def __init__(
        self, socket: web.WebSocketResponse, start: Start, emit: Callable[[Event], None], counts: Counter[str]
    ) -> None:
        assert start.law
        self._socket = socket
        self._law = start.law
        self._envelope = start.envelope
        self._emit = emit
        self._counts = counts
        self._closing = asyncio.Event()
        self._next_chunk = 1
        self._early: dict[int, bytes] = {}
        self._keys: list[tuple[str, str]] = []
        self._names = map(str, itertools.count(1))
        self._marks: dict[str, float] = {}
        self._all_heard = asyncio.Event()
        self._unmarked = _FRAMES_PER_MARK
        self._least_delay = float("inf")
        self._backlog = 0.0

    async def run(self) -> bool:
        """Until it ends. Whether the carrier said `stop`, as it does when the call is over."""
        reading = asyncio.create_task(self._read())
        closing = asyncio.create_task(self._closing.wait())
        try:
            await asyncio.wait((reading, closing), return_when=asyncio.FIRST_COMPLETED)
            return reading.done() and reading.result()
        finally:
            reading.cancel()
            closing.cancel()
            self._all_heard.set()
            self._release_keys()
            await asyncio.wait((reading, closing))

    def close(self) -> None:
        self._closing.set()

    async def play(self, pcm: bytes) -> None:
        # The carrier plays in real time, so after a stall it would stay behind for good. Pauses make that up.
        if self._backlog > 0 and is_silent(pcm):
            self._backlog -= FRAME_SECONDS
            return
        await self._send("media", media={"payload": base64.b64encode(g711.encode(pcm)).decode()})
        self._unmarked += 1
        if self._unmarked >= _FRAMES_PER_MARK:
            await self._mark()

    async def clear(self) -> None:
        # The carrier returns the marks of what it drops, and those say nothing of what was heard.
        self._counts["marks sent"] -= len(self._marks)
        self._marks.clear()
        self._backlog = 0
        await self._send("clear")

    async def drain(self, seconds: float) -> None:
        """Waits until what was sent has been heard."""
        await self._mark()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._all_heard.wait(), seconds)

    async def _mark(self) -> None:
        name = next(self._names)
        self._marks[name] = time.monotonic()
        self._unmarked = 0
        self._counts["marks sent"] += 1
        self._all_heard.clear()
        await self._send("mark", mark={"name": name})

    async def _send(self, event: str, **content: object) -> None:
        try:
            async with asyncio.timeout(_STALL_SECONDS):
                await self._socket.send_json({"event": event, **self._envelope, **content})
        except (ConnectionError, TimeoutError):
            self.close()

    async def _read(self) -> bool:
        with contextlib.suppress(ValueError):
            while (message := await next_message(self._socket)) is not None:
                match message:
                    case {
                        "event": "media",
                        "media": {"payload": str(payload), "chunk": str() | int() as chunk},
                    }:
                        self._on_audio(int(chunk), base64.b64decode(payload))
                    case {"event": "dtmf", "dtmf": {"digit": str(digit)}} if digit in KEYS:
                        self._on_key(digit, message.get("occurred_at"))
                    case {"event": "mark", "mark": {"name": str(name)}} if name in self._marks:
                        self._on_mark(name)
                    case {"event": "stop"}:
                        return True
        return False

    def _on_audio(self, chunk: int, coded: bytes) -> None:
        self._counts["frames received"] += 1
        if chunk >= self._next_chunk:
            self._early[chunk] = coded
        if len(self._early) > _OVERTAKING:
            self._next_chunk = min(self._early)
        while self._next_chunk in self._early:
            self._emit(Audio(g711.decode(self._early.pop(self._next_chunk), self._law)))
            self._next_chunk += 1

    def _on_key(self, digit: str, pressed_at: object) -> None:
        if not isinstance(pressed_at, str):
            self._emit(Key(digit))
            return
        self._keys.append((pressed_at, digit))
        asyncio.get_running_loop().call_later(_KEY_WAIT_SECONDS, self._release_keys, pressed_at)

    def _release_keys(self, until: str | None = None) -> None:
        self._keys.sort(key=lambda key: key[0])
        while self._keys and (until is None or self._keys[0][0] <= until):
            self._emit(Key(self._keys.pop(0)[1]))

    def _on_mark(self, name: str) -> None:
        delay = time.monotonic() - self._marks[name]
        self._marks = {later: at for later, at in self._marks.items() if int(later) > int(name)}
        self._counts["marks returned"] += 1
        if not self._marks:
            self._all_heard.set()
        self._least_delay = min(self._least_delay, delay)
        self._backlog = delay - self._least_delay - _SLACK_SECONDS
        self._emit(Behind(delay))
