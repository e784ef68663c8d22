import asyncio
import itertools

import asyncpg
import pytest

from knowledge import runs, sessions
from knowledge.database import Database
from knowledge.fleet import declarations, lifecycle, rates
from policy.errors import RefusedError
from policy.lifecycle import State, may_go
from tests.rig.tools import called


async def test_postgres_allows_exactly_the_steps_that_policy_does(fleet):
    allowed = set()
    async with fleet.scope() as scope:
        for state, to in itertools.permutations(State, 2):
            await scope.connection.execute(
                "INSERT INTO agents (name, state) VALUES ($1, $2)", state + to, state
            )
            await scope.connection.execute("SAVEPOINT step")
            try:
                await scope.connection.execute("UPDATE agents SET state = $2 WHERE name = $1", state + to, to)
                allowed.add((state, to))
            except asyncpg.CheckViolationError:
                await scope.connection.execute("ROLLBACK TO step")

    assert allowed == {step for step in itertools.permutations(State, 2) if may_go(*step)}


async def test_a_paused_agent_finishes_its_session_takes_no_new_one_and_holds_its_runs(fleet, tools, agent):
    async def may_start():
        async with fleet.scope() as scope:
            return await scope.value("runs.take", queued.id)

    async with fleet.scope() as scope:
        queued = await runs.create(scope, agent, runs.Kind.MANUAL, "Later.", timeout_seconds=9)
    async with tools.gate() as gate:
        assert await fleet.move(agent.name, State.PAUSING) is State.PAUSING
        assert (await called(gate, "get_time")).status == "ok"
    tree = await fleet.describe(agent.name)

    assert (tree.state, tree.degraded, await may_start()) == (State.PAUSED, False, None)
    with pytest.raises(RefusedError, match=r"is paused, and cannot be started.*agent resume"):
        await fleet.move(agent.name, State.BOOTING)
    assert (await fleet.move(agent.name, State.RESUMING), await may_start()) == (State.ACTIVE, True)
    assert await fleet.move(agent.name, State.STOPPING) is State.STOPPED
    async with fleet.scope() as scope:
        late, ticket = await sessions.invite(scope, agent.id, 60)
    await sessions.claim(fleet.database, ticket, late.room)
    with pytest.raises(RefusedError, match=r"is stopped, and takes nothing new.*agent start"):
        async with fleet.scope() as scope:
            await lifecycle.refuse_session(scope, await fleet.agent(agent.name), late.id, spoken=True)
    assert await fleet.move(agent.name, State.BOOTING) is State.ACTIVE


async def test_the_rate_limit_holds_across_connections_and_its_window_slides(fleet):
    [agent] = (await fleet.apply(fleet.write("a", "rate_limit_max_calls: 3\nrate_limit_window: 3600"))).agents

    async def admitted(database):
        async with database.account(agent.account_id) as scope:
            return await rates.admits(scope, await declarations.of(scope, agent.id), rates.Counted.COMMANDS)

    async with Database(fleet.database.url, 4) as other:
        assert sum(await asyncio.gather(*map(admitted, [fleet.database, other] * 10))) == 3
        async with fleet.scope() as scope:
            await scope.connection.execute("UPDATE agent_rates SET moments[1] = now() - interval '2 hours'")
        assert [await admitted(other), await admitted(other)] == [True, False]
