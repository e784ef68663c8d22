"""A database that is ready for use: running and migrated."""

import zoneinfo
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import tzlocal

from knowledge.database import Database
from knowledge.migrate import migrate
from voice_agent.devstack import postgres
from voice_agent.runtime.settings import Settings


@asynccontextmanager
async def opened(settings: Settings, connections: int = 2) -> AsyncIterator[Database]:
    async with Database(await postgres.database_url(settings), connections) as database:
        await migrate(database)
        yield database


def local_time_zone() -> str:
    try:
        return zoneinfo.ZoneInfo(tzlocal.get_localzone_name() or "UTC").key
    except (LookupError, ValueError, OSError):
        return "UTC"
