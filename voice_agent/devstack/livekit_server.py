"""livekit-server: where its program comes from, and how it is configured for one home."""

import asyncio
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import yaml

from policy.errors import UnavailableError
from voice_agent.devstack import conda, locks
from voice_agent.devstack.progress import last_line, say
from voice_agent.runtime import addresses, loopback
from voice_agent.runtime.home import Home

# The last release that `go install` accepts: later ones have `replace` lines in their go.mod.
VERSION = "1.13.5"
_PACKAGE = f"github.com/livekit/livekit-server/cmd/server@v{VERSION}"
_GO = (1, 26)
_OTHERWISE = "put livekit-server on PATH, or set LIVEKIT_URL"
_REPORT_SECONDS = 15


def found(cache: Path) -> Path | None:
    if on_path := shutil.which("livekit-server"):
        return Path(on_path).absolute()
    return _installed_at(cache) if _installed_at(cache).exists() else None


async def install(cache: Path) -> Path:
    if program := found(cache):
        return program
    async with locks.installing(cache, "livekit-server"):
        if not found(cache):
            await _build(cache)
    return _installed_at(cache)


def write_config(home: Home) -> tuple[Path, int]:
    """The committed configuration, with free ports in place of taken ones. Returns it and the main port."""
    packaged = Path(__file__).with_name("livekit.yaml")
    source = packaged if packaged.exists() else Path(__file__).parents[2] / "livekit.yaml"
    config = yaml.safe_load(source.read_text("utf-8"))
    config["port"] = loopback.free_port(config["port"])
    config["rtc"]["udp_port"] = loopback.free_port(config["rtc"]["udp_port"], socket.SOCK_DGRAM)
    config["redis"] = addresses.local_redis(home)
    path = home.run / "livekit.yaml"
    path.write_text(yaml.safe_dump(config))
    return path, config["port"]


def _installed_at(cache: Path) -> Path:
    return cache / "programs" / f"livekit-server-{VERSION}"


async def _build(cache: Path) -> None:
    go = (
        _recent_go()
        or await conda.install(cache, "go", [f"go-nocgo >={_GO[0]}.{_GO[1]}"], _OTHERWISE) / "bin/go"
    )
    # Kept until the build succeeds, so that an interrupted one goes on where it was.
    work = cache / "programs" / "livekit-server.build"
    (work / "tmp").mkdir(parents=True, exist_ok=True)
    folders = {
        "GOBIN": "bin",
        "GOPATH": "path",
        "GOMODCACHE": "modules",
        "GOCACHE": "objects",
        "GOTMPDIR": "tmp",
    }
    environment = os.environ | {name: str(work / folder) for name, folder in folders.items()}
    environment["CGO_ENABLED"] = "0"
    # It would lead a Go from conda-forge to another Go's library.
    if go.is_relative_to(cache):
        environment.pop("GOROOT", None)
    say(
        f"Building livekit-server {VERSION} with Go, once. It takes a few minutes and about 1.5 GB for a while."
    )
    with (log := work / "build.log").open("wb") as output:
        child = subprocess.Popen(
            [go, "install", "-modcacherw", "-ldflags=-s -w", "-v", _PACKAGE],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=work,
            env=environment,
            start_new_session=True,
        )
    try:
        await _report_until_done(child, work, log)
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
    if child.returncode:
        raise UnavailableError(
            f"livekit-server could not be built ({last_line(log)}).",
            f"See {log} and try again, or {_OTHERWISE}.",
        )
    (work / "bin" / "server").rename(_installed_at(cache))
    shutil.rmtree(work, ignore_errors=True)
    shutil.rmtree(conda.prefix(cache, "go"), ignore_errors=True)
    say(f"Installed livekit-server ({_installed_at(cache).stat().st_size / 1e6:.0f} MB).")


async def _report_until_done(child: "subprocess.Popen[bytes]", work: Path, log: Path) -> None:
    reported = time.monotonic()
    while child.poll() is None:
        await asyncio.sleep(0.2)
        if time.monotonic() - reported >= _REPORT_SECONDS:
            reported = time.monotonic()
            archives = list((work / "modules" / "cache" / "download").rglob("*.zip"))
            megabytes = sum(archive.stat().st_size for archive in archives) / 1e6
            compiled = sum(not line.startswith(b"go: ") for line in log.read_bytes().splitlines())
            say(f"  {len(archives)} modules downloaded ({megabytes:.0f} MB), {compiled} packages compiled")


def _recent_go() -> Path | None:
    if (go := shutil.which("go")) is None:
        return None
    answer = subprocess.run([go, "version"], capture_output=True, text=True, cwd="/", check=False)
    version = re.search(r"go(\d+)\.(\d+)", answer.stdout)
    return Path(go).absolute() if version and tuple(map(int, version.groups())) >= _GO else None
