"""A few of the seeded calls of `make chaos`, on the product as it is and on one that is broken on purpose."""

import asyncio
import json
import socket
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import pytest

from benchmarks.chaos.seeded import checks, jobs
from benchmarks.chaos.seeded.plan import Trouble, plan_of


def played(results, *arguments):
    command = [
        sys.executable,
        "-m",
        "benchmarks.chaos.seeded",
        "--processes=1",
        "--results",
        results,
        *arguments,
    ]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "targets met" in ran.stdout, ran.stderr
    return ran, [json.loads(line) for line in results.read_text().splitlines()]


@pytest.mark.slow
def test_calls_with_faults_meet_every_target_and_a_run_goes_on_from_its_results(tmp_path):
    ran, results = played(tmp_path / "results", "--seeds", "9-12", "18", "25")
    assert ran.returncode == 0, ran.stdout

    again, same = played(tmp_path / "results", "--seeds", "12")
    assert (same, "figure: 1, with 0 faults" in again.stdout) == (results, True)

    summed, same = played(tmp_path / "results", "--seeds", "9-13", "--summary")
    assert (same, "figure: 4, with" in summed.stdout, summed.returncode) == (results, True, 1)


@pytest.mark.slow
def test_each_check_fails_on_a_product_that_is_broken(tmp_path):
    ran, results = played(tmp_path / "results", "--seeds", "12", "18", "--sabotage")

    assert ran.returncode == 1
    assert {check for one in results for check in one["wrong"]} == {
        "words_without_consent",
        "lost_turns",
        "wrong_messages",
        "wrong_bookings",
        "wrong_notifications",
        "wrong_inbox_items",
    }


def test_a_call_that_gets_nowhere_without_a_fault_stays_open_or_cannot_be_played_is_wrong():
    call = SimpleNamespace(
        plan=plan_of(12), struck=[], errors=[KeyError()], caller=SimpleNamespace(promises=1)
    )

    assert len(list(checks.unfinished(call, SimpleNamespace(open_sessions={call.plan.caller_id})))) == 3


async def test_a_job_that_is_killed_while_it_connects_loses_its_socket(clock):
    loop, job = asyncio.get_running_loop(), SimpleNamespace(dead=False, tasks=set())

    async def connect():
        jobs.JOB.set(job)
        job.dead = True
        await loop.sock_connect(client, server.getsockname())

    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as client:
        client.setblocking(False)
        with jobs.kept_apart({}, clock):
            connecting = asyncio.create_task(connect())
            await asyncio.sleep(0.01)
        # An open one would be ready at each turn of the loop, and the clock would never jump again.
        assert client.fileno() == -1
        connecting.cancel()


def test_a_seed_always_has_the_same_plan_and_each_fault_meets_each_move():
    plans = [plan_of(seed) for seed in range(10_000)]
    met = Counter((fault.trouble, fault.move) for plan in plans for fault in plan.faults)

    assert plans[:50] == [plan_of(seed) for seed in range(50)]
    assert all(met[trouble, move] for trouble in Trouble for move in range(8))
