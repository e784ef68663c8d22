"""Rows out of Postgres and back in, as COPY's text, which every version of it reads."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractContextManager, asynccontextmanager
from typing import IO

from knowledge import accounts, migrate, tables
from knowledge.database import Scope, reaching_postgres
from knowledge.migrate import Migration
from knowledge.queries import query
from knowledge.tables import PATIENCE_SECONDS, Table, execute, quoted

_CHUNK_BYTES = 512 * 1024


async def dump(scope: Scope, table: Table, write: Callable[[bytes], object]) -> int:
    """Returns how many rows it has."""
    failures: list[OSError] = []

    async def take(part: bytes) -> None:
        try:
            write(part)
        except OSError as error:
            failures.append(error)
            raise

    try:
        with reaching_postgres():
            status = await scope.connection.copy_from_table(
                table.name, columns=table.columns, output=take, timeout=PATIENCE_SECONDS
            )
    finally:
        # A full disk is not Postgres being away.
        if failures:
            raise failures[0]
    return int(status.split()[-1])


async def holds_data(scope: Scope) -> bool:
    """Whether it has anything that a new home lacks."""
    for table in await tables.every(scope):
        looked_at = table.of_accounts and table.name not in ("accounts", "agents", "members")
        if looked_at and await tables.patiently(scope, f"SELECT FROM {quoted(table.name)} LIMIT 1"):
            return True
    return bool(await scope.value("snapshots.is_set_up", accounts.FIRST_AGENT))


async def lock(scope: Scope) -> None:
    """Nobody else reads, writes or migrates until the transaction ends."""
    await migrate.lock(scope)
    names = ", ".join(quoted(table.name) for table in await tables.every(scope))
    await execute(scope, f"LOCK TABLE {names}")


async def clear(scope: Scope, known: Sequence[Migration]) -> None:
    """Drop what `migrate` made, and nothing else that the schema may hold."""
    ours = await migrate.created_by(scope, known)
    drops = [record[0] for record in await scope.records("snapshots.drops", ours)]
    await execute(scope, *drops, "TRUNCATE voice_agent_migrations")


async def load(
    scope: Scope,
    columns: Mapping[str, Sequence[str]],
    rows_of: Callable[[str], AbstractContextManager[IO[bytes]]],
) -> None:
    """Fill the tables that are named. Every foreign key is checked at the end."""
    steps = await tables.patiently(scope, query("snapshots.around_loading"), list(columns))
    await execute(scope, *(step["before"] for step in steps))
    for name in columns:
        with rows_of(name) as rows, reaching_postgres():
            await scope.connection.copy_to_table(
                name, columns=columns[name], source=_chunks(rows), timeout=PATIENCE_SECONDS
            )
    # An index of vectors is built far more slowly once it outgrows this.
    await execute(scope, "SET LOCAL maintenance_work_mem = '256MB'")
    await execute(scope, *(step["after"] for step in reversed(steps)))


@asynccontextmanager
async def keys_checked_last(scope: Scope) -> AsyncIterator[None]:
    """For deleting rows that this transaction loaded.

    Postgres checks all foreign keys of such a row when one is set to null, which may be halfway through a cascade.
    """
    steps = await scope.records("snapshots.around_deferring")
    await execute(scope, *(step["before"] for step in steps))
    yield
    await execute(scope, "SET CONSTRAINTS ALL IMMEDIATE", *(step["after"] for step in steps))


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    while chunk := file.read(_CHUNK_BYTES):
        yield chunk
