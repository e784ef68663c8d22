import asyncio
import contextlib
from functools import partial

import pytest

from knowledge import imported, imports, jobs
from tests.rig.fixtures import new_agent
from tests.rig.recall import LONG_AGO, remember, talked
from tests.rig.waiting import eventually
from voice_agent.models.embedder import Served
from voice_agent.runs import embeddings
from voice_agent.services import recall


@pytest.fixture
def batches(monkeypatch):
    sent, embed = [], Served.embed

    async def noted(self, texts):
        sent.append(list(texts))
        return await embed(self, texts)

    monkeypatch.setattr(Served, "embed", noted)
    return sent


@contextlib.asynccontextmanager
async def runner(database, settings):
    stop = asyncio.Event()
    handlers = {jobs.Kind.EMBED_MEMORIES: partial(embeddings.embed_memories, database, settings)}
    working = asyncio.create_task(jobs.work(database.url, handlers, stop))
    try:
        yield
    finally:
        stop.set()
        await working


async def with_turns(database, models, count):
    agent = await new_agent(database, models)
    await talked(database, agent, "long", *(f"user: Line {n} of {agent.id}." for n in range(count)))
    return agent


async def is_embedded(database, agent):
    async with database.account(agent.account_id) as scope:
        return not await scope.connection.fetchval("SELECT count(*) FROM passages WHERE embedding IS NULL")


async def test_a_command_and_the_runner_embed_each_row_once(database, models, home, batches):
    agent = await with_turns(database, models, 300)

    async with runner(database, home.settings):
        await recall.after_import(database, home.settings, agent, embed=True)
        assert await is_embedded(database, agent)

    assert sum(map(len, batches)) == 300


async def test_large_imports_do_not_hold_up_another_accounts_memory(
    database, models, home, batches, monkeypatch
):
    monkeypatch.setattr(embeddings, "_JOB_SECONDS", 0)
    large = [await with_turns(database, models, 260) for _ in range(2)]
    await remember(database, await new_agent(database, models), "My dentist is Dr Patel.")

    async with runner(database, home.settings):
        for agent in large:
            await eventually(partial(is_embedded, database, agent))

    assert ["My dentist is Dr Patel."] in batches[:5]


async def test_during_a_call_an_import_is_embedded_a_few_rows_at_a_time(database, models, tools, batches):
    agent = await with_turns(database, models, 20)

    async with tools.gate():
        await recall.after_import(database, tools.settings, agent, embed=True)

    assert [len(batch) for batch in batches] == [4] * 5


async def test_the_runner_stores_a_queued_import_by_parts_and_counts_them(
    database, models, home, batches, monkeypatch
):
    monkeypatch.setattr(imports, "_ROWS", 2)
    agent = await new_agent(database, models)
    turns = [imported.Said("trip", str(n), "user", f"Line {n}.", LONG_AGO) for n in range(9)]
    parts = imports.in_parts(turns, [])
    async with database.account(agent.account_id) as scope:
        await imported.add(scope, agent, [turns[0], turns[1]._replace(text="Other words.")])
        await imports.enqueue(scope, agent, imports.ImportKind.HISTORY, parts)

    async with runner(database, home.settings):
        await eventually(lambda: sum(map(len, batches)) == 9)

    async with database.account(agent.account_id) as scope:
        [done] = await imports.recent(scope, agent.id)
    assert [len(part) for part in parts] == [4, 4, 1]
    assert (done.total, done.imported, done.known, done.differing, done.under_way) == (9, 7, 1, 1, False)
