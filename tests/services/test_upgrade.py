"""A home that the first release left, opened by this one."""

import asyncio
import shutil
from pathlib import Path

import pytest

from knowledge import calls, jobs, schema
from knowledge.database import Database
from knowledge.journal import transcripts
from knowledge.journal.recovery import recover
from knowledge.migrate import migrations
from tests.rig.first_release import FIRST_BACKUP, as_the_first_release_left_it
from tests.rig.home import UsedHome
from tests.services.household import KEY, SPEECH, rows_of, value
from voice_agent.runtime import addresses
from voice_agent.services.backups import archive

# The first release wrote it for the backup's call. Its first entry had reached Postgres, and the others had not.
SPOOL = Path(__file__).with_name("spool_14")


@pytest.mark.slow
async def test_a_home_of_the_first_release_opens_with_its_calls_memories_jobs_and_spool(cluster, tmp_path):
    url = await cluster.create("template0")
    home = UsedHome(tmp_path, DATABASE_URL=url)
    spool = home.settings.home.spool
    shutil.copytree(SPOOL, spool, dirs_exist_ok=True)
    with archive.reading(FIRST_BACKUP) as backup:
        (home.settings.home.folder("secrets") / "secret-key").write_text(backup.text(archive.SECRET_KEY))
        queued = jobs.Job.model_validate_json(payload := backup.text(archive.JOBS).strip())
    async with Database(url) as database:
        stored = await as_the_first_release_left_it(database)
        await value(
            database,
            "INSERT INTO pgqueuer (priority, status, entrypoint, payload) VALUES (0, 'queued', $1, $2)",
            queued.kind,
            payload.encode(),
        )
        before = await rows_of(database, stored)

        found = await home.json("recall", "When does the shop open?")

        assert [one["text"] for one in found] == ["The shop opens at nine."]
        async with database.operator() as scope:
            assert await schema.version(scope) == migrations()[-1].version
        # Recall may have embedded the memory.
        assert await rows_of(database, stored) | {"passages": []} == before | {"passages": []}
        sealed = await value(database, "SELECT ciphertext FROM secrets")
        assert addresses.vault(home.settings).try_open(sealed) == KEY

        await recover(database, spool, home.settings.lost_seconds)

        assert list(spool.iterdir()) == []
        async with database.account(queued.account_id) as scope:
            call = await transcripts.conversation(
                scope, await value(database, "SELECT session_id FROM calls")
            )
            messages = {(one.text, one.confirmed) for one in await calls.messages(scope)}
        assert [turn.text for turn in call.turns] == [SPEECH, "It is nine minutes to one.", "and one more"]
        assert messages == {("Ring me back.", True), ("Bring the ladder.", True)}
        assert await value(database, "SELECT array_agg(result) FROM tool_events") == ["12:51"]
        assert await value(database, "SELECT array_agg(message) FROM session_errors") == [
            "The voice was slow."
        ]
        assert await value(database, "SELECT sum(input_tokens) FROM session_usage") == 120

    taken, stop = asyncio.Queue(), asyncio.Event()
    working = asyncio.create_task(jobs.work(url, {queued.kind: taken.put}, stop))
    try:
        assert await asyncio.wait_for(taken.get(), 30) == queued
    finally:
        stop.set()
        await working
