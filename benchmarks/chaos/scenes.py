"""The faults. Each scene does one to an installation while its traffic flows."""

import asyncio
import contextlib
import errno
import os
import signal
import time

from benchmarks.chaos import checks, crowd, phone_scenes
from benchmarks.chaos.record import Kind
from benchmarks.chaos.traffic import Script
from benchmarks.targets import Target
from tests.rig.waiting import eventually

_OUTAGE_SECONDS = 4
# Longer than a recorder with a spool waits for Postgres at the end of its session.
_CLOSING_SECONDS = 7
# More than one runner does at once.
_RUNS_TOGETHER = 6
# LiveKit picks a worker at random, so fewer could all go to one by chance.
_CONVERSATIONS_TO_SHARE = 12


async def job(site, traffic):
    """SIGKILL the processes of up to three sessions."""
    await site.have_machines(1)
    async with traffic.flowing():
        first, *_ = await eventually(traffic.at_stake)
        jobs = site.machines[0].worker.jobs()
        others = [one.session_id for one in traffic.in_progress() if one is not first]
        victims = frozenset([first.session_id, *traffic.random.sample(others, min(2, len(others)))])
        with traffic.fault(victims=victims):
            for session_id in victims & jobs.keys():
                jobs[session_id].kill()


async def worker(site, traffic):
    """SIGKILL the worker, and start another."""
    await site.have_machines(1)
    [machine] = site.machines
    async with traffic.flowing():
        with traffic.fault(cuts_all=True):
            machine.worker.signal(signal.SIGKILL)
            await machine.worker.exited()
        with traffic.fault(refuses=True):
            await machine.start_worker()


async def runner(site, traffic):
    """SIGKILL the runner with runs in hand, and start another."""
    await site.have_machines(1)
    [machine] = site.machines
    async with traffic.flowing():
        await _with_runs_in_hand(machine, traffic)
        with traffic.fault(ends_runs_as={"lost"}):
            machine.runner.kill_family()
        await machine.start_runner()


async def models(site, traffic):
    """SIGKILL the model server, and start it again."""
    await site.have_machines(1)
    async with traffic.flowing():
        with traffic.fault(cuts_all=True, ends_runs_as={"failed"}):
            await _restart(site.models)


async def mcp(site, traffic):
    """SIGKILL the MCP server during a tool call, and start it again."""
    await site.have_machines(1)
    async with traffic.flowing():
        before = len(site.desk.effects)
        await eventually(lambda: len(site.desk.effects) > before)
        with traffic.fault(stops_tools=True):
            await _restart(site.mcp)


async def postgres(site, traffic):
    """Crash Postgres, and start it again."""
    await site.have_machines(1)
    async with traffic.flowing(), _without_postgres(site, traffic):
        site.postgres().process.send_signal(signal.SIGQUIT)
        await asyncio.sleep(_OUTAGE_SECONDS)


async def livekit(site, traffic):
    """SIGKILL LiveKit, and start it again."""
    await site.have_machines(1)
    async with traffic.flowing():
        with traffic.fault(cuts_all=True, swallows_speech=True):
            await _restart(site.livekit, seconds=1)
            await eventually(site.machines[0].worker.is_ready)


async def disk(site, traffic):
    """Fill the spool's disk."""
    async with _flowing_onto_a_full_disk(site, traffic, "A full disk"):
        # Sessions go on, and others begin that cannot make a spool.
        await _until_over(traffic.in_progress())
        await asyncio.sleep(1)


async def disk_and_postgres(site, traffic):
    """Fill the spool's disk, and stop Postgres until conversations have ended without either."""

    def with_more_to_say():
        return [
            one
            for one in traffic.in_progress()
            if one.kind in (Kind.OWNER, Kind.CONSENTS) and all(line.role == "agent" for line in one.lines)
        ]

    async with _flowing_onto_a_full_disk(site, traffic, "A full disk, without Postgres"):
        # A spool keeps the block that it has until its next entry has landed.
        await asyncio.sleep(1)
        await eventually(with_more_to_say)
        async with _without_postgres(site, traffic):
            await site.stop_postgres()
            await _until_over(traffic.in_progress())
            await asyncio.sleep(_CLOSING_SECONDS)


async def drain(site, traffic):
    """SIGTERM the only worker, and start another. Calls that come between the two are turned away."""
    await site.have_machines(1)
    [machine] = site.machines
    async with traffic.flowing():
        held = len(traffic.in_progress())
        with traffic.fault(refuses=True):
            draining = asyncio.create_task(machine.drain(machine.worker))
            # Someone is sure to ring while no worker takes calls.
            await asyncio.sleep(0.5)
            late = traffic.caller(Kind.UNASKED)
            ended_well, *_ = await asyncio.gather(
                draining, late.converse(Script(Kind.UNASKED, 1)), machine.start_worker()
            )
    waited = min(late.record.greeted_at, late.record.ended_at) - late.record.began_at
    what = "turned away" if late.record.dropped else "greeted"
    figure = f"{held} in progress; a call that came meanwhile was {what} after {waited:.1f} s"
    _expect_no_drop(traffic, "A drained worker", figure, ended_well)


