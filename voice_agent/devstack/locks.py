"""Locks between processes. The system drops one when its holder dies, so none is ever stale."""

import asyncio
import fcntl
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from policy.errors import InvalidInputError
from voice_agent.runtime.home import make_readable_folder
from voice_agent.runtime.progress import say

_QUIET_TRIES = 40


@asynccontextmanager
async def held(path: Path, waiting_for: str, *, shared: bool = False) -> AsyncIterator[None]:
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o644)
    try:
        tries = 0
        while not _taken(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX):
            if (tries := tries + 1) == _QUIET_TRIES:
                say(f"Waiting for {waiting_for}.")
            await asyncio.sleep(0.05)
        yield
    finally:
        os.close(descriptor)


@asynccontextmanager
async def installing(cache: Path, name: str) -> AsyncIterator[None]:
    """The right to install this program, in a folder that Postgres's own user can read."""
    try:
        make_readable_folder(cache / "programs")
        (lock := cache / "programs" / f"{name}.lock").touch()
    except OSError as error:
        raise InvalidInputError(
            f"The cache {cache} cannot be written: {error.strerror}.",
            "Set VOICE_AGENT_CACHE to a folder that you may write to.",
        ) from error
    async with held(lock, f"{name} to be installed"):
        yield


def _taken(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
