"""The gateway's side of a call: it keeps the telephone's end, and a process of the call's own is in the room.

LiveKit's library keeps 0.5 to 2 MB of each room that it has been in, and a thread if the server closed the room. Only
the end of a process gives that back, and a gateway runs for months.
"""

import asyncio
import contextlib
import socket
from collections.abc import Awaitable, Callable

from policy.errors import UnavailableError
from telephony.connection import PhoneCall
from voice_agent.gateway.link import Join, Left, Link, Play, Reply, Request, link_over
from voice_agent.runtime.task_group import task_group

# Gives a copy of this socket to something that runs `call_process.carry`.
StartProcess = Callable[[socket.socket], Awaitable[None]]
Dial = Callable[[], Awaitable[PhoneCall | None]]

# As long as a trunk lets a call in ring.
_RING_SECONDS = 30
_LEAVE_SECONDS = 10


class Relay:
    def __init__(self, start: StartProcess, url: str, token: str, call_seconds: float) -> None:
        self._start, self._url, self._token, self._call_seconds = start, url, token, call_seconds
        self._call: PhoneCall | None = None
        self._has_call = asyncio.Event()
        self._playing = asyncio.Lock()

    async def take(self, call: PhoneCall) -> None:
        """A call in. It rings until the agent has a track, and gets a busy signal if the room ends first."""
        self._call = call
        self._has_call.set()
        await self._run(Join(self._url, self._token, _RING_SECONDS, self._call_seconds, call.sample_rate))

    async def place(self, dial: Dial, ring_seconds: float) -> None:
        """A call out. `dial` is called once the leg is in the room with the agent, and may decline."""
        self._dial = dial
        await self._run(Join(self._url, self._token, ring_seconds, self._call_seconds, None))

    async def _run(self, join: Join) -> None:
        ours, theirs = socket.socketpair()
        async with link_over(ours) as link:
            try:
                with theirs:
                    await self._start(theirs)
                await link.send(join)
                left = await self._serve(link)
            finally:
                link.stop_sending()
                if self._call:
                    await self._call.hang_up()
                # So that a gateway that is stopping has left the room before its container ends.
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_LEAVE_SECONDS):
                        async for _ in link.received():
                            pass
        if left.error:
            raise left.error

    async def _serve(self, link: Link) -> Left:
        left = Left(UnavailableError("The call's process ended unexpectedly.", "See the gateway's log."))
        async with task_group() as group:
            tasks = {group.create_task(self._pass_events(link))}
            async for message in link.received():
                if isinstance(message, Left):
                    left = message
                    break
                assert isinstance(message, Play | Request)
                work = self._play(message.pcm) if isinstance(message, Play) else self._reply(link, message)
                tasks.add(task := group.create_task(work))
                task.add_done_callback(tasks.discard)
            for task in tasks:
                task.cancel()
        return left

    async def _pass_events(self, link: Link) -> None:
        await self._has_call.wait()
        assert self._call
        async for event in self._call.events():
            await link.send(event)

    async def _play(self, pcm: bytes) -> None:
        assert self._call
        async with self._playing:
            await self._call.play(pcm)

    async def _reply(self, link: Link, request: Request) -> None:
        if request.method != "dial":
            value = await getattr(self._call, request.method)(*request.arguments)
        elif call := await self._dial():
            self._call, value = call, call.sample_rate
            self._has_call.set()
        else:
            value = None
        await link.send(Reply(request.number, value))
