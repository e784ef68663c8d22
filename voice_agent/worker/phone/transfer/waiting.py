"""Doing several things at once, until one of them is done."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine
from typing import TypeVar

from livekit.agents import utils

T = TypeVar("T")


async def first_of(*work: Coroutine[None, None, T]) -> T:
    """The others are cancelled. Of two that are done together, the one that is given first counts."""
    tasks = [asyncio.create_task(one) for one in work]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task.done()).result()
    finally:
        await utils.aio.cancel_and_wait(*tasks)


@contextlib.asynccontextmanager
async def meanwhile(work: Coroutine[None, None, object]) -> AsyncIterator[None]:
    """If the work has failed, that is raised at the end."""
    task = asyncio.create_task(work)
    try:
        yield
        if task.done():
            task.result()
    finally:
        await utils.aio.cancel_and_wait(task)
