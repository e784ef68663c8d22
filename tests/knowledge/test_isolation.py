"""Row security: the wall behind each query's own condition."""

import asyncpg
import pytest

from knowledge import audit, memories
from tests.rig.fixtures import new_agent


async def test_every_table_of_user_data_forces_row_security(database):
    async with database.operator() as scope:
        unprotected = await scope.connection.fetch(
            "SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"
            " AND NOT (relrowsecurity AND relforcerowsecurity) AND relname NOT LIKE 'pgqueuer%'"
        )

    assert {row["relname"] for row in unprotected} == {"installation", "voice_agent_migrations", "erasures"}


@pytest.mark.parametrize("statement", ["SELECT FROM erasures", "DELETE FROM erasures"])
async def test_no_account_can_read_or_change_the_erasures(database, agent, statement):
    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        async with database.account(agent.account_id) as scope:
            await scope.connection.execute(statement)


async def test_a_query_without_a_condition_still_sees_one_account(database, agent):
    other = await new_agent(database)
    for one in (agent, other):
        async with database.account(one.account_id) as scope:
            await memories.add(scope, one, f"Of {one.id}.")

    async with database.account(agent.account_id) as scope:
        assert [row["text"] for row in await scope.connection.fetch("SELECT * FROM memories")] == [
            f"Of {agent.id}."
        ]
        assert await scope.connection.fetchval("SELECT count(*) FROM accounts") == 1
        assert await scope.connection.execute("DELETE FROM agents WHERE id = $1", other.id) == "DELETE 0"
    async with database.operator() as scope:
        assert await scope.connection.fetchval("SELECT count(*) FROM memories") == 2


async def test_a_row_cannot_be_given_to_another_account_or_hung_on_its_agent(database, agent):
    other = await new_agent(database)

    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        async with database.account(agent.account_id) as scope:
            await scope.connection.execute(
                "INSERT INTO agents (account_id, name) VALUES ($1, 'x')", other.account_id
            )
    with pytest.raises(asyncpg.ForeignKeyViolationError):
        async with database.account(agent.account_id) as scope:
            await memories.add(scope, other, "Planted.")


@pytest.mark.parametrize("statement", ["UPDATE audit_log SET reason = ''", "DELETE FROM audit_log"])
async def test_the_audit_log_is_append_only(database, agent, statement):
    async with database.account(agent.account_id) as scope:
        await audit.append(scope, audit.Decision(kind=audit.Kind.GATE, decision="allowed", reason="r"))

    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        async with database.account(agent.account_id) as scope:
            await scope.connection.execute(statement)
