"""Erasing beside sessions that are writing, without a deadlock."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import asyncpg

from knowledge.database import Scope
from policy.errors import RefusedError

Erased = TypeVar("Erased")

_TRIES = 100


async def giving_way(scope: Scope, erase: Callable[[], Awaitable[Erased]]) -> Erased:
    """A journal holds its session and then locks the runs, the other way round. So a wait lets go, and starts anew."""
    await scope.run("conversations.begin")
    for _ in range(_TRIES):
        usual = await scope.value("conversations.be_impatient")
        try:
            await scope.run("runs.lock")
            erased = await erase()
        except asyncpg.LockNotAvailableError:
            await scope.run("conversations.let_go")
            continue
        await scope.run("conversations.be_patient", usual)
        return erased
    raise RefusedError("It is in use, and nothing was erased.", "Try again.")
