"""What a call's own process does: it is in the room, and reaches the telephone through the gateway."""

import asyncio
import itertools
import socket
from collections.abc import AsyncIterator

from policy.errors import VoiceAgentError
from telephony.connection import Closed, Event
from voice_agent.gateway.link import Join, Left, Link, Method, Play, Reply, Request, link_over
from voice_agent.gateway.room_call import RoomCall
from voice_agent.runtime.task_group import task_group


class RelayedCall:
    """A `PhoneCall` that the gateway has."""

    def __init__(self, link: Link, sample_rate: int) -> None:
        self.sample_rate = sample_rate
        self._link = link
        self._events = asyncio.Queue[Event]()
        self._numbers = itertools.count()
        self._replies: dict[int, asyncio.Future[object]] = {}
        self._gone = False

    async def follow(self) -> None:
        """Until the gateway has no more to say."""
        async for message in self._link.received():
            if not isinstance(message, Reply):
                assert isinstance(message, Event)
                self._events.put_nowait(message)
            elif not (reply := self._replies.pop(message.number)).done():
                reply.set_result(message.value)
        self._gone = True
        for reply in self._replies.values():
            if not reply.done():
                reply.set_result(None)

    async def dial(self) -> "RelayedCall | None":
        if not isinstance(sample_rate := await self._ask("dial"), int):
            return None
        self.sample_rate = sample_rate
        return self

    async def events(self) -> AsyncIterator[Event]:
        while not isinstance(event := await self._events.get(), Closed):
            yield event
        yield event

    async def answer(self) -> None:
        await self._ask("answer")

    async def play(self, pcm: bytes) -> None:
        await self._link.send(Play(pcm))

    async def clear(self) -> None:
        await self._ask("clear")

    async def press(self, key: str) -> None:
        await self._ask("press", key)

    async def transfer(self, target: str, seconds: float) -> bool:
        return bool(await self._ask("transfer", target, seconds))

    async def hang_up(self) -> None:
        await self._ask("hang_up")

    async def _ask(self, method: Method, *arguments: object) -> object:
        if self._gone:
            return None
        reply = self._replies[number := next(self._numbers)] = asyncio.Future[object]()
        await self._link.send(Request(number, method, arguments))
        return await reply


async def carry(end: socket.socket) -> None:
    """To the call's end. If the gateway stops or dies first, it leaves the room at once."""
    async with link_over(end) as link:
        if isinstance(join := await anext(link.received(), None), Join):
            call = RelayedCall(link, join.sample_rate or 0)
            async with task_group() as group:
                following = group.create_task(call.follow())
                in_room = group.create_task(_be_in_room(link, join, call))
                following.add_done_callback(lambda _: in_room.cancel())


async def _be_in_room(link: Link, join: Join, call: RelayedCall) -> None:
    room_call = RoomCall(join.url, join.token, join.ring_seconds, join.call_seconds)
    try:
        await (room_call.take(call) if join.sample_rate else room_call.place(call.dial))
    except VoiceAgentError as error:
        await link.send(Left(error))
    else:
        await link.send(Left())
