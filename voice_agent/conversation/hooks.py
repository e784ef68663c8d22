"""An App's hooks on one call. They follow the recorder, so they get no word that it would not store."""

import asyncio
import logging
from collections.abc import Coroutine, Sequence
from typing import Any

from knowledge.journal import entries
from knowledge.journal.recorder import Recorder
from policy.errors import InvalidInputError
from voice_agent.conversation.variables import Variables
from voice_agent.runtime import app_calls
from voice_agent.runtime.app_types import CallEnd, Context, Turn
from voice_agent.tools.app_registry import Hook, Registry

logger = logging.getLogger(__name__)

HOOK_SECONDS = 10.0
# Less than the time that a job is given to end.
_DRAIN_SECONDS = 25.0

_running: set[asyncio.Task[None]] = set()


class CallHooks:
    def __init__(self, registry: Registry, recorder: Recorder, context: Context) -> None:
        self.context = context
        self._registry = registry
        self._recorder = recorder
        self._turns: list[Turn] = []
        self._latest = _start(self._tell(registry.on_call_start, None))

    def __call__(self, entry: entries.Entry) -> None:
        if isinstance(entry, entries.Turn) and self._registry.on_turn:
            self._turns.append(Turn(role=entry.role, text=entry.text, interrupted=entry.interrupted))
            self._latest = _start(self._tell_turn(self._latest))
        elif isinstance(entry, entries.End):
            end = CallEnd(reason=entry.reason.value, consent=self._recorder.has_consent)
            self._latest = _start(self._tell_end(self._latest, end))

    async def _tell(self, hooks: Sequence[Hook], event: CallEnd | None) -> None:
        for hook in hooks:
            await _attempt(hook, self.context, *([event] if event else []))

    async def _tell_turn(self, before: asyncio.Task[None]) -> None:
        await before
        if self._turns:
            turn = self._turns.pop(0)
            for hook in self._registry.on_turn:
                # It may have been withdrawn while the turn waited for a slow hook.
                if self._recorder.has_consent:
                    await _attempt(hook, self.context, turn)

    async def _tell_end(self, before: asyncio.Task[None], end: CallEnd) -> None:
        """Turns that still wait must not use up the time that the process has left."""
        await asyncio.wait([before], timeout=HOOK_SECONDS)
        if self._turns:
            logger.warning("%d turns were not given to the App's slow hooks", len(self._turns))
            self._turns.clear()
        await self._tell(self._registry.on_call_end, end)


def attach(registry: Registry, recorder: Recorder, context: Context) -> None:
    """After a PIN the call goes on with a new context."""
    if isinstance(recorder.observer, CallHooks):
        recorder.observer.context = context
    elif registry.on_call_start or registry.on_turn or registry.on_call_end:
        recorder.observer = CallHooks(registry, recorder, context)


async def ask_for_variables(
    registry: Registry,
    context: Context,
    variables: Variables,
    of_line: Coroutine[Any, Any, None] | None = None,
    seconds: float = 0,
) -> None:
    """The App's hooks and the line's, side by side. It waits at most `seconds` for them."""
    asking = [_start(of_line)] if of_line else []
    if registry.variables:
        asking.append(_start(_supply(registry.variables, context, variables)))
    if asking and seconds:
        await asyncio.wait(asking, timeout=seconds)


async def drain() -> None:
    """Waits for the hooks that are under way."""
    loop = asyncio.get_running_loop()
    if tasks := [task for task in tuple(_running) if task.get_loop() is loop]:
        await asyncio.wait(tasks, timeout=_DRAIN_SECONDS)


async def _supply(hooks: Sequence[Hook], context: Context, variables: Variables) -> None:
    for hook in hooks:
        if given := await _attempt(hook, context):
            try:
                variables.supply(given)
            except InvalidInputError as error:
                logger.error("The hook %s is left out. %s", _name(hook), error.cause)


async def _attempt(hook: Hook, *arguments: object) -> object:
    try:
        async with asyncio.timeout(HOOK_SECONDS):
            return await app_calls.call(hook, *arguments)
    except Exception:
        logger.exception("The hook %s failed or took too long", _name(hook))
        return None


def _name(hook: Hook) -> str:
    return getattr(hook, "__name__", type(hook).__name__)


def _start(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_running.discard)
    return task
