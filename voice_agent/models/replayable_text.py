"""A text that is still being written, and can be read again by a second voice."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable

from livekit.agents import utils

from policy.read_back import letters


class ReplayableText:
    def __init__(self, parts: AsyncIterable[str]) -> None:
        self.so_far = ""
        self._grown = asyncio.Event()
        self._reading = asyncio.create_task(self._read(parts))
        self._reading.add_done_callback(lambda _: self._grown.set())

    async def is_just(self, line: str) -> bool:
        """It waits only for as long as the text may still turn out so."""
        while line.startswith(self.so_far.strip()) and not self._reading.done():
            await self._more()
        return self.so_far.strip() == line

    async def parts(self, after_letters: int = 0) -> AsyncGenerator[str]:
        place = 0
        while after_letters > 0 and place < len(self.so_far):
            after_letters -= len(letters(self.so_far[place]))
            place += 1
        while place < len(self.so_far) or not self._reading.done():
            if part := self.so_far[place:]:
                place += len(part)
                yield part
            else:
                await self._more()

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(self._reading)

    async def _read(self, parts: AsyncIterable[str]) -> None:
        async for part in parts:
            self.so_far += part
            self._grown.set()

    async def _more(self) -> None:
        self._grown.clear()
        await self._grown.wait()
