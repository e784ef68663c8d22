"""Builds a program with the Go on PATH or conda-forge's, and leaves nothing of the build behind."""

import asyncio
import contextlib
import fcntl
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from policy.errors import UnavailableError
from voice_agent.devstack import children, conda, locks
from voice_agent.runtime.progress import last_line, step

_GO = (1, 26)
_FOLDERS = {
    "GOBIN": "bin",
    "GOPATH": "path",
    "GOMODCACHE": "modules",
    "GOCACHE": "objects",
    "GOTMPDIR": "tmp",
}
# The compiler collects its garbage less often, as long as it stays within this much memory.
_COLLECTOR = {"GOGC": "400", "GOMEMLIMIT": "1GiB"}


@dataclass(frozen=True)
class Program:
    name: str
    # About how many it has, for the progress that is shown.
    packages: int
    # What to do if it cannot be built.
    otherwise: str


async def install(
    cache: Path, program: Program, arguments: Sequence[str], source: Path | None = None
) -> Path:
    """Runs `go install`, and gives the folder that it installed into.

    That is among files that are kept until `clean`, so that an interrupted build goes on where it was.
    """
    work = _workplace(cache, program)
    (work / "tmp").mkdir(parents=True, exist_ok=True)
    folders = {name: str(work / folder) for name, folder in _FOLDERS.items()}
    environment = {**_COLLECTOR, **os.environ, **folders, "CGO_ENABLED": "0", "GOWORK": "off"}
    (log := work / "build.log").unlink(missing_ok=True)
    async with locks.held(_in_use(cache), "Go to be removed", shared=True):
        specs = [f"go-nocgo >={_GO[0]}.{_GO[1]}"]
        go = _recent_go() or await conda.install(cache, "go", specs, program.otherwise) / "bin/go"
        # It would lead a Go from conda-forge to another Go's library.
        if go.is_relative_to(cache):
            environment.pop("GOROOT", None)
        command = ["install", "-v", "-modcacherw", "-ldflags=-s -w", *arguments]
        child = children.spawn([go, "-C", source or work, *command], environment, log)
        try:
            with step(program.name) as building:
                while child.poll() is None:
                    building.text = f"{program.name}: {_how_far(log, program)}"
                    await asyncio.sleep(0.2)
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
    if child.returncode:
        raise UnavailableError(
            f"{program.name} could not be built ({last_line(log)}).",
            f"See {log} and try again, or {program.otherwise}.",
        )
    return work / "bin"


def clean(cache: Path, program: Program) -> None:
    """Go itself is left to another build that is using it."""
    shutil.rmtree(_workplace(cache, program), ignore_errors=True)
    with contextlib.suppress(BlockingIOError, FileNotFoundError), _in_use(cache).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(conda.prefix(cache, "go"), ignore_errors=True)


def _in_use(cache: Path) -> Path:
    return cache / "programs" / "go-in-use.lock"


def _workplace(cache: Path, program: Program) -> Path:
    return cache / "programs" / f"{program.name}.build"


def _how_far(log: Path, program: Program) -> str:
    lines = log.read_bytes().splitlines()
    modules = sum(line.startswith(b"go: ") for line in lines)
    if compiled := len(lines) - modules:
        return f"{min(compiled / program.packages, 0.99):.0%} compiled"
    return f"fetching module {modules or 1}"


def _recent_go() -> Path | None:
    if (go := shutil.which("go")) is None:
        return None
    answer = subprocess.run([go, "version"], capture_output=True, text=True, cwd="/", check=False)
    version = re.search(r"go(\d+)\.(\d+)", answer.stdout)
    return Path(go).absolute() if version and tuple(map(int, version.groups())) >= _GO else None
