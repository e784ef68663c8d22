"""One account cannot take the connections that the others' requests need."""

import asyncio
import contextlib

import pytest

from knowledge import lines, members
from knowledge.database import Database
from tests.rig.fixtures import new_agent
from tests.rig.waiting import eventually
from voice_agent.web import server
from voice_agent.web.routing import RequestContext, Routes

# Sooner than a blocked query is given up on, which would free its connection.
_SOON = 10
_WAITING = (
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
)

routes = Routes("Tests")


@routes.get("/blocked/account")
async def blocked_as_the_account(ctx: RequestContext) -> None:
    async with ctx.scope() as scope:
        await members.lock(scope)


@routes.get("/blocked/operator")
async def blocked_as_the_operator(ctx: RequestContext) -> None:
    async with ctx.database.operator() as scope:
        await lines.lock_trunks(scope)
        # A second connection, while the others of the account wait with theirs for this lock.
        async with ctx.scope():
            pass


@pytest.fixture(autouse=True)
def _with_routes_that_wait_for_a_lock(monkeypatch):
    monkeypatch.setattr(server, "ROUTES", [*server.ROUTES, *routes])


@contextlib.asynccontextmanager
async def locks_held(console):
    """Yields how to count the queries that wait for them."""
    async with Database(console.database.url, 3) as database:

        async def waiting():
            async with database.operator() as scope:
                return await scope.connection.fetchval(_WAITING)

        async with database.account(console.agent.account_id) as own, database.operator() as every:
            await members.lock(own)
            await lines.lock_trunks(every)
            yield waiting


@pytest.mark.parametrize("path", ["/api/blocked/account", "/api/blocked/operator"])
async def test_an_account_whose_requests_all_wait_holds_up_nobody_else_and_loses_none(console, path):
    other = await console.of(await new_agent(console.database))
    async with locks_held(console) as waiting:

        async def piled_up():
            return await waiting() >= 3

        blocked = asyncio.gather(*(console.send("GET", path) for _ in range(3 * server.CONNECTIONS)))
        await eventually(piled_up)
        async with asyncio.timeout(_SOON):
            for _ in range(5):
                await other.ask("GET", "/notices")
                assert (await other.send("GET", "/readyz")).ok
        assert await waiting() == 3

    assert {response.status for response in await blocked} == {204}
