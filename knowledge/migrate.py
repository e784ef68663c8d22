"""Brings a database up to the numbered migrations of this release."""

from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import asyncpg

from knowledge import jobs
from knowledge.database import Database, Scope, reaching_postgres
from policy.errors import RefusedError, UnavailableError

_MIGRATION_SECONDS = 3600


class Migration(NamedTuple):
    version: int
    name: str
    sql: str


def migrations() -> list[Migration]:
    scripts = [path for path in (files("knowledge") / "migrations").iterdir() if path.name.endswith(".sql")]
    return sorted(Migration(int(path.name[:4]), path.name, path.read_text("utf-8")) for path in scripts)


async def migrate(database: Database, known: Sequence[Migration] | None = None) -> list[str]:
    """Apply what is missing, all or nothing, and return the names of what was applied."""
    known = known or migrations()
    async with database.operator() as scope:
        if not await _missing(scope, known):
            return []
        try:
            with reaching_postgres():
                return await _apply(scope, known)
        except asyncpg.PostgresError as error:
            raise _explained(error) from error


async def _apply(scope: Scope, known: Sequence[Migration]) -> list[str]:
    await scope.connection.execute(
        "SELECT pg_advisory_xact_lock(hashtext('voice-agent migrations'))", timeout=_MIGRATION_SECONDS
    )
    await scope.run("schema.create")
    # Whoever held the lock may have done the work.
    missing = await _missing(scope, known)
    for migration in missing:
        await scope.connection.execute(migration.sql, timeout=_MIGRATION_SECONDS)
        await scope.run("schema.record", migration.version, migration.name)
    await jobs.install(scope)
    return [migration.name for migration in missing]


async def _missing(scope: Scope, known: Sequence[Migration]) -> list[Migration]:
    version = await scope.value("schema.version") if await scope.value("schema.exists") else 0
    if version > known[-1].version:
        raise RefusedError(
            f"The database is at schema {version}, and this release knows only {known[-1].version}.",
            "Upgrade voice-agent: a newer release has used this database.",
        )
    return [migration for migration in known if migration.version > version]


def _explained(error: asyncpg.PostgresError) -> UnavailableError:
    if "extension" in str(error):
        remedy = "Install pgvector on the server, and run `CREATE EXTENSION vector` there as a superuser."
    elif "role" in str(error):
        remedy = "As a superuser, run `CREATE ROLE voice_agent_app; GRANT voice_agent_app TO <your user>`."
    else:
        remedy = "Point DATABASE_URL at a database that its user owns and that no other program uses."
    return UnavailableError(f"The database cannot be set up, and is unchanged: {error.args[0]}.", remedy)
