"""What the gateway and a call's process send each other, over a pair of sockets that no other process has."""

import asyncio
import contextlib
import pickle
import socket
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Literal

from policy.errors import VoiceAgentError
from telephony.connection import Event

_SIZE_BYTES = 4

Method = Literal["dial", "answer", "clear", "press", "transfer", "hang_up"]


@dataclass(frozen=True)
class Join:
    """The gateway's first message."""

    url: str
    token: str = field(repr=False)
    ring_seconds: float
    call_seconds: float
    # None for a call out, whose rate is the reply to `dial`.
    sample_rate: int | None


@dataclass(frozen=True)
class Request:
    number: int
    method: Method
    arguments: tuple[object, ...]


@dataclass(frozen=True)
class Reply:
    number: int
    value: object


@dataclass(frozen=True)
class Play:
    """It gets no reply, so that a busy gateway does not slow the audio's pace."""

    pcm: bytes


@dataclass(frozen=True)
class Left:
    """The call's process's last message."""

    error: VoiceAgentError | None = None


Message = Join | Request | Reply | Play | Left | Event


class Link:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def send(self, message: Message) -> None:
        """That the other side has gone shows only in `received`."""
        data = pickle.dumps(message)
        if not self._writer.is_closing():
            self._writer.write(len(data).to_bytes(_SIZE_BYTES) + data)
            with contextlib.suppress(ConnectionError):
                await self._writer.drain()

    async def received(self) -> AsyncIterator[Message]:
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                size = int.from_bytes(await self._reader.readexactly(_SIZE_BYTES))
                yield pickle.loads(await self._reader.readexactly(size))

    def stop_sending(self) -> None:
        with contextlib.suppress(OSError):
            self._writer.write_eof()


@contextlib.asynccontextmanager
async def link_over(end: socket.socket) -> AsyncIterator[Link]:
    reader, writer = await asyncio.open_unix_connection(sock=end)
    try:
        yield Link(reader, writer)
    finally:
        writer.transport.abort()
