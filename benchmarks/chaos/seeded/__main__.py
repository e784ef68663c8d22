"""Seeded calls on a virtual clock, each with faults at steps that its seed chooses."""

import argparse
import importlib
import json
import multiprocessing
import os
import re
import shutil
import signal
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.chaos import isolation
from benchmarks.chaos.seeded import batch, postgres_clock, summary
from benchmarks.chaos.seeded.plan import MOST_SEEDS, plan_of
from benchmarks.chaos.seeded.sabotage import sabotage
from benchmarks.targets import report
from knowledge.database import Database
from knowledge.migrate import migrate
from tests.rig.fixtures import Cluster, run
from tests.rig.home import UsedHome
from voice_agent.devstack import postgres

_BATCH = 250
# For each process. A call may have two.
_CONNECTIONS = 400
# Once here, and not in each batch.
_PRELOADED = (
    "voice_agent.worker.preload",
    "voice_agent.notifications.transport",
    "icalendar",
    "recurring_ical_events",
)


def options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos.seeded", description=__doc__)
    parser.add_argument(
        "--seeds",
        type=_seeds,
        nargs="+",
        default=[range(10_000)],
        metavar="FIRST[-LAST]",
        help="one alone also prints its conversation (default: 0-9999)",
    )
    parser.add_argument(
        "--results",
        type=lambda name: Path(name).resolve(),
        metavar="FILE",
        help="add to it, and skip the seeds that it has. Runs of different seeds may share one",
    )
    parser.add_argument("--summary", action="store_true", help="play nothing, and only sum up --results")
    parser.add_argument("--processes", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--sabotage", action="store_true", help="break the product, to see the checks fail")
    parser.add_argument("--keep", action="store_true", help="keep the logs and Postgres's files")
    return parser.parse_args()


def _seeds(text):
    found = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
    if not (found and int(found[1]) <= int(found[2] or found[1]) < MOST_SEEDS):
        raise argparse.ArgumentTypeError(f"write a seed or a range, like 7 or 0-999, below {MOST_SEEDS}")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


async def _make_template(cluster, processes):
    await cluster.relax()
    await cluster.execute(f"ALTER SYSTEM SET max_connections = {_CONNECTIONS * processes}")
    await cluster.execute(postgres_clock.SEARCH_PATH)
    url = await cluster.create("template0", "migrated")
    await cluster.execute(postgres_clock.INSTALL, url)
    async with Database(url) as database:
        await migrate(database)
    await postgres.stop(cluster.home.settings.home)
    cluster.url = await postgres.database_url(cluster.home.settings)


def _leave_signals_to_the_parent():
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _play(cluster, given, seeds):
    if given.sabotage:
        sabotage()
    name = f"seeds_{seeds[0]}"
    url, folder = run(cluster.create(name=name)), cluster.home.folder.parent / name
    # Another run may have played them meanwhile.
    seeds = sorted(set(seeds) - _read(given.results).keys())
    results = batch.play(url, folder, seeds) if seeds else []
    if given.results and any(one["wrong"] for one in results):
        shutil.copy(folder / "product.log", f"{given.results}.{name}.log")
    return name, results


def _read(file):
    lines = file.read_text().splitlines() if file and file.exists() else ()
    return {one["seed"]: one for one in map(json.loads, lines)}


def _results(folder, given, seeds):
    cluster = Cluster(UsedHome(folder / "servers"))
    try:
        run(_make_template(cluster, given.processes))
        for module in _PRELOADED:
            importlib.import_module(module)
        batches = [seeds[start : start + _BATCH] for start in range(0, len(seeds), _BATCH)]
        with multiprocessing.get_context("fork").Pool(
            given.processes, _leave_signals_to_the_parent, maxtasksperchild=1
        ) as pool:
            for name, results in pool.imap_unordered(partial(_play, cluster, given), batches):
                yield results
                if not given.keep:
                    run(cluster.execute(f"DROP DATABASE {name} WITH (FORCE)"))
                    shutil.rmtree(folder / name, ignore_errors=True)
    finally:
        run(postgres.stop(cluster.home.settings.home))


def main():
    given, began = options(), time.monotonic()
    wanted = sorted({seed for seeds in given.seeds for seed in seeds})
    results = _read(given.results)
    missing = [] if given.summary else [seed for seed in wanted if seed not in results]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    isolation.leave_the_environment()
    folder = Path(tempfile.mkdtemp(prefix="voice-agent-seeds-"))
    os.chdir(folder)
    try:
        for played in _results(folder, given, missing) if missing else ():
            for one in played:
                _show(one, whole=len(wanted) == 1)
                results[one["seed"]] = one
            # In one write, which another run's cannot cut into.
            with Path(given.results or os.devnull).open("ab", buffering=0) as file:
                file.write("".join(f"{json.dumps(one)}\n" for one in played).encode())
            print(f"{len(results)} seeds, {time.monotonic() - began:.0f} s", flush=True)
    except KeyboardInterrupt:
        print("Stopped. With --results, the same command goes on from here.")
    finally:
        print(f"The logs are in {folder}.") if given.keep else shutil.rmtree(folder)
    results |= _read(given.results)
    return report(summary.targets([results[seed] for seed in wanted if seed in results], len(wanted)))


def _show(result, *, whole):
    if whole:
        print(plan_of(result["seed"]), *result["script"], sep="\n")
    for check, sentences in result["wrong"].items():
        print(f"    seed {result['seed']}, {check.replace('_', ' ')}: {'; '.join(sentences)}")


if __name__ == "__main__":
    sys.exit(main())
