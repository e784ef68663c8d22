"""Brings a database up to the numbered migrations and the functions of this release."""

import re
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import asyncpg

from knowledge import functions, jobs, prerequisites, privileges
from knowledge.database import Database, Scope, reaching_postgres
from knowledge.tables import execute, lift_limits
from policy.errors import RefusedError, UnavailableError

_CREATED = re.compile(
    r"\bCREATE (?:OR REPLACE |UNLOGGED )?(?:TABLE|VIEW|SEQUENCE|FUNCTION|PROCEDURE|TYPE|DOMAIN) (\w+)"
)


class Migration(NamedTuple):
    version: int
    name: str
    sql: str


def migrations() -> list[Migration]:
    scripts = [path for path in (files("knowledge") / "migrations").iterdir() if path.name.endswith(".sql")]
    return sorted(Migration(int(path.name[:4]), path.name, path.read_text("utf-8")) for path in scripts)


async def created_by(scope: Scope, known: Sequence[Migration]) -> list[str]:
    """The names of our objects, in a schema that may hold others."""
    migrated = [name for migration in known for name in _CREATED.findall(migration.sql)]
    return [*migrated, *await _installed_functions(scope)]


async def migrate(database: Database, known: Sequence[Migration] | None = None) -> list[str]:
    """Apply what is missing, all or nothing. Returns the names of the migrations that were applied."""
    known = known or migrations()
    async with database.operator() as scope:
        try:
            behind = await _missing(scope, known) or await _missing_functions(scope)
            if not (behind or await _privileges_changed(scope, known)):
                return []
            with reaching_postgres():
                return await _catch_up(scope, known)
        except asyncpg.PostgresError as error:
            raise UnavailableError(
                f"The database cannot be set up, and is unchanged: {error.args[0]}.",
                "Point DATABASE_URL at a database that its user owns and that no other program uses.",
            ) from error


async def is_of_earlier_release(database: Database) -> bool:
    """Whether it has been set up, and `migrate` would change its schema."""
    async with database.operator() as scope:
        return bool(await scope.value("schema.exists") and await _missing(scope, migrations()))


async def lock(scope: Scope) -> None:
    """Nobody else migrates until the transaction ends."""
    await execute(scope, "SELECT pg_advisory_xact_lock(hashtext('voice-agent migrations'))")


async def apply(scope: Scope, wanted: Sequence[Migration], known: Sequence[Migration]) -> None:
    """Under the lock. What they create is closed to others before the transaction shows it."""
    await prerequisites.provide(scope)
    await scope.run("schema.create")
    for migration in wanted:
        await execute(scope, migration.sql)
        await scope.run("schema.record", migration.version, migration.name)
    # A restore stops at the backup's schema first, and the functions are written for the last.
    if not await _missing(scope, known):
        for function in await _missing_functions(scope):
            await execute(scope, functions.with_installed_names(function.sql))
    await jobs.install(scope)
    await privileges.restrict(scope, await _ours(scope, known))


async def _catch_up(scope: Scope, known: Sequence[Migration]) -> list[str]:
    await lift_limits(scope)
    await lock(scope)
    # Whoever held the lock may have done the work.
    missing = await _missing(scope, known)
    await apply(scope, missing, known)
    return [migration.name for migration in missing]


async def _privileges_changed(scope: Scope, known: Sequence[Migration]) -> bool:
    """Turning on a host's API grants it every table, and following its advice moves pgvector to another schema."""
    return bool(
        await privileges.corrections(scope, await _ours(scope, known))
        or await scope.records("prerequisites.closed_schemas")
    )


async def _ours(scope: Scope, known: Sequence[Migration]) -> list[str]:
    return ["voice_agent_migrations", *await created_by(scope, known)]


async def _installed_functions(scope: Scope) -> list[str]:
    return [name for (name,) in await scope.records("schema.functions", functions.INSTALLED_NAME)]


async def _missing_functions(scope: Scope) -> list[functions.Function]:
    installed = await _installed_functions(scope)
    return [function for function in functions.every() if function.installed_name not in installed]


async def _missing(scope: Scope, known: Sequence[Migration]) -> list[Migration]:
    version = await scope.value("schema.version") if await scope.value("schema.exists") else 0
    if version > known[-1].version:
        raise RefusedError(
            f"The database is at schema {version}, and this release knows only {known[-1].version}.",
            "Upgrade voice-agent: a newer release has used this database.",
        )
    return [migration for migration in known if migration.version > version]
