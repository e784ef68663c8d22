import asyncio
import contextlib
import hashlib
import uuid
from importlib.resources import files
from urllib.parse import urlsplit

import asyncpg
import pytest

from knowledge import accounts, agents, credentials, lines, members, memories
from knowledge.database import Database
from knowledge.migrate import Migration, migrate, migrations
from knowledge.queries import queries_in
from knowledge.sessions import hashed
from policy.errors import RefusedError, UnavailableError


async def test_processes_that_start_at_once_apply_each_migration_once(cluster):
    url = await cluster.create("template0")
    async with contextlib.AsyncExitStack() as stack:
        databases = [await stack.enter_async_context(Database(url)) for _ in range(4)]
        applied = await asyncio.gather(*map(migrate, databases))

    assert sorted(applied) == [[], [], [], [migration.name for migration in migrations()]]


async def test_a_database_newer_than_the_code_is_refused(database):
    await migrate(database, [*migrations(), Migration(9000, "9000_later.sql", "SELECT 1")])

    with pytest.raises(RefusedError, match=r"schema 9000.*Upgrade"):
        await migrate(database)


async def test_a_migration_that_fails_changes_nothing(database):
    broken = Migration(9000, "9000_broken.sql", "CREATE TABLE half (); SELECT 1 / 0")

    with pytest.raises(UnavailableError, match="unchanged"):
        await migrate(database, [*migrations(), broken])

    assert await migrate(database) == []
    async with database.operator() as scope:
        assert await scope.connection.fetchval("SELECT to_regclass('half')") is None


async def test_a_user_who_is_no_superuser_is_told_what_to_do_and_then_works(cluster):
    name = f"plain_{uuid.uuid4().hex}"
    url = await cluster.create("template0", name)
    await cluster.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'pw'; ALTER DATABASE {name} OWNER TO {name}")
    superuser = await asyncpg.connect(url)
    async with Database(url.replace(urlsplit(url).netloc.partition("@")[0], f"{name}:pw")) as database:
        with pytest.raises(UnavailableError, match="CREATE EXTENSION vector"):
            await migrate(database)
        await superuser.execute("CREATE EXTENSION vector")
        with pytest.raises(UnavailableError, match="GRANT voice_agent_app, voice_agent_staff TO"):
            await migrate(database)
        await superuser.execute(f"GRANT voice_agent_app, voice_agent_staff TO {name}")
        await migrate(database)

        account = await accounts.default(database, "UTC")
        async with database.account(account.id) as scope:
            assert (await memories.add(scope, await agents.find(scope), "It works.")).status == "active"
            agent = await agents.find(scope)
            hers, _ = [
                await lines.put(scope, agent.id, f"+1202555010{n}", lines.Options(), b"") for n in "01"
            ]
            dana = await members.add(scope, "Dana", members.MemberRole.STAFF, [hers.id])
        async with database.for_staff(dana.id).account(account.id) as scope:
            assert [line.id for line in await members.visible_lines(scope)] == [hers.id]
        async with database.operator() as scope:
            assert await scope.connection.fetchval("SELECT count(*) FROM memories") == 1
    await superuser.close()


async def test_a_token_from_before_there_were_members_is_the_first_owners(cluster):
    account_id = uuid.uuid4()
    token = f"va_{account_id.hex}_{'a' * 64}"
    last = next(one.version for one in migrations() if one.name.endswith("_members.sql")) - 1
    async with Database(await cluster.create("template0")) as database:
        await migrate(database, migrations()[:last])
        async with database.operator() as scope:
            await scope.connection.execute(
                "WITH account AS (INSERT INTO accounts (id, name, time_zone) VALUES ($1, 'old', 'UTC'))"
                " INSERT INTO credentials (account_id, kind, name, hash) VALUES ($1, 'token', 'Old', $2)",
                *(account_id, hashed(token)),
            )

        await migrate(database)

        found = await credentials.check(database, credentials.Kind.TOKEN, token)
    assert (found.member, found.role) == ("Owner", "owner")


def test_migrations_are_numbered_without_gaps():
    assert [migration.version for migration in migrations()] == list(range(1, len(migrations()) + 1))


async def test_every_named_query_fits_the_schema(database):
    named = [
        sql for file in (files("knowledge") / "sql").glob("*.sql") for sql in queries_in(file.stem).values()
    ]
    async with database.operator() as scope:
        prepared = [await scope.connection.prepare(sql) for sql in named]

    assert len(prepared) > 40


def test_no_released_migration_is_edited():
    released = "".join(migration.name + migration.sql for migration in migrations()[:14])

    assert hashlib.sha256(released.encode()).hexdigest()[:16] == "86f64d14b0440215"
