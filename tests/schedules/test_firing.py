import asyncio
import random
from datetime import UTC, datetime

import pytest

from knowledge import schedules
from tests.rig.waiting import eventually
from voice_agent.runtime import processes

HOUR = 3600


@pytest.mark.timeout(600)
async def test_200_due_schedules_get_one_run_each_though_one_of_two_runners_is_killed(work, diary, home):
    for _ in range(200):
        await diary.add(due_in=HOUR, every=HOUR)
    runs_before_the_kill = random.Random(7).randrange(20, 180)
    # Once so many runs are made, each runner is held inside a firing, after its advance and before its commit.
    # It goes on with the runs that exist, so the kill falls into both kinds of work.
    async with work.database.operator() as scope:
        await scope.connection.execute(f"""
            CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                IF (SELECT count(*) FROM runs) >= {runs_before_the_kill} THEN
                    PERFORM pg_advisory_xact_lock_shared(7);
                END IF;
                RETURN NEW;
            END $$;
            CREATE TRIGGER hold BEFORE INSERT ON runs FOR EACH ROW EXECUTE FUNCTION hold()
        """)
    runners = [home.start("runner") for _ in range(2)]
    try:
        await eventually(lambda: len(processes.running(home.settings.home, "runner")) == 2)
        async with work.database.operator() as holding:
            await holding.connection.execute("SELECT pg_advisory_xact_lock(7)")
            await diary.sql("UPDATE schedules SET next_at = now()")
            held = (
                "SELECT count(*) = 2 FROM pg_locks WHERE locktype = 'advisory' AND objid = 7 AND NOT granted"
            )
            await eventually(lambda: diary.sql("SELECT count(*) > 5 FROM runs WHERE status = 'succeeded'"))
            await eventually(lambda: diary.sql(held))
            assert runs_before_the_kill <= await diary.sql("SELECT count(*) FROM runs") < 200
            runners[0].kill()
            await asyncio.to_thread(runners[0].wait)
        await eventually(lambda: diary.sql("SELECT count(ended_at) >= 200 FROM runs"), 400)
    finally:
        for runner in runners:
            runner.kill()
            runner.wait()

    made = sorted(run.schedule_id for run in await work.runs())
    assert made == sorted(one.id for one in await diary.every())
    assert [run.status for run in await work.runs()] == ["succeeded"] * 200


async def test_s2_after_downtime_nothing_fires_early_and_catch_up_is_once_at_most(work, diary):
    await diary.add(due_in=HOUR, brief="Early.")
    await diary.add(due_in=-50.5 * HOUR, every=HOUR, brief="Caught up.")
    await diary.add(due_in=-50.5 * HOUR, every=HOUR, brief="Skipped.", catch_up="skip")
    await diary.add(due_in=-HOUR, brief="Missed for good.", catch_up="skip")

    for _ in range(2):
        await asyncio.gather(diary.fire(), diary.fire())

    assert [run.brief for run in await work.runs()] == ["Caught up."]
    assert {one.brief: (one.status, bool(one.skipped_at)) for one in await diary.every()} == {
        "Early.": ("active", False),
        "Caught up.": ("active", False),
        "Skipped.": ("active", True),
        "Missed for good.": ("done", True),
    }
    assert [text.partition("skipped, ")[2] for text in await diary.notices()] == [
        "since no runner was up: Missed for good."
    ]


async def test_runs_do_not_pile_up_and_a_pause_is_not_made_up_for(work, diary):
    made = await diary.add(every=HOUR)
    for _ in range(3):
        await diary.fire()
        await diary.sql("UPDATE schedules SET next_at = now()")
    [behind] = await diary.every()
    async with work.scope() as scope:
        paused = await schedules.pause(scope, made)
    await diary.fire()
    async with work.scope() as scope:
        await schedules.resume(scope, paused, datetime.now(UTC))
    await diary.fire()

    assert behind.skipped_because == "its previous run was not over"
    assert [run.status for run in await work.runs()] == ["cancelled"]


async def test_a_schedule_that_cannot_fire_is_paused_and_the_next_is_run(work, diary, models):
    await diary.add(due_in=-9, every=HOUR)
    await diary.sql("""UPDATE schedules SET timing = timing || '{"zone": "Gone/Away"}'""")
    await diary.add()
    models.replies.append("All is well.")

    async with work.runner():
        [run] = await eventually(work.runs)
        run = await work.over(run)

    assert (run.kind, run.output, (await work.stored(run.session_id)).channel) == (
        "scheduled",
        "All is well.",
        "scheduled",
    )
    result, problem = await diary.notices()
    assert result.endswith("All is well.")
    assert "is paused" in problem
