"""Reads files in a process of its own, so that no file can hang the server or use up its memory."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Sequence
from typing import ClassVar, Self

from pydantic import BaseModel

from knowledge.files.passages import Contents
from knowledge.text import storable
from policy.errors import InvalidInputError, RefusedError

MEMORY_BYTES = 1024**3
TOO_MUCH_MEMORY = (
    f"cannot be read within {MEMORY_BYTES // 1024**2:,} MB of memory.",
    "Check the file, or split it.",
)
AT_ONCE = 4
_REPLY_BYTES = 128 * 1024**2
# It has no use for the keys in the environment.
_VARIABLES = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH")


class Request(BaseModel, frozen=True):
    name: str
    size: int
    seconds: float
    skip_scans: bool = False
    # As a web server gave them.
    media_type: str = ""
    charset: str = ""


class Reading(Contents, frozen=True):
    links: Sequence[str] = ()


class Reply(BaseModel, frozen=True):
    reading: Reading | None = None
    # A cause that goes on from the file's name, and a remedy.
    refusal: tuple[str, str] = TOO_MUCH_MEMORY


class Reader:
    """For one document, which may be many pages of a site."""

    _open: ClassVar[set["Reader"]] = set()

    def __init__(self, seconds: float, *, skip_scans: bool = False) -> None:
        self._seconds = seconds
        self._skip_scans = skip_scans
        self._process: asyncio.subprocess.Process | None = None

    async def __aenter__(self) -> Self:
        if len(self._open) >= AT_ONCE:
            raise RefusedError(
                f"{AT_ONCE} documents are being read, which is the limit.", "Try again shortly."
            )
        self._open.add(self)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._open.discard(self)
        await self._end()

    async def read(
        self, content: bytes, name: str, shown_as: str, media_type: str = "", charset: str = ""
    ) -> Reading:
        """`name` helps to tell its format, and `shown_as` names it in an error."""
        request = Request(
            name=storable(name),
            size=len(content),
            seconds=self._seconds,
            skip_scans=self._skip_scans,
            media_type=storable(media_type),
            charset=storable(charset),
        )
        try:
            async with asyncio.timeout(self._seconds):
                line = await self._ask(request, content)
        except TimeoutError:
            await self._end()
            raise InvalidInputError(
                f"{shown_as} could not be read within {self._seconds:g} seconds.",
                "Split it, or raise VOICE_AGENT_DOCUMENT_SECONDS.",
            ) from None
        if not line.endswith(b"\n"):
            await self._end()
            raise InvalidInputError(
                f"{shown_as} is damaged, or needs more than {MEMORY_BYTES // 1024**2:,} MB of memory to be read.",
                "Save it again, or split it.",
            )
        reply = await asyncio.to_thread(Reply.model_validate_json, line)
        if reply.reading is None:
            raise InvalidInputError(f"{shown_as} {reply.refusal[0]}", reply.refusal[1])
        return reply.reading

    async def _ask(self, request: Request, content: bytes) -> bytes:
        """Nothing, if the process has died."""
        self._process = self._process or await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "voice_agent.ingestion"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env={name: os.environ[name] for name in _VARIABLES if name in os.environ},
            limit=_REPLY_BYTES,
        )
        assert self._process.stdin
        assert self._process.stdout
        try:
            self._process.stdin.write(request.model_dump_json().encode() + b"\n" + content)
            await self._process.stdin.drain()
            return await self._process.stdout.readline()
        except (ConnectionError, ValueError):
            return b""

    async def _end(self) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
