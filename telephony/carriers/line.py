"""A line's `Connection` to a carrier: its calls, and the watch on its number and its public URL."""

import asyncio
import contextlib
import logging
import secrets
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Generic, NoReturn, TypeVar

from aiohttp import web

from telephony import numbers
from telephony.carriers import probe
from telephony.carriers.account import ApiError
from telephony.carriers.call import Call, Context, happens
from telephony.connection import Closed, Trouble

logger = logging.getLogger(__name__)

CHECK_SECONDS = 300.0
# After a check that failed: at first, and at most.
RECHECK_SECONDS = (2.0, 60.0)
_REMEMBERED = 10_000
_SIGN_OFF_SECONDS = 5

C = TypeVar("C", bound=Call)


class Calls(Generic[C]):
    """One number's calls. They outlast a connection, which is replaced when the line is changed."""

    def __init__(self) -> None:
        self.live: dict[str, C] = {}
        # Ids that have been dealt with, so that a late or replayed webhook does nothing.
        self.past: OrderedDict[str, None] = OrderedDict()

    def with_id(self, call_id: str) -> C | None:
        return next((call for call in self.live.values() if call.id == call_id), None)

    def remember(self, call_id: str) -> None:
        self.past[call_id] = None
        if len(self.past) > _REMEMBERED:
            self.past.popitem(last=False)


class Line(ABC, Generic[C]):
    def __init__(
        self, context: Context, calls: Calls[C], served: Callable[["Line[C]"], AbstractContextManager[None]]
    ) -> None:
        self.account = context.account
        self._context = context
        self._calls = calls
        self._served = served
        self._running = False
        # Of our own check of the public URL, until it arrives here.
        self._nonce: str | None = None
        self._probe_has_passed = self._carrier_reaches_us = False

    @abstractmethod
    def _new_call(self, call_id: str | None = None) -> C: ...

    @abstractmethod
    async def webhook(self, request: web.Request, path: list[str], body: bytes) -> web.Response: ...

    async def _end_abandoned_calls(self) -> None:
        """For a carrier that keeps a call up when its gateway has died."""

    async def run(self) -> NoReturn:
        async with self.account:
            with self._served(self):
                self._running = True
                try:
                    await self._watch()
                finally:
                    self._running = False
                    await self._sign_off()

    async def dial(self, target: str, ring_seconds: float, call_seconds: float) -> C:
        call = self._new_call()
        if self._running:
            self._keep(call)
            call.place(target, ring_seconds, call_seconds)
        else:
            call.end(Closed(503, "The gateway is not running this line."))
        return call

    async def stream(self, request: web.Request, reference: str, ticket: str) -> web.StreamResponse:
        if not (call := self._calls.live.get(reference)):
            raise web.HTTPForbidden
        return await call.take_stream(request, ticket)

    async def probed(self, request: web.Request, nonce: str, proof: str) -> web.StreamResponse:
        if nonce == self._nonce:
            self._nonce = None
        return await probe.answer(self.account, request, nonce, proof)

    async def _incoming(self, call_id: str, caller: str) -> C | None:
        """None for a webhook that is replayed."""
        if call_id in self._calls.past:
            return None
        self._calls.remember(call_id)
        call = self._new_call(call_id)
        self._keep(call)
        # What we remember is lost in a restart, so the carrier is asked too. Its being slow loses no call.
        with contextlib.suppress(ApiError, TimeoutError):
            if await asyncio.wait_for(self.account.has_ended(call_id), 1.5):
                call.end(Closed(), drop=False)
        if not self._running:
            call.end(Closed())
        if not call.over.is_set():
            self._context.reports.incoming("anonymous" if numbers.is_withheld(caller) else caller, call)
        return call

    def _keep(self, call: C) -> None:
        async def until_over() -> None:
            await call.over.wait()
            await call.hang_up()
            del self._calls.live[call.reference]
            if call.id:
                self._calls.remember(call.id)

        self._calls.live[call.reference] = call
        self._context.spawn(until_over())

    async def _watch(self) -> NoReturn:
        failures = 0
        while True:
            self._context.suspect.clear()
            trouble = await self._check()
            # A network that fails once is not worth a notice.
            if trouble is None or failures or trouble.kind in ("password", "number"):
                self._context.reports.state(trouble)
            if trouble is None:
                # The public URL leads here, so no other gateway has a call on this line.
                self._context.spawn(self._end_abandoned_calls())
            failures = min(failures + 1, 10) if trouble else 0
            first, longest = RECHECK_SECONDS
            pause = min(first * 2 ** (failures - 1), longest) if trouble else CHECK_SECONDS
            await happens(self._context.suspect.wait(), pause)

    async def _check(self) -> Trouble | None:
        try:
            if trouble := await self.account.check():
                return trouble
        except ApiError as error:
            return self.account.trouble(error)
        except Exception:
            logger.exception("The number could not be checked at %s.", self.account.title)
            return self.account.trouble(ApiError(None))
        self._nonce = secrets.token_hex(16)
        trouble = await probe.check(self.account, self._nonce)
        if trouble is None and self._nonce:
            return probe.ANOTHER_GATEWAY
        self._probe_has_passed |= trouble is None
        # Some routers do not let a machine reach its own public address.
        return None if self._carrier_reaches_us and not self._probe_has_passed else trouble

    def _signed_webhook_came(self) -> None:
        self._carrier_reaches_us = True

    async def _sign_off(self) -> None:
        for call in list(self._calls.live.values()):
            if call.context is self._context:
                call.end(Closed())
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SIGN_OFF_SECONDS):
                while self._context.tasks:
                    await asyncio.wait(self._context.tasks)
        for task in self._context.tasks:
            task.cancel()
        for call in list(self._calls.live.values()):
            if call.context is self._context:
                del self._calls.live[call.reference]
