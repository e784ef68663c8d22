"""A TCP proxy that can stall or refuse, to stand between a process and Postgres."""

import asyncio
import contextlib
import threading
from urllib.parse import urlsplit


class Proxy:
    """It has a thread and a loop of its own, so that it can outlive a test's loop."""

    def __init__(self, url):
        self._target = urlsplit(url)
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._down = False
        self._writers = set()
        # How often the server has begun to answer.
        self.round_trips = 0
        self._asked = False
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        listening = asyncio.start_server(self._serve, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(listening, self._loop).result()
        self.url = url.replace(f":{self._target.port}/", f":{self._server.sockets[0].getsockname()[1]}/")

    @contextlib.contextmanager
    def stalled(self):
        self._flowing.clear()
        try:
            yield
        finally:
            self._loop.call_soon_threadsafe(self._flowing.set)

    @contextlib.contextmanager
    def down(self):
        self._down = True
        self._loop.call_soon_threadsafe(self._drop)
        try:
            yield
        finally:
            self._down = False

    def close(self):
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._drop)

    def _drop(self):
        for writer in list(self._writers):
            writer.transport.abort()

    async def _serve(self, reader, writer):
        if self._down:
            writer.transport.abort()
            return
        far_reader, far_writer = await asyncio.open_connection(self._target.hostname, self._target.port)
        await asyncio.gather(self._pass(reader, far_writer, True), self._pass(far_reader, writer, False))

    async def _pass(self, reader, writer, asking):
        self._writers.add(writer)
        with contextlib.suppress(OSError):
            while (data := await reader.read(65536)) and not self._down:
                await self._flowing.wait()
                self.round_trips += self._asked and not asking
                self._asked = asking
                writer.write(data)
                await writer.drain()
        self._writers.discard(writer)
        writer.close()
