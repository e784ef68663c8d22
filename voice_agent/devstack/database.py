"""A database that is ready for use: running and migrated."""

import asyncio
import os
import zoneinfo
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import tzlocal

from knowledge.database import Database, DatabaseAwayError
from knowledge.erasures import log
from knowledge.journal import set_aside
from knowledge.migrate import is_of_earlier_release, migrate
from policy.errors import InvalidInputError
from voice_agent.devstack import postgres
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings

# A command that ends because Postgres has stalled must not wait for it once more.
_SECONDS_AFTER_FAILURE = 2
_LOCALTIME = "/etc/localtime"


@asynccontextmanager
async def opened(settings: Settings, connections: int = 2) -> AsyncIterator[Database]:
    async with Database(await postgres.database_url(settings), connections) as database:
        await migrate(database)
        try:
            yield database
        except BaseException:
            await _copy_erasures(database, settings, _SECONDS_AFTER_FAILURE)
            raise
        await _copy_erasures(database, settings, None)
        # No runner may be there to do it after a command that erased something.
        with suppress(DatabaseAwayError):
            await set_aside.discard_erased(database, settings.home.spool)


@asynccontextmanager
async def left_by_earlier_release(settings: Settings) -> AsyncIterator[Database | None]:
    """The database without its migrations, or None if it lacks none."""
    async with Database(await postgres.database_url(settings), 2) as database:
        yield database if await is_of_earlier_release(database) else None


async def _copy_erasures(database: Database, settings: Settings, seconds: float | None) -> None:
    """The table keeps what is not copied now, for the next process."""
    try:
        await asyncio.wait_for(log.copy(database, settings.home.erasures), seconds)
    except (DatabaseAwayError, TimeoutError):
        return
    except (OSError, InvalidInputError) as error:
        say(f"Warning: the erasure log was not written, and a restore may miss what was just erased: {error}")


def local_time_zone() -> str:
    """That of TZ, else of the system's settings, else UTC."""
    sources: tuple[Callable[[], str | None], ...] = (
        lambda: os.environ.get("TZ", "").removeprefix(":"),
        tzlocal.get_localzone_name,
        # tzlocal gives up where the settings disagree, as with an old /etc/timezone. The clock follows this.
        lambda: os.path.realpath(_LOCALTIME).rpartition("/zoneinfo/")[2],
    )
    for source in sources:
        with suppress(LookupError, ValueError, OSError):
            zone = zoneinfo.ZoneInfo(source() or "").key
            return "UTC" if zone == "Etc/UTC" else zone
    return "UTC"
