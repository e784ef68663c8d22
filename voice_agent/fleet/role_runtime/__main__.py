"""Carries out the host's orders: to load a role, run one of its methods, or cancel one."""

import asyncio
import importlib
import inspect
import json
import os
import sys
import traceback
from datetime import datetime
from functools import partial
from typing import Any

from voice_agent.fleet.role_runtime.agent import OwnAgent
from voice_agent.fleet.role_runtime.base import Event, Role
from voice_agent.fleet.role_runtime.errors import RoleError
from voice_agent.fleet.role_runtime.ipc import ORIGIN, HostConnection
from voice_agent.fleet.role_runtime.sources import PACKAGE, StoredSources


class _Roles:
    def __init__(self, descriptor: int) -> None:
        self._roles: dict[str, Role] = {}
        self._about: dict[str, Any] = {}
        self._running: dict[int, asyncio.Task[None]] = {}
        self._in_threads: set[asyncio.Task[Any] | None] = set()
        self._host = HostConnection(descriptor, self._on_order)

    def _on_order(self, order: dict[str, Any]) -> None:
        if "cancel" not in order:
            self._running[order["order"]] = asyncio.create_task(self._carry_out(order))
        # A thread cannot be cancelled. Its silence makes the host end the process.
        elif (task := self._running.get(order["cancel"])) and task not in self._in_threads:
            task.cancel()

    async def _carry_out(self, order: dict[str, Any]) -> None:
        ORIGIN.set(tuple(order["origin"]))
        try:
            value = await getattr(self, f"_{order['do']}")(**order["arguments"])
            self._host.send(done=order["order"], value=value)
        except BaseException as error:  # sys.exit() is one more way for a role to fail
            self._host.send(
                done=order["order"],
                error=_place(error),
                text=str(error)[:2000],
                meant=isinstance(error, RoleError),
            )
        finally:
            del self._running[order["order"]]

    async def _set_up(
        self, about: dict[str, Any], sources: dict[str, str], variables: dict[str, str]
    ) -> None:
        self._about = about
        os.environ.update(variables)
        sys.meta_path.insert(0, StoredSources(sources))

    async def _load(self, role: str, class_name: str) -> None:
        agent = OwnAgent(partial(self._host.ask, role), self._about)
        loaded = getattr(importlib.import_module(f"{PACKAGE}.{role}"), class_name)(agent)
        loaded.agent = agent
        self._roles[role] = loaded

    async def _handle(self, role: str, event: dict[str, Any]) -> None:
        method = getattr(self._roles[role], f"on_{event['name']}")
        given = Event(at=datetime.fromisoformat(event.pop("at")), **event)
        await self._call(partial(method, given) if inspect.signature(method).parameters else method)

    async def _command(self, role: str, name: str, given: dict[str, Any]) -> str:
        result = await self._call(partial(getattr(self._roles[role], name), **given))
        if result is None or isinstance(result, str):
            return result or "Done."
        return json.dumps(result, ensure_ascii=False, default=str)

    async def _call(self, method: Any) -> Any:
        if inspect.iscoroutinefunction(method):
            return await method()
        self._in_threads.add(task := asyncio.current_task())
        try:
            result = await asyncio.to_thread(method)
        finally:
            self._in_threads.discard(task)
        # An async method behind a plain decorator.
        return await result if inspect.isawaitable(result) else result


def _place(error: BaseException) -> str:
    """Its type and line, without its text, which may quote what was said."""
    own = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename.startswith(f"{PACKAGE}/")
    ]
    return type(error).__name__ + (f" at {own[-1].filename}:{own[-1].lineno}" if own else "")


async def _main() -> None:
    _Roles(int(sys.argv[1]))
    await asyncio.Event().wait()


asyncio.run(_main())
