"""The process from which each call's is forked, so that no call waits for imports. It is never in a room itself.

multiprocessing's own would run an app's main script again for each call, and leave files behind when it is killed.
"""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import socket
import sys
from typing import NoReturn

from policy.errors import UnavailableError
from voice_agent.gateway import call_process
from voice_agent.runtime import logs

# Not `__name__`, which is `__main__` there.
_MODULE = "voice_agent.gateway.fork_server"

logger = logging.getLogger(_MODULE)


class ForkServer:
    def __init__(self, log_level: str) -> None:
        self._log_level = log_level
        self._starting = asyncio.Lock()
        self._process: asyncio.subprocess.Process | None = None
        self._control: socket.socket | None = None

    async def start(self) -> socket.socket:
        """Unless it runs. A gateway with no line never needs it."""
        async with self._starting:
            if not (self._control and self._process and self._process.returncode is None):
                await self.aclose()
                self._control = await self._spawn()
            return self._control

    async def fork(self, end: socket.socket) -> None:
        # If it has only just died, the call finds its socket closed.
        with contextlib.suppress(ConnectionError, BlockingIOError):
            socket.send_fds(await self.start(), [b"."], [end.fileno()])

    async def aclose(self) -> None:
        if self._control:
            self._control.close()
            self._control = None
        if self._process:
            await self._process.wait()

    async def _spawn(self) -> socket.socket:
        command = sys.executable, "-P", "-m", _MODULE, self._log_level
        ours, theirs = socket.socketpair()
        ours.setblocking(False)
        with contextlib.ExitStack() as unless_ready:
            unless_ready.enter_context(ours)
            with theirs:
                # In a group of its own, so that Ctrl-C reaches the gateway alone, which hangs up in order.
                self._process = await asyncio.create_subprocess_exec(
                    *command, stdin=theirs.fileno(), process_group=0
                )
            if not await asyncio.get_running_loop().sock_recv(ours, 1):
                raise UnavailableError("The gateway cannot start its calls' processes.", "See its log.")
            unless_ready.pop_all()
        return ours


def _serve(control: socket.socket) -> None:
    """Until the gateway has gone."""
    # The system then clears away each child that has ended.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # Otherwise a child's first full collection copies every page that it shares with this process.
    gc.freeze()
    control.send(b".")
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as end:
            if os.fork() == 0:
                # Left open, it would hide this server's death from the gateway.
                os.dup2(os.open(os.devnull, os.O_RDONLY), control.fileno())
                asyncio.run(_carry_and_exit(end))


async def _carry_and_exit(end: socket.socket) -> NoReturn:
    try:
        await call_process.carry(end)
    except Exception:
        logger.exception("A call failed")
    finally:
        # It waits neither for LiveKit's threads nor for its tasks.
        os._exit(0)


if __name__ == "__main__":
    logs.configure(sys.argv[1])
    # LiveKit's native code logs errors whenever the agent ends a call, and their text may not be shown.
    logging.getLogger("livekit").addFilter(lambda record: "%s:%s:%s" not in str(record.msg))
    with contextlib.suppress(ConnectionError):
        _serve(socket.socket(fileno=sys.stdin.fileno()))
