"""What becomes of a connection when its transaction fails."""

import asyncio

import asyncpg
import pytest

from knowledge import agents
from knowledge.database import Database, DatabaseAwayError
from policy.errors import RefusedError
from tests.services.household import value

BACKEND = "SELECT pg_backend_pid()"


@pytest.fixture
async def single(proxy):
    async with Database(proxy.url, connections=1) as database:
        yield database


@pytest.mark.parametrize("error", [RefusedError, asyncpg.DivisionByZeroError])
async def test_an_ordinary_exception_rolls_back_and_keeps_the_connection(single, agent, error):
    async def fail():
        async with single.account(agent.account_id) as scope:
            await agents.add(scope, "Second")
            if error is RefusedError:
                raise RefusedError("No.")
            await scope.connection.execute("SELECT 1 / 0")

    before = await value(single, BACKEND)
    with pytest.raises(error):
        await fail()

    assert await value(single, BACKEND) == before
    assert await value(single, "SELECT count(*) FROM agents") == 1
    assert await value(single, "SELECT current_user = session_user")
    assert not await value(single, "SELECT current_setting('voice_agent.account', true)")


@pytest.mark.parametrize("deadline", ["around the transaction", "around the query"])
async def test_a_query_that_is_cut_short_costs_its_connection(single, deadline):
    async def wait():
        async with asyncio.timeout(None) as outer, single.operator() as scope, asyncio.timeout(None) as inner:
            chosen = inner if deadline == "around the query" else outer
            chosen.reschedule(asyncio.get_running_loop().time() + 0.1)
            await scope.connection.execute("SELECT pg_sleep(5)")

    before = await value(single, BACKEND)
    with pytest.raises(TimeoutError):
        await wait()

    assert await value(single, BACKEND) != before


@pytest.mark.parametrize(("patience", "error"), [(10, RefusedError), (0.1, TimeoutError)])
async def test_a_rollback_on_a_stalled_server_is_given_up_and_can_be_cancelled(
    single, proxy, patience, error
):
    before = await value(single, BACKEND)
    transaction = single.operator()
    await transaction.__aenter__()

    async def fail():
        refusal = RefusedError("No.")
        async with asyncio.timeout(patience):
            if not await transaction.__aexit__(RefusedError, refusal, None):
                raise refusal

    with proxy.stalled(), pytest.raises(error):
        await fail()

    assert await value(single, BACKEND) != before


@pytest.mark.parametrize("error", [RefusedError, DatabaseAwayError])
async def test_a_lost_connection_is_replaced_and_hides_no_error(single, database, error):
    async def fail():
        async with single.operator() as scope:
            await value(database, "SELECT pg_terminate_backend($1, 5000)", before)
            if error is RefusedError:
                raise RefusedError("No.")
            await scope.run("schema.version")

    before = await value(single, BACKEND)
    with pytest.raises(error):
        await fail()

    assert await value(single, BACKEND) != before
