"""Changing the secret key, and the database's password."""

import json
import uuid
from urllib.parse import urlsplit

import pytest

from knowledge import accounts, lines, rotation, secrets
from knowledge.database import Database
from knowledge.migrate import migrate
from knowledge.secrets import Vault
from tests.rig.fixtures import new_agent
from tests.rig.home import UsedHome
from tests.services.household import KEY, Household, rows_of, value
from voice_agent.runtime import addresses
from voice_agent.services import doctor
from voice_agent.services.backups import backup, restore

NEW = "the new key"


def with_keys(home, first, second=""):
    keys = {"VOICE_AGENT_SECRET_KEY": first, "VOICE_AGENT_SECOND_SECRET_KEY": second}
    return UsedHome(home.folder, **home.variables | keys)


async def surveyed(database, *keys):
    async with database.operator() as scope:
        return await rotation.survey(scope, Vault(*keys))


async def test_processes_that_have_the_two_keys_in_either_order_read_what_the_other_wrote(home):
    one, other = (addresses.vault(with_keys(home, *keys).settings) for keys in (("a", "b"), ("b", "a")))

    assert (one.try_open(other.seal("x")), other.try_open(one.seal("y"))) == ("x", "y")
    assert (Vault("a").try_open(one.seal("z")), Vault("b").try_open(one.seal("z"))) == ("z", None)


async def test_every_column_of_bytes_is_either_rotated_or_known_not_to_be_under_the_key(database):
    found = await value(
        database,
        "SELECT array_agg(DISTINCT table_name::text) FROM information_schema.columns"
        " WHERE table_schema = 'public' AND data_type = 'bytea' AND table_name NOT LIKE 'pgqueuer%'",
    )

    # Hashes, files, and what two processes encrypt for each other.
    others = {"sessions", "contacts", "credentials", "skill_files", "agent_declarations", "role_requests"}
    others |= {"owner_pins", "line_states", "remembered_callers"}
    assert set(found) - others == set(rotation.Kind)


async def test_the_command_moves_every_account_to_the_new_key_and_names_what_no_key_opens(household, home):
    database, old = household.database, addresses.secret_key(household.settings)
    neighbour = await Household(database, home, await new_agent(database)).populated("+12025550101")
    async with neighbour.scope() as scope:
        await secrets.store(scope, Vault("a lost key"), "deepgram", KEY)
    erasures = (await rows_of(database))["erasures"]

    ran = await with_keys(home, NEW, old).run("db", "reencrypt", "--json")

    told = json.loads(ran.out)
    assert told["reencrypted"] == dict.fromkeys(rotation.Kind, 2)
    assert (ran.status, "No key here opens the key deepgram of " in ran.err) == (1, True)
    after = await surveyed(database, NEW, "a lost key")
    assert (after.under_first_key, after.under_second_key, after.unreadable) == (
        2 * len(rotation.Kind),
        {"secrets": 1},
        [],
    )
    assert (await rows_of(database))["erasures"] == erasures
    async with household.scope() as scope:
        assert Vault(NEW).try_open((await secrets.sealed(scope))["openai"]) == KEY


async def test_a_failure_half_way_changes_nothing(household):
    database, old = household.database, addresses.secret_key(household.settings)
    await value(database, "ALTER TABLE lines ADD CHECK (false) NOT VALID")
    before = await rows_of(database)

    ran = await with_keys(household.home, NEW, old).run("db", "reencrypt")

    assert (ran.status != 0, await rows_of(database)) == (True, before)


async def test_a_value_that_is_stored_meanwhile_stays(household, monkeypatch):
    vault, replace = Vault(NEW, addresses.secret_key(household.settings)), rotation._replace

    async def after_another_write(scope, kind, *rest):
        if kind is rotation.Kind.KEY:
            async with household.scope() as other:
                await secrets.store(other, vault, "openai", "sk-newer")
        return await replace(scope, kind, *rest)

    monkeypatch.setattr(rotation, "_replace", after_another_write)
    async with household.database.operator() as scope:
        await rotation.reencrypt(scope, vault)

    async with household.scope() as scope:
        assert vault.try_open((await secrets.sealed(scope))["openai"]) == "sk-newer"


async def test_doctor_says_how_far_a_rotation_is(household):
    old = addresses.secret_key(household.settings)

    done, midway, lost = [
        await doctor.of_secret_key(with_keys(household.home, *keys).settings, household.database)
        for keys in ((old,), (NEW, old), (NEW,))
    ]

    assert (done.state, midway.state, lost.state) == ("ok", "todo", "failed")
    for named in ("the key openai", "the MCP server desk", "the sign-in to desk", household.line.number):
        assert named in lost.detail


@pytest.mark.parametrize("way", ["second key", "key file", "in the backup"])
async def test_a_backup_from_before_a_rotation_comes_back_under_the_new_key_with_its_webhook(household, way):
    database, old = household.database, addresses.secret_key(household.settings)
    path = await household.backup(with_keys=way == "in the backup")
    async with database.operator() as scope:
        await rotation.reencrypt(scope, Vault(NEW, old))
    (key_file := household.home.folder / "old").write_text(old)
    settings = with_keys(household.home, NEW, old if way == "second key" else "").settings

    done = await restore.restore(
        settings, path, replace=True, key_file=key_file if way == "key file" else None
    )

    assert (done.key, done.erased_again) == ("reencrypted", {})
    assert (await surveyed(database, NEW)).under_first_key == len(rotation.Kind)
    [line] = await lines.of_all_accounts(database)
    assert line.opened(Vault(NEW)).webhook_url


async def test_a_backup_from_the_middle_of_a_rotation_carries_both_keys_or_its_restore_warns(
    household, elsewhere
):
    midway = with_keys(household.home, NEW, addresses.secret_key(household.settings)).settings
    whole, bare = (household.home.folder / name for name in ("whole.zip", "bare.zip"))
    await backup.back_up(household.database, midway, whole, with_keys=True)
    await backup.back_up(household.database, midway, bare)

    await restore.restore(elsewhere.settings, whole)
    assert (await surveyed(elsewhere.database, NEW)).under_first_key == len(rotation.Kind)
    done = await restore.restore(elsewhere.settings, bare, replace=True)
    assert "No key here opens the key openai" in done.warnings[-1]


async def test_a_second_login_can_take_over_from_the_databases_owner(cluster):
    """As docs/how-to/secrets.md has it."""
    first, second, server = f"a{uuid.uuid4().hex}", f"b{uuid.uuid4().hex}", urlsplit(cluster.url)
    url = await cluster.create("template0", first)
    await cluster.execute(
        f"CREATE EXTENSION vector; CREATE ROLE {first} LOGIN PASSWORD 'old';"
        f"GRANT voice_agent_app, voice_agent_staff TO {first};"
        f"ALTER DATABASE {first} OWNER TO {first}",
        url,
    )

    async with Database(f"postgresql://{first}:old@127.0.0.1:{server.port}/{first}") as database:
        await migrate(database)
        account = await accounts.add(database, "Ann", "UTC")
    await cluster.execute(
        f"CREATE ROLE {second} LOGIN PASSWORD 'new' IN ROLE {first}; ALTER ROLE {second} SET role = {first};"
        f"ALTER ROLE {first} PASSWORD NULL"
    )

    async with Database(f"postgresql://{second}:new@127.0.0.1:{server.port}/{first}", 1) as database:
        async with database.account(account.id) as scope:
            await secrets.store(scope, Vault(NEW), "openai", KEY)
        assert (await surveyed(database, NEW)).under_first_key == 1
        # So what a later migration makes belongs to the same owner.
        assert await value(database, "SELECT current_user") == first
