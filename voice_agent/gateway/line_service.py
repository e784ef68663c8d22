"""One line on this gateway: its connection, what that last reported, and its calls."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import NoReturn

from knowledge.line_states import Problem
from knowledge.lines import Line
from policy.errors import VoiceAgentError
from telephony.connection import Connection, PhoneCall, Reports, Trouble

logger = logging.getLogger(__name__)

# Makes a line's connection, from the line and its secret.
Connect = Callable[[Line, str, Reports], Awaitable[Connection]]
# Carries a call in, from this caller, to its end.
Take = Callable[[Line, str, PhoneCall], Coroutine[None, None, None]]

_RETRY_SECONDS = 30
# The worker turns away calls over the line's limit, and writes them down. A flood beyond this gets no room at all.
_SPARE_CALLS = 8


class LineService:
    def __init__(self, line: Line, secret: str, connect: Connect, take: Take) -> None:
        # As last read. Only what `serves` looks at is fixed.
        self.line = line
        self.ready = False
        self.problem: Problem | None = None
        # Verdicts on calls' audio that have not been stored yet.
        self.audio: list[Problem | None] = []
        # It answers no new call, and is closed when its last has ended.
        self.retiring = False
        self.calls: set[asyncio.Task[None]] = set()
        self._secret = secret
        self._take = take
        self._connection: Connection | None = None
        self._running = asyncio.create_task(self._run(connect))

    @property
    def can_dial(self) -> bool:
        """Also in trouble, since the attempt then says what is wrong, or shows that it is over."""
        return bool(self._connection and (self.ready or self.problem))

    def serves(self, line: Line, secret: str) -> bool:
        def connection(one: Line) -> object:
            return one.number, one.options.registration, one.options.carrier

        return (connection(line), secret) == (connection(self.line), self._secret)

    async def dial(self, target: str, ring_seconds: float, call_seconds: float) -> PhoneCall | None:
        return await self._connection.dial(target, ring_seconds, call_seconds) if self._connection else None

    def start_call(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self.calls.add(task)
        task.add_done_callback(self._on_call_done)

    async def aclose(self) -> None:
        """The calls first, since hanging up needs the connection."""
        self.retiring = True
        for tasks in (list(self.calls), [self._running]):
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, connect: Connect) -> NoReturn:
        reports = Reports(self._on_incoming, self._on_state, lambda one: self.audio.append(_problem(one)))
        while True:
            try:
                self._connection = await connect(self.line, self._secret, reports)
                await self._connection.run()
            except VoiceAgentError as error:
                self._on_state(Trouble("client", error.cause, error.remedy))
            except Exception:
                logger.exception("The connection of the line %s failed", self.line.id)
                self._on_state(Trouble("client", "The line's connection failed.", "See the gateway's log."))
            self._connection = None
            await asyncio.sleep(_RETRY_SECONDS)

    def _on_incoming(self, caller: str, call: PhoneCall) -> None:
        if self.retiring or len(self.calls) >= 2 * self.line.options.max_calls + _SPARE_CALLS:
            self.start_call(call.hang_up())
        else:
            self.start_call(self._take(self.line, caller, call))

    def _on_state(self, trouble: Trouble | None) -> None:
        if (self.ready, self.problem) != (state := (trouble is None, _problem(trouble))):
            self.ready, self.problem = state
            if trouble:
                logger.warning("The line %s has trouble (%s)", self.line.id, trouble.kind)
            else:
                logger.info("The line %s is ready", self.line.id)

    def _on_call_done(self, task: "asyncio.Task[None]") -> None:
        self.calls.discard(task)
        with contextlib.suppress(asyncio.CancelledError):
            if error := task.exception():
                logger.error("A call on the line %s failed", self.line.id, exc_info=error)


def _problem(trouble: Trouble | None) -> Problem | None:
    return Problem(kind=trouble.kind, cause=trouble.cause, remedy=trouble.remedy) if trouble else None
