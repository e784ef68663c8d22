"""A worker's count of its sessions, and its meter, without LiveKit."""

import asyncio
from types import SimpleNamespace

import pytest

from knowledge import sessions
from policy.capacity import Full
from policy.errors import RefusedError
from tests.rig.fixtures import new_agent
from voice_agent.runtime import resources
from voice_agent.runtime.resources import Processors
from voice_agent.runtime.settings import Settings
from voice_agent.worker import capacity, usage


async def invited(database, agent):
    async with database.account(agent.account_id) as scope:
        session, ticket = await sessions.invite(scope, agent.id, 60)
    return ticket, session.room


async def test_calls_that_come_together_count_before_they_have_a_process_and_until_it_ends(database):
    running = set()
    worker = capacity.Capacity(Settings(worker_sessions=2), database, lambda: running)

    answers = await asyncio.gather(*(worker.reserve(job, "no ticket", "room") for job in "abc"))
    first, second = (job for job, full in zip("abc", answers, strict=True) if not full)
    with worker.launching(first):
        running.add(first)
    with pytest.raises(TimeoutError), worker.launching(second):
        raise TimeoutError

    assert (answers.count(Full.SESSIONS), worker.sessions.total) == (1, 1)
    running.clear()
    assert worker.sessions.total == 0


async def test_a_session_on_hosted_models_is_taken_while_the_local_ones_are_busy(
    database, models, monkeypatch
):
    monkeypatch.setattr(capacity, "_LOOKUP_SECONDS", 60)
    worker = capacity.Capacity(Settings(local_sessions=1, worker_cpu_percent="off"), database, set)
    local, hosted = await new_agent(database), await new_agent(database, models)

    answers = [
        await worker.reserve(str(number), *await invited(database, agent))
        for number, agent in enumerate((hosted, local, local, hosted))
    ]

    assert answers == [None, None, Full.LOCAL_MODELS, None]


async def test_an_owner_is_turned_away_only_with_their_own_unused_ticket_which_is_then_used_up(
    database, agent
):
    (ticket, room), (claimed, live_room) = await invited(database, agent), await invited(database, agent)
    await sessions.claim(database, claimed, live_room)

    for wrong in ((claimed, live_room), (ticket, live_room), (f"{agent.account_id}.guess", room)):
        assert not await sessions.turn_owner_away(database, *wrong, "Full.")
    assert await sessions.turn_owner_away(database, ticket, room, "Full.")
    with pytest.raises(RefusedError, match="already used"):
        await sessions.claim(database, ticket, room)


def test_the_meter_tells_a_sessions_cost_from_joining_and_from_other_work_within_a_quota(monkeypatch):
    now, cores_of = 0, {1: 0.1, 2: 0.6}
    monkeypatch.setattr(usage, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(resources, "processors", lambda: [Processors(16, 4 * now), Processors(2, 1 * now)])
    monkeypatch.setattr(
        usage.psutil, "Process", lambda pid: SimpleNamespace(cpu_times=lambda: (cores_of[pid] * now, 0))
    )
    meter = usage.UsageMeter()

    while now < 60:
        now += 1
        meter.sample({1: True, 2: False})

    assert meter.usage()[:3] == pytest.approx((2, 0.1, 0.3))
