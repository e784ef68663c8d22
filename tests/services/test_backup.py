import json
import os
import uuid
import zipfile
from urllib.parse import urlsplit

import pytest

from knowledge import contacts, secrets, tables
from knowledge.database import Database
from knowledge.migrate import Migration, migrate, migrations
from knowledge.snapshots import table_dump
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from tests.rig.fixtures import new_agent
from tests.rig.home import UsedHome
from tests.services.household import KEY, rows_of, value
from voice_agent.runtime import addresses, env_files, processes
from voice_agent.services.backups import archive, backup, restore

ENV = 'VOICE_AGENT_QUIET_HOURS=off\nOPENAI_API_KEY="sk-it\'s\\\\in-env"\nOTHER_TOKEN=tok\nDATABASE_URL=postgresql://old\n'
SHAPE = """
    SELECT array_agg(part ORDER BY part) FROM (
        SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
        UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint
        UNION ALL SELECT pg_get_triggerdef(oid) || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal
        UNION ALL SELECT relname || relforcerowsecurity FROM pg_class WHERE relrowsecurity
    ) AS parts (part)
"""


def contents(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def rewritten(path, members=None, **manifest):
    parts = contents(path) | (members or {})
    parts[archive.MANIFEST] = json.dumps(json.loads(parts[archive.MANIFEST]) | manifest)
    with zipfile.ZipFile(copy := path.with_name(f"{uuid.uuid4().hex}.zip"), "w") as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return copy


async def test_no_table_is_missed_by_a_backup(database):
    async with database.operator() as scope:
        taken = {table.name for table in await tables.every(scope)}
    every = await value(database, "SELECT array_agg(tablename) FROM pg_tables WHERE schemaname = 'public'")

    assert {name for name in set(every) - taken if not name.startswith("pgqueuer")} == {
        "voice_agent_migrations"
    }


async def test_a_home_comes_back_whole_in_another_with_its_keys(household, elsewhere):
    root, odd = household.home.root, os.fsdecode(b"caf\xe9 ..\\*.sh")
    (root / ".env").write_text(ENV)
    (root / "skills" / "own").mkdir(parents=True)
    (root / "skills" / "own" / odd).write_text("#!/bin/sh")
    (root / "skills" / "own" / odd).chmod(0o700)
    await household.sql("UPDATE passages SET embedding = '[0.1,-3]', sketch = 5::bit(512)")
    await value(elsewhere.database, "CREATE TABLE someone_elses AS SELECT 7 AS kept")
    shape, path = await value(elsewhere.database, SHAPE), await household.backup(with_keys=True)

    done = await restore.restore(elsewhere.settings, path)

    assert path.stat().st_mode & 0o777 == 0o600
    before, after = await rows_of(household.database), await rows_of(elsewhere.database)
    assert after | {"erasures": []} == before
    assert (done.key, await value(elsewhere.database, SHAPE)) == ("restored", shape)
    assert await value(elsewhere.database, "SELECT kept FROM someone_elses") == 7
    async with elsewhere.database.account(household.agent.account_id) as scope:
        sealed = (await secrets.sealed(scope))["openai"]
        await contacts.add_numbers(scope, household.contact.id, ["+12025550144"])
        assert await scope.connection.fetchval("SELECT max(position) FROM contact_numbers") == 2
    assert addresses.vault(elsewhere.settings).try_open(sealed) == KEY
    assert env_files.read(elsewhere.root / ".env") | {"DATABASE_URL": "postgresql://old"} == env_files.read(
        root / ".env"
    )
    assert "DATABASE_URL" not in (elsewhere.root / ".env").read_text()
    assert (elsewhere.root / "skills" / "own" / odd).stat().st_mode & 0o777 == 0o700


async def test_keys_stay_out_unless_asked_for_and_the_restore_says_what_that_means(household, elsewhere):
    root = household.home.root
    (root / ".env").write_text(ENV)
    (root / "skills").mkdir()
    (root / "skills" / "link").symlink_to(key_file := root / "secrets" / "secret-key")
    path = await household.backup()
    stored = b"".join(contents(path).values()).decode()

    without = await restore.restore(elsewhere.settings, path)
    with pytest.raises(InvalidInputError, match="does not hold this backup's key"):
        await restore.restore(elsewhere.settings, path, replace=True, key_file=root / ".env")
    given = await restore.restore(elsewhere.settings, path, replace=True, key_file=key_file)

    assert [
        secret for secret in (key_file.read_text(), KEY, "in-env", "postgresql://") if secret in stored
    ] == []
    assert env_files.read(elsewhere.root / ".env") == {"VOICE_AGENT_QUIET_HOURS": "off"}
    assert (without.key, given.key) == ("missing", "restored")
    assert "no encryption key" in without.warnings[1]
    assert "OPENAI_API_KEY, OTHER_TOKEN" in without.warnings[2]
    assert (elsewhere.root / "secrets" / "secret-key").read_text() == key_file.read_text()
    assert [one.name.partition(".")[0] for one in given.set_aside] == ["secret-key"]


async def test_a_backup_is_of_one_moment_while_others_write(household, monkeypatch):
    dump, before = table_dump.dump, await rows_of(household.database)

    async def with_a_write_between(*arguments):
        await household.remember(f"Written before {arguments[1].name}.")
        return await dump(*arguments)

    monkeypatch.setattr(table_dump, "dump", with_a_write_between)
    with archive.reading(await household.backup()) as made:
        assert made.manifest.tables["memories"].rows == len(before["memories"])
    assert await household.sql("SELECT count(*) FROM memories") > 20


async def test_a_damaged_or_newer_file_is_refused_before_the_home_is_touched(household, tmp_path):
    path, target = (
        await household.backup(),
        UsedHome(tmp_path / "untouched", DATABASE_URL=household.database.url),
    )
    (cut := tmp_path / "cut.zip").write_bytes(path.read_bytes()[:-40])
    (empty := tmp_path / "empty.zip").touch()
    escaping = [{"path": "%2E%2E/.env", "member": archive.JOBS, "executable": False}]
    damaged = [cut, empty, rewritten(path, {"tables/turns.tsv": b""}), rewritten(path, skill_files=escaping)]

    for file in damaged:
        with pytest.raises(InvalidInputError, match="damaged or is not a backup"):
            await restore.restore(target.settings, file, replace=True)
    for file in (rewritten(path, format=2, tables="new"), rewritten(path, schema_version=9000)):
        with pytest.raises(RefusedError, match=r"newer release.*Upgrade"):
            await restore.restore(target.settings, file, replace=True)
    with pytest.raises(InvalidInputError, match="exists already"):
        backup.destination(path)

    assert not target.root.exists()


async def test_a_home_with_data_or_one_that_runs_is_not_overwritten(household):
    path = await household.backup()
    await household.called(ended=False)
    before = await rows_of(household.database)

    with pytest.raises(RefusedError, match="conversation is live"):
        await restore.restore(household.settings, path, replace=True)
    with pytest.raises(RefusedError, match="--replace"):
        await restore.restore(household.settings.model_copy(update={"lost_seconds": 0}), path)
    processes.announce(household.settings.home, "runner")
    try:
        with pytest.raises(RefusedError, match="voice-agent stop"):
            await restore.restore(household.settings, path, replace=True)
    finally:
        # The record names this very process, which the fixture would otherwise stop.
        (household.settings.home.run / f"runner-{os.getpid()}.json").unlink()

    assert await rows_of(household.database) == before


async def test_a_restore_that_fails_at_its_very_end_changes_nothing(household, elsewhere, monkeypatch):
    (household.home.root / ".env").write_text(ENV)
    path = await household.backup(with_keys=True)
    await new_agent(elsewhere.database)
    addresses.vault(elsewhere.settings)
    before, key = await rows_of(elsewhere.database), (elsewhere.root / "secrets" / "secret-key").read_text()
    at_commit = (
        "CREATE TABLE late (n integer UNIQUE DEFERRABLE INITIALLY DEFERRED);"
        " ALTER TABLE late ENABLE ROW LEVEL SECURITY; INSERT INTO late VALUES (1), (1)"
    )
    monkeypatch.setattr(
        restore, "migrations", lambda: [*migrations(), Migration(9000, "9000.sql", at_commit)]
    )

    with pytest.raises(UnavailableError, match="nothing was changed"):
        await restore.restore(elsewhere.settings, path, replace=True)

    assert await rows_of(elsewhere.database) == before
    assert [file.read_text() for file in (elsewhere.root / "secrets").iterdir()] == [key]
    assert list(elsewhere.root.glob(".*")) == []


async def test_an_older_schema_is_migrated_also_for_a_user_who_is_no_superuser(cluster, tmp_path):
    name = f"plain_{uuid.uuid4().hex}"
    url = await cluster.create("template0", name)
    await cluster.execute(
        f"CREATE ROLE {name} LOGIN PASSWORD 'pw' IN ROLE voice_agent_app, voice_agent_staff;"
        f"ALTER DATABASE {name} OWNER TO {name}"
    )
    await cluster.execute("CREATE EXTENSION vector", url)
    url = url.replace(urlsplit(url).netloc.partition("@")[0], f"{name}:pw")
    settings = UsedHome(tmp_path, DATABASE_URL=url).settings
    async with Database(url) as database:
        await migrate(database, migrations()[:3])
        agent = await value(
            database,
            "WITH account AS (INSERT INTO accounts (name, time_zone) VALUES ('old', 'UTC') RETURNING id)"
            " INSERT INTO agents (account_id, name) SELECT id, 'Old' FROM account RETURNING id",
        )
        await backup.back_up(database, settings, tmp_path / "old.zip")

        done = await restore.restore(settings, tmp_path / "old.zip", replace=True)

        assert done.migrated == [migration.name for migration in migrations()[3:]]
        assert await value(database, "SELECT id FROM agents WHERE 'self' = ANY(maxim_categories)") == agent


async def test_the_backup_before_an_upgrade_leaves_the_database_as_the_earlier_release_needs_it(
    cluster, tmp_path
):
    url, earlier = await cluster.create("template0"), migrations()[:-5]
    async with Database(url) as database:
        await migrate(database, earlier)
        await value(database, "INSERT INTO accounts (name, time_zone) VALUES ('old', 'UTC') RETURNING id")

        made = await UsedHome(tmp_path, DATABASE_URL=url).json("backup", str(tmp_path / "before.zip"))

        assert await value(database, "SELECT max(version) FROM voice_agent_migrations") == earlier[-1].version
    assert archive.manifest_of(tmp_path / "before.zip").schema_version == earlier[-1].version
    assert made["accounts"] == ["old"]
