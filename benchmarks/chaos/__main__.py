"""Breaks each part of an installation while it has calls, and compares its clients with what it stored."""

import argparse
import asyncio
import contextlib
import logging
import math
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.chaos import checks, evidence, isolation, scenes, soak, summary
from benchmarks.chaos.installation import AT_ONCE, Installation
from benchmarks.chaos.programs import PYTHON
from benchmarks.chaos.record import Played
from benchmarks.chaos.traffic import Traffic
from benchmarks.targets import Target, report
from policy.errors import VoiceAgentError

_PARTS = ("rooms", "seeds", "soak")
_SCENE_SECONDS = 240
_CONVERSATION_SECONDS = 5
_STOPPED = 130


def options():
    listed = "\n".join(f"  {name:18} {scene.__doc__}" for name, scene in scenes.ALL.items())
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.chaos",
        description=__doc__,
        epilog=f"scenes:\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=_PARTS,
        help="scenes in real rooms, seeded calls and the soak (default: all, or `rooms` with --scenes)",
    )
    parser.add_argument("--scenes", nargs="+", choices=scenes.ALL, metavar="SCENE")
    parser.add_argument("--seeds", default="0-9999", metavar="FIRST-LAST", help="see benchmarks.chaos.seeded")
    parser.add_argument("--soak-minutes", type=_count(900), default=60)
    parser.add_argument("--conversations", type=_count(2000), default=200, help="at least, over all scenes")
    # More would starve the voice detector, and a turn would not be transcribed within the second that it has.
    lanes = min(5, len(os.sched_getaffinity(0)) + 1)
    parser.add_argument("--at-once", type=_count(AT_ONCE - 5), default=lanes, help="conversations at a time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="say how each conversation ended")
    parser.add_argument("--keep", action="store_true", help="keep the homes and logs, as after a miss")
    given = parser.parse_args()
    given.parts = given.parts or (["rooms"] if given.scenes else _PARTS)
    given.scenes = given.scenes or list(scenes.ALL)
    return given


def _count(most):
    def count(text):
        if not 0 < int(text) <= most:
            raise argparse.ArgumentTypeError(f"it must be from 1 to {most}")
        return int(text)

    return count


async def play(site, name, given, count):
    played, began = Played(name), time.monotonic()
    traffic = Traffic(site, played, random.Random(f"{given.seed} {name}"), count, given.at_once)
    searching = asyncio.create_task(evidence.keep_searching(site, played.evidence))
    try:
        async with asyncio.timeout(_SCENE_SECONDS + count * _CONVERSATION_SECONDS):
            await scenes.ALL[name](site, traffic)
    except (VoiceAgentError, TimeoutError) as error:
        played.targets.append(
            Target(f"The scene {name}", "is played", str(error) or "it took too long", False)
        )
    finally:
        searching.cancel()
    await evidence.gather(site, played)
    dropped = sum(one.dropped is not None for one in played.conversations)
    print(
        f"{name:18} {len(played.conversations):3} conversations, {dropped} cut or turned away, "
        f"{len(played.tasks)} tasks, {time.monotonic() - began:.0f} s",
        flush=True,
    )
    for one in played.conversations if given.verbose else ():
        print(f"    {one.number} {one.kind}, {one.ended_at - one.began_at:.0f} s: {one.dropped or 'whole'}")
    _print_what_is_wrong(played)
    return played


def _print_what_is_wrong(played):
    for check in checks.ALL:
        for wrong in check(played):
            print(f"    {check.__name__.replace('_', ' ')}: {wrong}", flush=True)


async def in_rooms(site, given):
    names = [name for name in scenes.ALL if name in given.scenes]
    flowing = [name for name in names if name != "crowd"]
    count = math.ceil((given.conversations - AT_ONCE * ("crowd" in names)) / max(1, len(flowing)))
    played = [await play(site, name, given, max(1, count)) for name in names]
    return summary.targets(played, given.conversations)


async def soaking(site, given):
    _print_what_is_wrong(played := await soak.soak(site, given.soak_minutes))
    return summary.targets([played], given.soak_minutes)


def with_an_installation(part, given):
    """Returns the exit status."""

    async def run():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
        async with Installation(folder).running() as site:
            return await part(site, given)

    folder, status, began = Path(tempfile.mkdtemp(prefix="voice-agent-chaos-")), 1, time.monotonic()
    try:
        with contextlib.chdir(folder):
            targets = asyncio.run(run())
        print(f"\nSeed {given.seed}, {time.monotonic() - began:.0f} s.\n")
        status = report(targets)
    except VoiceAgentError as error:
        print(error, file=sys.stderr)
    except (KeyboardInterrupt, asyncio.CancelledError):
        status = _STOPPED
    finally:
        if given.keep or status == 1:
            print(f"The homes and logs are in {folder}.")
        else:
            shutil.rmtree(folder)
    return status


def main():
    given, status = options(), 0
    isolation.leave_the_environment()
    # The clients would report each of their attempts to reconnect.
    logging.getLogger("livekit").setLevel(logging.CRITICAL)
    for part in (one for one in _PARTS if one in given.parts and status != _STOPPED):
        print(f"\n== {part} ==\n", flush=True)
        if part == "seeds":
            # It forks, which a process that has been in a room cannot.
            command = [*PYTHON, "benchmarks.chaos.seeded", "--seeds", given.seeds]
            with subprocess.Popen(command) as seeded:
                status = max(status, abs(_wait_for(seeded)))
        else:
            status = max(status, with_an_installation(in_rooms if part == "rooms" else soaking, given))
    return status


def _wait_for(child):
    try:
        return child.wait()
    except KeyboardInterrupt:
        # It has had the same Ctrl-C, and stops its Postgres.
        child.wait()
        return _STOPPED


if __name__ == "__main__":
    sys.exit(main())
