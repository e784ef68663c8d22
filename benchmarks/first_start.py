"""`make dev` on a clean machine: this commit against the released one."""

import argparse
import asyncio
import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.rooms.released import RELEASED, THIS_TREE
from benchmarks.targets import Target, report
from voice_agent.devstack import children

_MOST_RATIO = 0.6
_MOST_SILENCE = 10
_GIVE_UP_SECONDS = 3600
# The user's indexes, proxies, certificates and mirrors are kept. Whatever would spare a start some work is not.
_DROPPED = ("VOICE_AGENT_", "LIVEKIT_", "OPENAI_", "DATABASE_URL", "PYTHON", "VIRTUAL_ENV", "MAKE", "MFLAGS")
_KEPT = "VOICE_AGENT_LIVEKIT_DOWNLOAD_URL"
_EMPTY_FOLDERS = {
    "VOICE_AGENT_HOME": "home",
    "VOICE_AGENT_CACHE": "cache",
    "XDG_CACHE_HOME": "caches",
    "PIP_CACHE_DIR": "caches/pip",
    "UV_CACHE_DIR": "caches/uv",
    "npm_config_cache": "caches/npm",
    "GOCACHE": "caches/go-build",
    "GOMODCACHE": "caches/go-modules",
    "HF_HOME": "caches/huggingface",
}


class Start(NamedTuple):
    seconds: float
    processor_seconds: float
    longest_silence: float
    built_livekit: bool


async def targets(keep_in: Path | None = None) -> list[Target]:
    print(
        "First start: `make dev` runs in a fresh clone with empty caches until it says that it is ready, first at "
        "HEAD and then at the released commit. A silence is the time between two lines of its output in a pipe."
    )
    if on_path := shutil.which("livekit-server"):
        print(f"Neither has to install livekit-server, since {on_path} is on PATH.")
    with tempfile.TemporaryDirectory(prefix="first-start-") as temporary:
        # Started by root, Postgres would otherwise be taken from the system's cache.
        Path(temporary).chmod(0o755)
        folder = keep_in or Path(temporary)
        # Whichever goes second may find that a caching proxy has been warmed for it.
        now = await first_start("HEAD", folder / "head")
        then = await first_start(RELEASED, folder / "released")
    ratio = now.seconds / then.seconds
    how = "built livekit-server" if now.built_livekit else "did not have to build livekit-server"
    return [
        Target(
            "First start against the released commit",
            f"{_MOST_RATIO}",
            f"{ratio:.2f}: {now.seconds:.0f} s against {then.seconds:.0f} s, with {now.processor_seconds:.0f} "
            f"against {then.processor_seconds:.0f} s of processor time; it {how}",
            ratio <= _MOST_RATIO,
        ),
        Target(
            "Longest silence during the first start",
            f"{_MOST_SILENCE} s",
            f"{now.longest_silence:.1f} s; the released commit {then.longest_silence:.1f} s",
            now.longest_silence <= _MOST_SILENCE,
        ),
    ]


async def first_start(commit: str, folder: Path) -> Start:
    clone, log = folder / "clone", folder / "output.log"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", THIS_TREE, clone], check=True)
    subprocess.run(["git", "-C", clone, "checkout", "--quiet", "--detach", commit], check=True)
    environment = {n: value for n, value in os.environ.items() if n == _KEPT or not n.startswith(_DROPPED)}
    environment |= {name: str(folder / below) for name, below in _EMPTY_FOLDERS.items()}
    # What an earlier start has left to be written would slow this one.
    os.sync()
    began, busy, times = time.monotonic(), _busy_seconds(), [0.0]
    make = await asyncio.create_subprocess_exec(
        *("make", "dev"),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=clone,
        env=environment,
        start_new_session=True,
        # A shell ignores it in what it starts in the background, and that would be inherited.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        with log.open("w", buffering=1) as output:
            async with asyncio.timeout(_GIVE_UP_SECONDS):
                async for line in make.stdout:
                    times.append(time.monotonic() - began)
                    output.write(f"{times[-1]:6.1f} {line.decode(errors='replace')}")
                    if line.startswith(b"Ready."):
                        silence = max(later - earlier for earlier, later in itertools.pairwise(times))
                        built = "Building livekit-server" in log.read_text()
                        return Start(times[-1], _busy_seconds() - busy, silence, built)
        raise SystemExit(f"`make dev` failed at {commit}:\n{log.read_text()[-3000:]}")
    finally:
        if make.returncode is None:
            process = psutil.Process(make.pid)
            # To the whole group, as from a terminal.
            os.killpg(make.pid, signal.SIGINT)
            await children.end(process, signal.SIGCONT, 90)
        await make.wait()


def _busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.first_start", description=__doc__)
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="A new folder for the clones and their output."
    )
    keep = parser.parse_args().keep
    if keep and keep.exists():
        parser.error(f"{keep} exists already")
    # Like Ctrl-C, so that the `make dev` under way is stopped too.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    return report(asyncio.run(targets(keep and keep.absolute())))


if __name__ == "__main__":
    sys.exit(main())
