"""The host's end of one process of roles: it gives orders under a deadline, and ends a process that ignores it."""

import asyncio
import contextlib
import itertools
import json
import os
import signal
import socket
import sys
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, Self

from pydantic_core import to_json

from knowledge.fleet.origins import Origin
from voice_agent.fleet.role_runtime.ipc import LINE_BYTES

# The runner's own keys and database address are not among them.
_INHERITED = ("PATH", "HOME", "USER", "LANG", "LC_", "TZ", "TMPDIR", "PYTHON", "SSL_CERT_", "LD_LIBRARY_PATH")
_CANCEL_SECONDS = 2

Serve = Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]

_MOST_ASKS = 64


class RoleFailure(Exception):
    """`what` holds no speech. `text` is the role's own exception's, and may."""

    def __init__(self, what: str, text: str = "", *, meant: bool = False, cut_off: bool = False) -> None:
        super().__init__(what)
        self.what, self.text, self.meant, self.cut_off = what, text, meant, cut_off


class RoleProcess:
    def __init__(
        self,
        process: asyncio.subprocess.Process,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        serve: Serve,
    ) -> None:
        self._process = process
        self._writer = writer
        self._serve = serve
        self._numbers = itertools.count()
        self._ordered: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._serving: set[asyncio.Task[None]] = set()
        # The host's own latest refusals. They hold no speech, so they can be repeated when a role fails with one.
        self._refusals: deque[str] = deque(maxlen=50)
        self._listening = asyncio.create_task(self._listen(reader))
        # A process that a role has forked may keep the line open.
        self._exit = asyncio.create_task(process.wait())
        self._exit.add_done_callback(lambda _: self.kill())
        self.alive = True

    @classmethod
    async def start(cls, serve: Serve) -> Self:
        """What roles print is dropped, since it may quote a call."""
        ours, theirs = socket.socketpair()
        reader, writer = await asyncio.open_connection(sock=ours, limit=LINE_BYTES)
        with theirs:
            try:
                process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", "voice_agent.fleet.role_runtime", str(theirs.fileno())),
                    stdin=asyncio.subprocess.DEVNULL,
                    stdout=asyncio.subprocess.DEVNULL,
                    stderr=asyncio.subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    env={
                        name: value
                        for name, value in os.environ.items()
                        if name.startswith(_INHERITED) or name.lower().endswith("_proxy")
                    },
                    start_new_session=True,
                )
            except BaseException:
                writer.close()
                raise
        return cls(process, reader, writer, serve)

    async def order(self, do: str, seconds: float, origin: Origin, /, **arguments: Any) -> Any:
        if not self.alive:
            raise RoleFailure("its process had ended")
        number = next(self._numbers)
        done = self._ordered[number] = asyncio.get_running_loop().create_future()
        try:
            self._send({"order": number, "do": do, "origin": origin, "arguments": arguments})
            await asyncio.wait([done], timeout=seconds)
            if not done.done():
                self._send({"cancel": number})
                await asyncio.wait([done], timeout=_CANCEL_SECONDS)
                if not done.done():
                    self.kill()
                raise RoleFailure(f"it was not done within {seconds:g} seconds", cut_off=True)
        finally:
            del self._ordered[number]
        if not (outcome := done.result()):
            raise RoleFailure("its process ended", cut_off=True)
        if "error" in outcome:
            why = f" ({outcome['text']})" if outcome["text"] in self._refusals else ""
            raise RoleFailure(f"it raised {outcome['error']}{why}", outcome["text"], meant=outcome["meant"])
        return outcome["value"]

    def kill(self) -> None:
        """With all that its roles have started."""
        if not self.alive:
            return
        self.alive = False
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._writer.close()
        for task in (self._listening, *self._serving):
            task.cancel()
        for done in self._ordered.values():
            if not done.done():
                done.set_result({})

    async def aclose(self) -> None:
        self.kill()
        await asyncio.wait([self._exit, self._listening, *self._serving], timeout=_CANCEL_SECONDS)

    def _send(self, message: dict[str, Any]) -> None:
        if self.alive:
            self._writer.write(to_json(message) + b"\n")

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        with contextlib.suppress(OSError, ValueError, RecursionError):
            async for line in reader:
                message = json.loads(line)
                if "ask" in message:
                    # A role that asks faster than it is served, or reads no answers, has to wait.
                    await self._writer.drain()
                    if len(self._serving) >= _MOST_ASKS:
                        await asyncio.wait(self._serving, return_when=asyncio.FIRST_COMPLETED)
                    task = asyncio.create_task(self._answer(message))
                    self._serving.add(task)
                    task.add_done_callback(self._serving.discard)
                elif (done := self._ordered.get(message["done"])) and not done.done():
                    done.set_result(message)
        self.kill()

    async def _answer(self, message: dict[str, Any]) -> None:
        answer = await self._serve(message)
        if "error" in answer:
            self._refusals.append(answer["error"])
        self._send({"answer": message["ask"], **answer})
