"""A database as the first release (commit 0d00f64) left it."""

from pathlib import Path

from knowledge import jobs
from knowledge.migrate import migrations
from knowledge.snapshots import table_dump
from voice_agent.services.backups import archive

FIRST_RELEASE = 14
# The first release made it, of a populated `Household` with one schedule.
FIRST_BACKUP = Path(__file__).parents[1] / "services" / "migration_14.zip"


async def as_the_first_release_left_it(database):
    async with database.operator() as scope:
        await scope.run("schema.create")
        for migration in migrations()[:FIRST_RELEASE]:
            await scope.connection.execute(migration.sql)
            await scope.run("schema.record", migration.version, migration.name)
        await jobs.install(scope)
        await scope.connection.execute("DROP POLICY enqueue ON pgqueuer; DROP POLICY enqueue ON pgqueuer_log")
        with archive.reading(FIRST_BACKUP) as backup:
            columns = {name: table.columns for name, table in backup.manifest.tables.items()}
            await table_dump.load(scope, columns, backup.rows_of)
    return columns