async def machines(site, traffic):
    """Two workers and two runners, on one Postgres and one LiveKit."""
    await site.have_machines(2)
    await _share_work(site, traffic, "Two machines")


async def machine(site, traffic):
    """SIGKILL every process of one of two machines. The other has to close its sessions."""
    await site.have_machines(2)
    async with traffic.flowing():
        first, *_ = await eventually(traffic.at_stake)
        dying = max(site.machines, key=lambda one: first.session_id in one.worker.jobs())
        with traffic.fault(victims=frozenset(dying.worker.jobs()), refuses=True, ends_runs_as={"lost"}):
            dying.kill()
            await asyncio.sleep(0.5)
    await eventually(lambda: _all_ended(site, traffic.played.faults[0].victims))
    # What had not reached Postgres is in its spool, and lands when the machine is back.
    await asyncio.gather(dying.start_worker(), dying.start_runner())


async def rolling(site, traffic):
    """Restart both machines' workers and runners, one machine after the other."""
    await site.have_machines(2)

    async def restart(machine, service, start):
        ended_well = await machine.drain(service)
        await start()
        return ended_well

    ended_well = []
    async with traffic.flowing():
        with traffic.fault():
            for one in site.machines:
                await traffic.ask_for_runs(2, scheduled=False)
                ended_well += await asyncio.gather(
                    restart(one, one.worker, one.start_worker), restart(one, one.runner, one.start_runner)
                )
    _expect_no_drop(traffic, "A rolling restart", "2 workers and 2 runners restarted", all(ended_well))


async def pgbouncer(site, traffic):
    """Two workers and two runners, through PgBouncer in transaction mode."""
    await site.have_machines(2, pooled=True)
    await _share_work(site, traffic, "Two machines through PgBouncer")
    # As when a connection that nobody has gets a notification.
    count = site.pooler.log.read_text(errors="replace").count(" WARNING ")
    traffic.played.targets.append(Target("PgBouncer's warnings", "none", str(count), not count))


ALL = {
    scene.__name__.replace("_", "-"): scene
    for scene in (
        *(job, worker, runner, models, mcp, postgres, livekit, disk, disk_and_postgres, drain, crowd.crowd),
        *phone_scenes.ALL,
        *(machines, machine, rolling, pgbouncer),
    )
}


async def _restart(program, seconds=_OUTAGE_SECONDS):
    program.kill_family()
    await asyncio.sleep(seconds)
    await program.start()


async def _with_runs_in_hand(machine, traffic):
    before = machine.work_done()[1]
    await traffic.ask_for_runs(2, scheduled=False)
    await eventually(lambda: machine.work_done()[1] >= before + 2)
    await asyncio.sleep(traffic.random.uniform(0, 2))


@contextlib.asynccontextmanager
async def _without_postgres(site, traffic):
    with traffic.fault(refuses=True, stops_tools=True):
        try:
            yield
        finally:
            await site.start_postgres()


@contextlib.asynccontextmanager
async def _flowing_onto_a_full_disk(site, traffic, measure):
    async def keep_full():
        """What a session frees is taken at once, as a growing log would take it."""
        while True:
            site.disk.fill()
            await asyncio.sleep(0.02)

    def refused():
        return site.machines[0].worker.log.read_text(errors="replace").count(os.strerror(errno.ENOSPC))

    if site.no_disk:
        raise site.no_disk
    await site.have_machines(1)
    before = refused()
    async with traffic.flowing():
        filling = asyncio.create_task(keep_full())
        try:
            with traffic.fault():
                yield
        finally:
            filling.cancel()
            site.disk.empty()
    count = refused() - before
    traffic.played.targets.append(Target(measure, "is really met", f"{count} sessions got ENOSPC", count > 0))


async def _until_over(conversations):
    await eventually(lambda: all(one.ended_at < time.monotonic() for one in conversations))


async def _all_ended(site, session_ids):
    async with site.database.operator() as scope:
        statement = "SELECT count(*) = 0 FROM sessions WHERE id = ANY($1) AND status = 'active'"
        return await scope.connection.fetchval(statement, list(session_ids))


async def _share_work(site, traffic, measure):
    before = [one.work_done() for one in site.machines]
    async with traffic.flowing():
        await traffic.ask_for_runs(_RUNS_TOGETHER, scheduled=True)
        await eventually(lambda: len(traffic.played.conversations) >= _CONVERSATIONS_TO_SHARE, seconds=None)
    sessions, runs = (
        [one.work_done()[kind] - done[kind] for one, done in zip(site.machines, before, strict=True)]
        for kind in (0, 1)
    )
    figure = (
        f"the workers had {sessions[0]} and {sessions[1]} sessions, the runners {runs[0]} and {runs[1]} runs"
    )
    target = "both workers and both runners do work"
    traffic.played.targets.append(Target(measure, target, figure, all(sessions + runs)))


def _expect_no_drop(traffic, measure, figure, ended_well):
    everyone = traffic.played.conversations
    dropped = len(list(checks.dropped_calls(traffic.played)))
    figure = (
        f"{dropped} of {len(everyone)} dropped; {figure}{'' if ended_well else '; an exit status was not 0'}"
    )
    traffic.played.targets.append(Target(measure, "drops no call", figure, ended_well and not dropped))
