"""A clock that jumps to the next timer whenever the event loop has nothing to do.

It stands still while Python computes, a thread works or Postgres answers. So a minute of conversation takes about a
second, and comes out the same however busy the machine is. Other processes know nothing of it.
"""

import asyncio
import contextlib
import contextvars
import functools
import time
from datetime import timedelta
from unittest import mock
from urllib.parse import urlsplit

import asyncpg
import pytest
import time_machine

_real_seconds = time.monotonic
# Each turn of the loop takes this long, so that what happens later has a later time.
_TURN = timedelta(microseconds=2)
# A query that takes longer waits for a lock, whose holder may be waiting for the clock.
_LONGEST_STOP_SECONDS = 10
_QUERIES = ("execute", "executemany", "fetch", "fetchrow", "fetchval", "copy_from_query", "close")


class VirtualClock:
    def __init__(self):
        self._now = _real_seconds()
        # What it stands still for, with the real time at which it gives up, Postgres's port, and who waits.
        self._awaited = {}
        self._paced = 0
        self._stalled_ports = set()
        self._patches = contextlib.ExitStack()

    def __enter__(self):
        loop = asyncio.get_running_loop()
        self._wall = self._patches.enter_context(time_machine.travel(time.time(), tick=False))
        self._select = loop._selector.select
        for owner, name, replacement in (
            (time, "monotonic", lambda: self._now),
            (time, "perf_counter", lambda: self._now),
            (loop._selector, "select", self._select_or_jump),
            (loop, "run_in_executor", self._stopping_for_thread(loop.run_in_executor)),
            (asyncpg, "connect", self._stopping_for(asyncpg.connect)),
            *(
                (asyncpg.Connection, name, self._stopping_for(getattr(asyncpg.Connection, name)))
                for name in _QUERIES
            ),
        ):
            self._patches.enter_context(mock.patch.object(owner, name, replacement))
        return self

    def __exit__(self, *_):
        self._patches.close()

    @contextlib.contextmanager
    def paced(self):
        """Waits take their real time, and nothing stops the clock, as they must while another process works."""
        self._paced += 1
        try:
            yield
        finally:
            self._paced -= 1

    @contextlib.contextmanager
    def not_stopping_for(self, port):
        """For a Postgres that is meant to stall."""
        self._stalled_ports.add(port)
        try:
            yield
        finally:
            self._stalled_ports.discard(port)

    def stop_waiting_for(self, is_meant):
        """For the queries and threads that were begun in the contexts that it picks."""
        for key, (_, port, context) in self._awaited.items():
            if is_meant(context):
                self._awaited[key] = 0, port, context

    def _select_or_jump(self, seconds):
        self._advance(_TURN)
        if (ready := self._select(0)) or seconds == 0:
            return ready
        began = _real_seconds()
        stops = [until for until, port, _ in self._awaited.values() if port not in self._stalled_ports]
        if self._paced or seconds is None:
            ready = self._select(seconds)
            self._advance(timedelta(seconds=_real_seconds() - began))
        elif (stop := max(stops, default=0) - began) > 0:
            ready = self._select(stop)
        else:
            self._advance(timedelta(seconds=seconds))
        return ready

    def _advance(self, by):
        self._now += by.total_seconds()
        self._wall.shift(by)

    def _stopping_for(self, request):
        @functools.wraps(request)
        async def stopping(target, *arguments, **options):
            port = urlsplit(target).port if isinstance(target, str) else target._addr[1]
            self._awaited[key := object()] = (
                _real_seconds() + _LONGEST_STOP_SECONDS,
                port,
                contextvars.copy_context(),
            )
            try:
                return await request(target, *arguments, **options)
            finally:
                del self._awaited[key]

        return stopping

    def _stopping_for_thread(self, run_in_executor):
        def stopping(*arguments):
            self._awaited[work := run_in_executor(*arguments)] = (
                _real_seconds() + 10 * _LONGEST_STOP_SECONDS,
                None,
                contextvars.copy_context(),
            )
            work.add_done_callback(self._awaited.pop)
            return work

        return stopping


@pytest.fixture
async def clock():
    with VirtualClock() as clock:
        yield clock
