"""Postgres as its hosts set it up: no superuser, pgvector elsewhere, an HTTP API in front, and TLS."""

import asyncio
import contextlib
from functools import partial

import pytest

from knowledge import agents, calls, jobs
from knowledge import database as connections
from knowledge.database import Database, DatabaseAwayError
from knowledge.migrate import Migration, migrate, migrations
from knowledge.prerequisites import check_versions
from policy.channels import Channel
from policy.errors import InvalidInputError, UnavailableError
from tests.rig import hosted
from tests.rig.first_release import FIRST_BACKUP, FIRST_RELEASE, as_the_first_release_left_it
from tests.rig.fixtures import new_agent, run
from tests.rig.home import UsedHome
from tests.rig.recall import recalled
from tests.rig.waiting import eventually
from tests.services.household import Household, rows_of, value
from voice_agent.devstack import postgres
from voice_agent.models.embedder import Served
from voice_agent.models.keys import Keys
from voice_agent.runs.embeddings import embed_memories
from voice_agent.services.backups.restore import restore
from voice_agent.tools.catalog import policy_of

# Whatever an API's role may use, apart from pgvector's own functions; and any table without row security.
EXPOSED = """
    SELECT coalesce(array_agg(DISTINCT name), '{}') FROM unnest($1::name[]) AS role, LATERAL (
        SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND CASE
            WHEN relkind = 'S' THEN has_sequence_privilege(role, oid, 'USAGE, SELECT, UPDATE')
            WHEN relkind = 'r' AND NOT relrowsecurity THEN true
            ELSE has_table_privilege(role, oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER')
        END
        UNION ALL
        SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace
           AND has_function_privilege(role, oid, 'EXECUTE')
           AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_proc.oid AND deptype = 'e')
    ) AS found (name)
"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    made = hosted.Host(UsedHome(tmp_path_factory.mktemp("host")))
    yield made
    run(postgres.stop(made.home.settings.home))


@pytest.fixture
def trust(monkeypatch):
    """Makes a file the authorities that this machine trusts."""
    connections._system_authorities.cache_clear()

    def only(path):
        monkeypatch.setenv("SSL_CERT_FILE", str(path))
        connections._system_authorities.cache_clear()

    yield only
    connections._system_authorities.cache_clear()


async def exposed(database):
    return set(await value(database, EXPOSED, hosted.API_ROLES))


@pytest.mark.parametrize("setup", ["SUPABASE", "SUPABASE_WITH_ANOTHER_ROLE", "NEON"])
async def test_calls_jobs_recall_backup_and_restore_work_and_the_api_sees_nothing(
    host, setup, tmp_path, models, trust
):
    trust(host.authority)
    async with contextlib.AsyncExitStack() as stack:
        url = await stack.enter_async_context(host.project(getattr(hosted, setup)))
        url += "?sslmode=require&channel_binding=require"
        database = await stack.enter_async_context(Database(url))
        await migrate(database)
        assert await exposed(database) == set()

        agent = await new_agent(database, models)
        household = await Household(database, UsedHome(tmp_path, DATABASE_URL=url), agent).populated()
        assert (await policy_of(database, agent, Channel.OWNER_VOICE)).offered("get_time")

        models.synonyms, stop = {"unlocks": "opens"}, asyncio.Event()
        handlers = {jobs.Kind.EMBED_MEMORIES: partial(embed_memories, database, household.settings)}
        working = asyncio.create_task(jobs.work(url, handlers, stop))
        await eventually(lambda: household.sql("SELECT count(embedding) FROM passages"))
        stop.set()
        await working
        before = await rows_of(database)

        await restore(household.settings, await household.backup(), replace=True)

        assert await rows_of(database) | {"erasures": []} == before
        assert await exposed(database) == set()
        embedder = Served(models.choice(), Keys(household.settings, {}))
        assert await recalled(database, agent, "unlocks", embedder=embedder) == ["The shop opens at nine."]
        await household.sql("DELETE FROM sessions")
        assert await value(database, "SELECT count(*) FROM erasures WHERE target = 'sessions'") == 1


async def test_the_look_alike_objects_to_what_crashes_supabase(host):
    async def grant():
        async with host.project(hosted.SUPABASE) as url, Database(url) as database:
            await value(
                database,
                "DO $$ BEGIN CREATE ROLE voice_agent_app; GRANT voice_agent_app TO CURRENT_USER; END $$",
            )

    with pytest.raises(AssertionError, match="crash Supabase"):
        await grant()


async def test_a_database_and_a_backup_of_the_first_release_open_whole_and_are_closed_to_the_api(
    host, tmp_path
):
    role = f"CREATE ROLE voice_agent_app; GRANT voice_agent_app TO {hosted.OWNER}"
    async with host.project(f"{hosted.SUPABASE}; {role}") as url, Database(url) as database:
        stored = await as_the_first_release_left_it(database)
        before = await rows_of(database, stored)
        assert {"erasures", "pgqueuer", "pgqueuer_id_seq", "erase_learning", "evidence"} <= await exposed(
            database
        )
        later = [migration.name for migration in migrations()[FIRST_RELEASE:]]

        assert await migrate(database) == later
        assert (await rows_of(database, stored), await exposed(database)) == (before, set())

        restored = await restore(UsedHome(tmp_path, DATABASE_URL=url).settings, FIRST_BACKUP, replace=True)
        assert (restored.migrated, restored.schedules_paused, await exposed(database)) == (later, 1, set())
        changed = {name for name, rows in (await rows_of(database, stored)).items() if rows != before[name]}
        assert changed <= {"erasures", "schedules"}
        async with database.account(await value(database, "SELECT id FROM accounts")) as scope:
            assert [(one.text, one.confirmed) for one in await calls.messages(scope)] == [
                ("Ring me back.", True)
            ]
            [agent] = await agents.every(scope)
        assert await recalled(database, agent, "shop") == ["The shop opens at nine."]


async def test_later_migrations_and_later_grants_are_closed_too_and_other_programs_keep_theirs(host):
    later = "CREATE TABLE later (id serial); CREATE FUNCTION soon() RETURNS int SECURITY DEFINER RETURN 1"
    known = [*migrations(), Migration(9000, "9000_later.sql", later)]
    async with host.project(hosted.NEON) as url, Database(url) as database:
        await migrate(database)
        await migrate(database, known)
        assert await exposed(database) == set()

        await value(database, "CREATE TABLE theirs ()")
        await value(database, "GRANT SELECT ON agents TO pg_monitor")
        await value(database, "GRANT ALL ON ALL TABLES IN SCHEMA public TO authenticated")
        await host.administer(
            "SET ROLE authenticated; DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM installation); END $$"
        )

        assert await migrate(database, known) == []
        assert await exposed(database) == {"theirs"}
        assert await value(database, "SELECT has_table_privilege('pg_monitor', 'agents', 'SELECT')")


async def test_pgvector_is_created_where_the_host_keeps_extensions(host):
    # A host lends its owner a superuser's rights for this one statement.
    setup = f"{hosted.SUPABASE}; DROP EXTENSION vector; ALTER ROLE {hosted.OWNER} SUPERUSER"
    async with host.project(setup) as url, Database(url) as database:
        await migrate(database)

        assert await value(database, "SELECT to_regtype('extensions.halfvec') IS NOT NULL")


async def test_a_schema_of_extensions_that_the_owner_cannot_open_is_named_with_its_remedy(host):
    setup = f"""
        CREATE SCHEMA vectors; CREATE EXTENSION vector SCHEMA vectors; GRANT USAGE ON SCHEMA vectors TO {hosted.OWNER}
    """
    async with host.project(setup) as url, Database(url) as database:
        with pytest.raises(UnavailableError, match="GRANT USAGE ON SCHEMA vectors TO voice_agent_app"):
            await migrate(database)
        await host.administer("GRANT USAGE ON SCHEMA vectors TO PUBLIC")

        assert len(await migrate(database)) == len(migrations())


@pytest.mark.parametrize(
    ("versions", "complaint"),
    [
        ((14, "0.8.1", None), "Postgres 14, and 15 or later"),
        ((15, None, None), "no pgvector"),
        ((15, "0.7.4", "0.7.4"), r"pgvector 0\.7\.4, and 0\.8 or later"),
        ((17, "0.10.0", "0.5.1"), "ALTER EXTENSION vector UPDATE"),
    ],
)
def test_a_server_that_is_too_old_is_told_so(versions, complaint):
    with pytest.raises(UnavailableError, match=complaint):
        check_versions(*versions)


@pytest.mark.parametrize(
    "demand",
    [
        "sslmode=require&channel_binding=require",
        "sslmode=verify-full",
        "sslrootcert=system",
        "channel_binding=require&ssl_min_protocol_version=TLSv1.3",
    ],
)
async def test_a_url_that_guards_against_impostors_reaches_only_a_verified_server(host, trust, demand):
    async def reached(url):
        async with Database(f"{url}?{demand}") as database:
            return await value(database, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")

    async with host.project("SELECT") as url:
        with pytest.raises(DatabaseAwayError, match=r"cannot be verified \(self.signed.*sslrootcert=FILE"):
            await reached(url)
        trust(host.authority)
        with pytest.raises(DatabaseAwayError, match=r"cannot be verified.*mismatch"):
            await reached(url.replace("localhost", "127.0.0.1"))

        assert await reached(url)


@pytest.mark.parametrize(
    "query",
    [
        "sslmode=require&supa=base-pooler.x",
        "pgbouncer=true&connection_limit=1&schema=public",
        "ssl=true&connect_timeout=20&keepalives=1&keepalives_idle=30&gssencmode=disable&channel_binding=prefer",
        "channel_binding=require&sslrootcert={authority}",
    ],
)
async def test_the_parameters_that_hosts_give_out_connect_and_settings_still_reach_the_server(host, query):
    query = f"{query.format(authority=host.authority)}&options=-c%20work_mem%3D7MB"
    async with host.project("SELECT") as url, Database(f"{url}?{query}") as database:
        assert await value(database, "SHOW work_mem") == "7MB"


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ("channel_binding=require&sslmode=disable", "needs TLS"),
        ("channel_binding=yes", "channel_binding is not one of"),
        ("sslmode=no-verify", "sslmode is not one of"),
        ("sslmod=verify-full", "sslmod, which cannot be honoured"),
        ("require_auth=scram-sha-256", "require_auth, which cannot be honoured"),
        ("gssencmode=require", "gssencmode, which cannot be honoured"),
        ("sslrootcert=/no/such.pem", "sslrootcert is not a file"),
        ("connect_timeout=soon", "connect_timeout is not a number"),
        ("colour=red", 'refuses a parameter.*"colour"'),
        ("colour", "cannot be read"),
    ],
)
async def test_a_parameter_that_cannot_be_honoured_is_refused_by_name(host, query, complaint):
    with pytest.raises(InvalidInputError, match=complaint):
        async with Database(f"{host.url.partition('?')[0]}?{query}") as database:
            await migrate(database)
