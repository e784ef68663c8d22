"""The roles' end of the socket to their host: one JSON object a line, either way."""

import asyncio
import contextlib
import itertools
import json
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from voice_agent.fleet.role_runtime.errors import RoleError

LINE_BYTES = 16 * 1024 * 1024
# The call that the running handler's work arose from, and whether it was handed speech. Its tasks inherit it.
ORIGIN: ContextVar[tuple[str | None, bool]] = ContextVar("origin", default=(None, False))


class HostConnection:
    def __init__(self, descriptor: int, on_order: Callable[[dict[str, Any]], None]) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.set_inheritable(False)
        self._on_order = on_order
        self._loop = asyncio.get_running_loop()
        self._numbers = itertools.count()
        self._asked: dict[int, asyncio.Future[dict[str, Any]]] = {}
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, **message: Any) -> None:
        try:
            line = json.dumps(message, allow_nan=False, ensure_ascii=False).encode(errors="replace")
        except (TypeError, ValueError):
            raise RoleError("Only what JSON can hold can be passed on.") from None
        if len(line) >= LINE_BYTES:
            raise RoleError(f"At most {LINE_BYTES:,} bytes can be passed on at once.")
        self._socket.sendall(line + b"\n")

    async def ask(self, role: str, service: str, /, **arguments: Any) -> Any:
        number = next(self._numbers)
        self._asked[number] = self._loop.create_future()
        try:
            self.send(ask=number, role=role, service=service, arguments=arguments, origin=ORIGIN.get())
            answer = await self._asked[number]
        finally:
            del self._asked[number]
        if "error" in answer:
            raise RoleError(answer["error"])
        return answer["value"]

    def _listen(self) -> None:
        """In a thread, so that the process ends with its host even while a role blocks."""
        with contextlib.suppress(OSError, ValueError, RuntimeError):
            for line in self._socket.makefile("rb"):
                self._loop.call_soon_threadsafe(self._receive, json.loads(line))
        # Its host made it the leader of a group, which holds whatever the roles have started.
        os.killpg(os.getpid(), signal.SIGKILL)

    def _receive(self, message: dict[str, Any]) -> None:
        if "answer" not in message:
            self._on_order(message)
        elif (waiting := self._asked.get(message["answer"])) and not waiting.done():
            waiting.set_result(message)
