"""Keeps one account from holding all of a pool's connections."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from uuid import UUID
from weakref import WeakValueDictionary

from policy.errors import UnavailableError


@dataclass
class _Use:
    account_id: UUID | None
    # A task that was started meanwhile keeps this in its context, and may outlive it.
    over: bool = False


_current: ContextVar[_Use | None] = ContextVar("connection_use", default=None)


class ConnectionShares:
    def __init__(self, each: int, wait_seconds: float) -> None:
        self._each = each
        self._wait_seconds = wait_seconds
        self._shares: WeakValueDictionary[UUID | None, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def one_of(self, account_id: UUID | None) -> AsyncIterator[None]:
        """Waits behind the account's own work. What is done for no account has a share too."""
        if (outer := _current.get()) and not outer.over and outer.account_id == account_id:
            # It needs a second connection to finish with its first, and may hold a lock that the others wait for.
            yield
            return
        share = self._shares.setdefault(account_id, asyncio.Semaphore(self._each))
        try:
            async with asyncio.timeout(self._wait_seconds):
                await share.acquire()
        except TimeoutError:
            raise UnavailableError(
                f"Earlier requests have kept this account's {self._each} connections to Postgres busy for "
                f"{self._wait_seconds:.0f} s.",
                "Try again when they are done, and send fewer at once.",
            ) from None
        _current.set(use := _Use(account_id))
        try:
            yield
        finally:
            use.over = True
            share.release()
