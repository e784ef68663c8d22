"""Builds livekit-server with Go, for a machine that cannot have the published program."""

import asyncio
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

from policy.errors import UnavailableError
from voice_agent.devstack import children, conda
from voice_agent.runtime.progress import last_line, say, step

_GO = (1, 26)
_OTHERWISE = "put livekit-server on PATH, or set LIVEKIT_URL"
_PACKAGES = 790
# Inlining is much of the compiler's work, so it is kept for the code that audio passes through.
_MEDIA_PACKAGES = (
    "std",
    "golang.org/x/crypto/...",
    "golang.org/x/sys/...",
    "github.com/pion/...",
    "github.com/livekit/mediatransportutil/...",
    "github.com/livekit/livekit-server/pkg/sfu/...",
)
_FLAGS = (
    "-modcacherw",
    "-ldflags=-s -w",
    # The linker drops the debugging data, so the compiler need not make it.
    "-gcflags=all=-dwarf=false -l",
    *(f"-gcflags={pattern}=-dwarf=false" for pattern in _MEDIA_PACKAGES),
)
_FOLDERS = {
    "GOBIN": "bin",
    "GOPATH": "path",
    "GOMODCACHE": "modules",
    "GOCACHE": "objects",
    "GOTMPDIR": "tmp",
}
# The compiler collects its garbage less often, as long as it stays within this much memory.
_COLLECTOR = {"GOGC": "400", "GOMEMLIMIT": "1GiB"}


async def build(cache: Path, version: str) -> Path:
    """The program, among files that are kept until `clean`, so that an interrupted build goes on where it was."""
    go = (
        _recent_go()
        or await conda.install(cache, "go", [f"go-nocgo >={_GO[0]}.{_GO[1]}"], _OTHERWISE) / "bin/go"
    )
    work = _workplace(cache)
    (work / "tmp").mkdir(parents=True, exist_ok=True)
    folders = {name: str(work / folder) for name, folder in _FOLDERS.items()}
    environment = {**_COLLECTOR, **os.environ, **folders, "CGO_ENABLED": "0"}
    # It would lead a Go from conda-forge to another Go's library.
    if go.is_relative_to(cache):
        environment.pop("GOROOT", None)
    say(
        f"Building livekit-server {version} with Go, once. It takes a few minutes and about 1 GB for a while."
    )
    (log := work / "build.log").unlink(missing_ok=True)
    package = f"github.com/livekit/livekit-server/cmd/server@v{version}"
    child = children.spawn([go, "-C", work, "install", "-v", *_FLAGS, package], environment, log)
    try:
        with step("livekit-server") as building:
            while child.poll() is None:
                building.text = f"livekit-server: {_how_far(log)}"
                await asyncio.sleep(0.2)
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
    if child.returncode:
        raise UnavailableError(
            f"livekit-server could not be built ({last_line(log)}).",
            f"See {log} and try again, or {_OTHERWISE}.",
        )
    return work / "bin" / "server"


def clean(cache: Path) -> None:
    for folder in (_workplace(cache), conda.prefix(cache, "go")):
        shutil.rmtree(folder, ignore_errors=True)


def _workplace(cache: Path) -> Path:
    return cache / "programs" / "livekit-server.build"


def _how_far(log: Path) -> str:
    lines = log.read_bytes().splitlines()
    modules = sum(line.startswith(b"go: ") for line in lines)
    compiled = len(lines) - modules
    return (
        f"{min(compiled / _PACKAGES, 0.99):.0%} compiled" if compiled else f"fetching module {modules or 1}"
    )


def _recent_go() -> Path | None:
    if (go := shutil.which("go")) is None:
        return None
    answer = subprocess.run([go, "version"], capture_output=True, text=True, cwd="/", check=False)
    version = re.search(r"go(\d+)\.(\d+)", answer.stdout)
    return Path(go).absolute() if version and tuple(map(int, version.groups())) >= _GO else None
