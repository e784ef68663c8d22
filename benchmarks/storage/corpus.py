"""The rows that recall is measured on: in an account of the benchmark's home, and the same in mem0."""

import json
import os
import tempfile
from pathlib import Path

from benchmarks.storage import locomo, mem0_peer
from knowledge import accounts, agents
from knowledge.imports import ImportKind
from knowledge.model_choices import Stage
from voice_agent.devstack import stack
from voice_agent.devstack.database import opened
from voice_agent.devstack.service_specs import Service
from voice_agent.models.local import catalog
from voice_agent.runtime import settings as runtime_settings
from voice_agent.runtime.progress import say
from voice_agent.services import imports
from voice_agent.services.recall import after_import

ROWS = 100_000
EMBEDDER = (Stage.EMBEDDINGS, catalog.DEFAULTS["embeddings"])
_EMBEDDED = """
    SELECT turn_id AS id, turns.speaker, text, turns.at, embedding::text AS vector
    FROM passages JOIN turns ON (turns.session_id, turns.id) = (passages.session_id, turn_id)
    WHERE agent_id = $1 AND embedding IS NOT NULL ORDER BY passages.id
"""


def bench_settings():
    """Of a home that is kept between runs: BENCH_HOME, or `bench` in the cache. No server or key of the user's."""
    cache = runtime_settings.load().cache
    for name in [runtime_settings.variable(field) for field in runtime_settings.Settings.model_fields]:
        os.environ.pop(name, None)
    os.environ["VOICE_AGENT_CACHE"] = str(cache)
    os.environ["VOICE_AGENT_HOME"] = os.environ.get("BENCH_HOME", str(cache / "bench"))
    return runtime_settings.from_environment()


def model_server(settings):
    """Started for the time being, unless it is running."""
    return stack.ensure_running(settings, [Service.MODELS], [EMBEDDER])


async def padded(database, settings, locomo_path, rows):
    """The default agent of an account that has these rows and no other turn. An interrupted run goes on."""
    agent = await agent_of(database, f"speed {rows}")
    async with database.account(agent.account_id) as scope:
        await scope.connection.execute("DELETE FROM sessions WHERE imported_as IS NULL AND status = 'ended'")
        embedded = await scope.connection.fetchval("SELECT count(embedding) FROM passages")
    if embedded < rows:
        say(f"Storing and embedding {rows:,} rows. This is done once.")
        await store(database, settings, agent, locomo.rows(locomo_path, rows))
    return agent


async def prepare(settings, locomo_path, rows=ROWS):
    """The agent of `padded`, whose rows mem0 then has too."""
    async with opened(settings) as database:
        agent = await padded(database, settings, locomo_path, rows)
        if await mem0_peer.count(settings) != rows:
            say("Copying them to mem0.")
            async with database.account(agent.account_id) as scope:
                stored = await scope.connection.fetch(_EMBEDDED, agent.id, timeout=600)
            async with model_server(settings):
                await mem0_peer.fill(settings, [dict(row, at=row["at"].isoformat()) for row in stored])
    return agent


async def each_conversation(locomo_path, measure):
    """What `measure(database, settings, agent, questions)` gives with each conversation alone in an account."""
    settings, results = bench_settings(), []
    async with stack.postgres_left_as_found(settings), opened(settings) as database:
        for number, (rows, asked) in enumerate(locomo.conversations(locomo_path)):
            agent = await agent_of(database, f"quality {number}")
            await store(database, settings, agent, rows)
            results.append(await measure(database, settings, agent, asked))
    return results


async def agent_of(database, account_name):
    known = {account.name: account for account in await accounts.every(database)}
    account = known.get(account_name) or await accounts.add(database, account_name, "UTC")
    async with database.account(account.id) as scope:
        return await agents.find(scope)


async def store(database, settings, agent, rows, embed=True):
    """As `history import` does."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.write("\n".join(map(json.dumps, rows)))
        file.flush()
        contents = await imports.read(database, settings, agent, Path(file.name), ImportKind.HISTORY)
    imported = await imports.store(database, agent, contents)
    await after_import(database, settings, agent, embed=embed)
    assert not imported.problems, imported.problems[0]
