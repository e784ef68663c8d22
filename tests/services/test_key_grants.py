"""Granting the operator's keys: the commands, `doctor`, the upgrade and a restore."""

import pytest

from knowledge import accounts, key_grants, lines, notices
from knowledge.database import Database
from knowledge.erasures import log
from knowledge.migrate import migrate, migrations
from policy.allowance import Amount
from tests.rig.guest import Guest, environment
from tests.services.household import LINE, Household
from voice_agent.services import key_checks
from voice_agent.services.backups.restore import restore


@pytest.mark.slow
async def test_the_operator_grants_caps_sees_and_takes_back(home, models):
    home.variables |= environment(models)
    assert (await home.json("account", "add", "me"))["is_operator"]
    assert "key grant" in (await home.run("account", "add", "ann")).out
    await home.json("model", "set", "llm", "openai", "--user", "ann")
    assert models.asked == []

    assert "needs no grant" in await home.fails("key", "grant", "me")
    assert "No account is named" in await home.fails("key", "grant")
    granted = await home.json("key", "grant", "ann", "--tokens", "500")
    await home.json("chat", "--say", "Hello.", "--user", "ann")
    [today] = await home.json("key", "usage")
    [day] = await home.json("key", "usage", "ann", "--days", "7")
    revoked = await home.json("key", "revoke", "ann")

    assert granted["cap"] == {"tokens": 500, "speech_minutes": 120}
    assert (today["account"], today["used"]["tokens"], day["tokens"]) == ("ann", 110, 110)
    assert revoked["revoked"]
    assert "key grant" in await home.fails("chat", "--say", "Hello.", "--user", "ann")
    assert len(models.chats) == 1


async def upgraded(database, *names):
    await migrate(database, [one for one in migrations() if one.version <= 14])
    added = [await accounts.add(database, name, "UTC") for name in names]
    await migrate(database)
    told = []
    for account in added:
        async with database.account(account.id) as scope:
            told.append([notice.text for notice in await notices.recent(scope)])
    return told


async def test_a_lone_owner_hears_nothing_of_it_at_the_upgrade(cluster, home):
    async with Database(await cluster.create("template0")) as database:
        assert await upgraded(database, "me") == [[]]
        assert await key_checks.of_accounts(home.settings, database) == []


async def test_at_the_upgrade_other_accounts_keep_a_capped_grant_and_everyone_is_told(cluster, home):
    async with Database(await cluster.create("template0")) as database:
        [mine], [hers] = await upgraded(database, "me", "ann")
        _, ann = await key_grants.every(database)
        [before] = await key_checks.of_accounts(home.settings, database)
        await key_grants.grant(database, ann.account_id)
        [after] = await key_checks.of_accounts(home.settings, database)

    assert ann.cap == Amount(5_000_000, 1200)
    assert ("key revoke" in mine, "5,000,000 tokens" in hers) == (True, True)
    assert (before.state, after.state) == ("todo", "ok")


async def test_doctor_names_a_real_line_that_has_no_model_and_an_account_near_its_cap(database, home, models):
    home.variables |= environment(models)
    guest = await Guest.added(database, home.settings)
    async with guest.scope() as scope:
        await lines.put(
            scope, guest.agent.id, LINE, lines.Options(trunk=lines.Trunk(address="127.0.0.1")), b""
        )

    [dead] = await key_checks.of_accounts(home.settings, database)
    await guest.grant(tokens=100)
    [fine] = await key_checks.of_accounts(home.settings, database)
    await key_grants.spend(database, guest.id, Amount(tokens=80))
    [near] = await key_checks.of_accounts(home.settings, database)

    assert [dead.state, fine.state, near.state] == ["todo", "ok", "todo"]
    assert (LINE in dead.detail, "--tokens" in near.remedy) == (True, True)


async def test_a_restore_brings_back_no_grant_cap_or_operator_that_was_taken_away(
    database, home, agent, elsewhere
):
    revoked, lowered, promoted = [await Guest.added(database, home.settings) for _ in range(3)]
    await revoked.grant()
    await lowered.grant(tokens=500, speech_minutes=50)
    path = await Household(database, home, agent).backup()
    await revoked.revoke()
    await lowered.grant(tokens=100, speech_minutes=70)
    await accounts.make_operator(database, await accounts.find(database, str(promoted.id)))

    copied = await log.copy(database, home.settings.home.erasures)
    await restore(elsewhere.settings, path, erasure_logs=[copied])

    restored = await key_grants.every(elsewhere.database)
    assert [one.cap for one in restored] == [None, None, Amount(100, 50), None]
    assert not any(one.is_operator for one in restored)
    assert "account operator" in (await key_checks.of_accounts(home.settings, elsewhere.database))[0].remedy
