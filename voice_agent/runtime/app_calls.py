"""Runs a developer's functions off the conversation's event loop, so that one that blocks stops no audio."""

import asyncio
import inspect
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any


async def call(function: Callable[..., Any], /, *arguments: object, **named: object) -> Any:
    """Cancelling this cancels a coroutine. A plain function cannot be stopped, and runs on."""

    async def run() -> Any:
        try:
            if inspect.iscoroutinefunction(function):
                return await function(*arguments, **named)
            result = await _in_thread(lambda: function(*arguments, **named))
            return await result if inspect.isawaitable(result) else result
        except (SystemExit, KeyboardInterrupt) as error:
            # Either would stop the loop.
            raise RuntimeError("The function tried to end the process.") from error

    try:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(run(), _loop(os.getpid())))
    except asyncio.CancelledError as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise RuntimeError("The function cancelled itself.") from error


@cache
def _loop(process_id: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="app", daemon=True).start()
    return loop


async def _in_thread(function: Callable[[], Any]) -> Any:
    """Not in a pool: functions that hang would use it up, and keep the process from ending."""
    future: Future[Any] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error if isinstance(error, Exception) else RuntimeError(type(error)))

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
