"""As many calls at once as the worker takes, and one more."""

import asyncio
import contextlib
import time
from collections import Counter

import psutil

from benchmarks.chaos.installation import AT_ONCE
from benchmarks.chaos.record import Kind
from benchmarks.targets import Target

PER_CALL = 2
# They come in bursts of this many, to a worker with one idle process.
_BURST = 5
# A small machine is far past its capacity here. What is measured is connections, not speed.
_PATIENCE_SECONDS = 90


def connections(jobs, port):
    """How many connections each of these processes has to that port."""
    found = Counter()
    for session_id, process in jobs.items():
        with contextlib.suppress(psutil.Error):
            found[session_id] = sum(one.raddr[1:] == (port,) for one in process.net_connections("tcp4"))
    return found


async def crowd(site, traffic):
    """25 calls at once, while the command line connects. A 26th is turned away."""
    await site.have_machines(1)
    [machine] = site.machines
    all_leave, holding, most = asyncio.Event(), [], Counter()

    async def hold(caller):
        async with caller.connected():
            await caller.arrive_without_audio(_PATIENCE_SECONDS)
            await caller.stay(all_leave)

    def ring():
        holding.append(asyncio.create_task(hold(caller := traffic.caller(Kind.UNASKED))))
        return caller.record

    async def answered(records):
        nonlocal most
        while any(min(one.greeted_at, one.ended_at) > time.monotonic() for one in records):
            await asyncio.sleep(0.2)
        most |= await asyncio.to_thread(lambda: connections(machine.worker.jobs(), site.postgres().port))

    try:
        for _ in range(AT_ONCE // _BURST):
            await answered([ring() for _ in range(_BURST)])
        with traffic.fault(refuses=True):
            await answered([extra := ring()])
        listed = await machine.home.run("session", "list", "--json")
        async with site.database.operator() as scope:
            used, allowed, live = await scope.connection.fetchrow(
                "SELECT count(*), current_setting('max_connections')::int,"
                " (SELECT count(*) FROM sessions WHERE status = 'active' AND channel = 'phone')"
                " FROM pg_stat_activity WHERE backend_type = 'client backend'"
            )
    finally:
        all_leave.set()
        await asyncio.gather(*holding)
    worst = max(most.values(), default=0)
    traffic.played.targets.append(
        Target(
            f"{AT_ONCE} calls at once",
            f"at most {PER_CALL} Postgres connections a call, the command line connects, and one more is refused",
            f"{live} calls, at most {worst} each, {used} of {allowed} in all; "
            f"`session list` {'failed' if listed.status else 'answered'}; "
            f"one more was {'taken' if extra.session_id else 'refused'}",
            live == AT_ONCE and 0 < worst <= PER_CALL and not listed.status and not extra.session_id,
        )
    )
