"""A runner's share of the agents that have roles. Each has one host at a time, under a claim that has to be renewed."""

import asyncio
import contextlib
import logging
import time
from typing import NoReturn
from uuid import UUID

from knowledge.database import Database, DatabaseAwayError
from knowledge.fleet import hosts
from knowledge.fleet.requests import KeyPair
from voice_agent.fleet import local_files
from voice_agent.fleet.host import Host
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

_CLAIM_SECONDS = 1
_LOOK_SECONDS = 0.1
_TIDY_SECONDS = 60
# Within the ten seconds that a runner gives its tasks to end.
_LEAVING_SECONDS = 5


async def keep_hosting(database: Database, settings: Settings) -> NoReturn:
    share = _Share(database, settings)
    try:
        while True:
            try:
                # Once a claim has run out another runner takes over, and the roles must be gone from here by then.
                async with asyncio.timeout(settings.lost_seconds / 4):
                    await share.look()
            except (DatabaseAwayError, TimeoutError):
                logger.debug("Roles wait for Postgres")
            except Exception:
                logger.exception("Roles could not be hosted")
            if time.monotonic() - share.claimed_at > settings.lost_seconds / 2:
                await share.close(0)
            await asyncio.sleep(_LOOK_SECONDS if share.hosts else _CLAIM_SECONDS)
    finally:
        await share.leave()


class _Share:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._keys = KeyPair()
        self.hosts: dict[UUID, Host] = {}
        self._closing: dict[UUID, asyncio.Task[None]] = {}
        self.claimed_at = 0.0
        self._tidied_at = 0.0

    async def look(self) -> None:
        now = time.monotonic()
        claiming = now - self.claimed_at >= _CLAIM_SECONDS
        async with self._database.operator() as scope:
            if not self.claimed_at:
                await hosts.autostart(scope)
            if claiming:
                await hosts.claim(scope, self._keys.public, self._settings.lost_seconds)
            own = {row.agent_id: row for row in await hosts.hosted(scope, self._keys.public)}
        if claiming:
            self.claimed_at = now
        self._closing = {agent_id: task for agent_id, task in self._closing.items() if not task.done()}
        for agent_id, host in list(self.hosts.items()):
            row = own.get(agent_id)
            if row is None or row.over or row.revision != host.revision:
                seconds = self._settings.role_seconds if row and not row.over else 0
                self._closing[agent_id] = asyncio.create_task(self.hosts.pop(agent_id).close(seconds))
        for agent_id, row in own.items():
            if agent_id in self._closing or row.waits:
                continue
            if row.over:
                await self._release(agent_id)
                continue
            if agent_id not in self.hosts:
                self.hosts[agent_id] = Host(
                    self._database, self._settings, self._keys, row.account_id, agent_id, row.revision
                )
            self.hosts[agent_id].handle_pending(has_requests=row.has_requests, has_events=row.has_events)
        if now - self._tidied_at > _TIDY_SECONDS:
            self._tidied_at = now
            await local_files.remove_those_of_deleted_accounts(self._database, self._settings.home)

    async def close(self, seconds: float) -> None:
        running, self.hosts = self.hosts, {}
        for task in self._closing.values():
            task.cancel()
        await asyncio.gather(
            *(host.close(seconds) for host in running.values()),
            *self._closing.values(),
            return_exceptions=True,
        )

    async def leave(self) -> None:
        await self.close(_LEAVING_SECONDS)
        with contextlib.suppress(DatabaseAwayError, TimeoutError):
            async with asyncio.timeout(2):
                await self._release(None)

    async def _release(self, agent_id: UUID | None) -> None:
        async with self._database.operator() as scope:
            await hosts.release(scope, self._keys.public, agent_id)
