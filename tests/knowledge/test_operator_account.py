"""Which account is the operator's own."""

import asyncio

import asyncpg
import pytest

from knowledge import accounts
from knowledge.database import Database
from knowledge.erasures import account as erasing
from knowledge.migrate import migrate, migrations


async def operators(database):
    return [account.name for account in await accounts.every(database) if account.is_operator]


async def test_the_first_account_is_the_operators_and_no_later_one(database):
    first, second = await accounts.default(database, "UTC"), await accounts.add(database, "guest", "UTC")

    for account, expected in ((first, True), (second, False)):
        async with database.account(account.id) as scope:
            assert await accounts.is_operator(scope) is expected


async def test_of_accounts_that_are_added_at_once_one_is_the_operators(database):
    await asyncio.gather(*(accounts.add(database, name, "UTC") for name in "abcd"))

    assert len(await operators(database)) == 1


async def test_at_the_upgrade_the_oldest_account_becomes_the_operators(cluster):
    async with Database(await cluster.create("template0")) as database:
        await migrate(database, [one for one in migrations() if one.version <= 14])
        for name in ("zoe", "adam"):
            await accounts.add(database, name, "UTC")
        await migrate(database)

        assert await operators(database) == ["zoe"]


async def test_deleting_the_operators_account_promotes_nobody(database, tmp_path):
    first, _ = [await accounts.add(database, name, "UTC") for name in ("first", "second")]

    await erasing.delete(database, first.id, tmp_path, 30)
    await accounts.add(database, "third", "UTC")

    assert await operators(database) == []


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE accounts SET is_operator = true",
        "INSERT INTO accounts (name, time_zone, is_operator) VALUES ('x', 'UTC', true)",
    ],
)
async def test_an_account_cannot_make_itself_the_operators(database, agent, statement):
    guest = await accounts.add(database, "guest", "UTC")

    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        async with database.account(guest.id) as scope:
            await scope.connection.execute(statement)
