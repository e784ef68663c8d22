"""What is left of a session whose process is killed."""

import asyncio
import os

import psutil

from knowledge import calls, notices
from tests.rig.owner import dialogue
from tests.rig.phone import phone_of
from tests.rig.recall import recalled
from tests.rig.waiting import eventually
from voice_agent.language.phrases import ENGLISH


def kill_the_job_of(spool, site):
    for process in psutil.Process(site.worker.pid).children(recursive=True):
        if any(str(spool) == os.path.realpath(file.path) for file in process.open_files()):
            process.kill()


async def test_t2_a_killed_job_keeps_its_five_turns_and_is_closed_as_lost(owner, site):
    await owner.arrive()
    await owner.type("One.", "Two.")
    # With Postgres away, the last two turns are in the spool alone when the job dies.
    with site.proxy.down():
        await owner.type("Three.", "Four.")
        [spool] = site.home.settings.home.spool.glob(f"*{owner.invited.session_id}*")
        assert len((await owner.stored()).turns) < 5
        kill_the_job_of(spool, site)

    stored = await owner.ended()

    assert [text for _, text in dialogue(stored)] == ["One.", "Two.", "Three.", "Four."]
    assert stored.end_reason == "lost"
    assert "Three." in await recalled(owner.database, owner.agent, "three")
    await eventually(lambda: not spool.exists())
    async with owner.scope() as scope:
        assert [notice.kind for notice in await notices.recent(scope)] == ["session_lost"]


async def test_t2_a_job_that_is_killed_while_it_holds_a_turn_open_keeps_its_words(owner, site):
    await owner.arrive()
    [spool] = site.home.settings.home.spool.glob(f"*{owner.invited.session_id}*")
    speaking = asyncio.create_task(owner.speak("My number is 555"))
    await eventually(lambda: b'"heard"' in spool.read_bytes())
    kill_the_job_of(spool, site)
    await speaking

    stored = await owner.ended()

    assert ([text for role, text in dialogue(stored) if role == "user"], stored.end_reason) == (
        ["My number is 555"],
        "lost",
    )


async def test_c10_a_call_whose_job_dies_is_failed_and_frees_its_slot(site):
    async with phone_of(site.home, max_calls=1) as phone:
        await phone.call("anonymous")
        first = await phone.latest()
        [spool] = site.home.settings.home.spool.glob(f"*{first.session_id}*")
        kill_the_job_of(spool, site)
        await eventually(lambda: not spool.exists())
        await phone.call()

        assert phone.heard[-1] == ENGLISH.how_can_i_help
        async with phone.scope() as scope:
            dead = await calls.get(scope, first.session_id)
        assert (dead.status, dead.number, dead.contact) == ("failed", None, None)
