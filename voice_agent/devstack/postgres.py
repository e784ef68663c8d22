"""The embedded Postgres. Any command starts it, and it runs until `stop`, or until `dev` ends."""

import asyncio
import contextlib
import hashlib
import os
import pwd
import shutil
import signal
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from policy.errors import UnavailableError
from voice_agent.devstack import children, conda, locks
from voice_agent.runtime import addresses, loopback
from voice_agent.runtime.home import SYSTEM_CACHE, Home
from voice_agent.runtime.progress import last_line
from voice_agent.runtime.settings import Settings

# Data files belong to a major version: a later one needs an upgrade step, not a change here.
PROGRAM = "postgres-18"
_SPECS = ("postgresql 18.*", "pgvector >=0.8,<0.9")
_USER = "voice_agent"
_START_SECONDS = 120
_OPTIONS = {
    "listen_addresses": loopback.HOST,
    # A socket's path would be too long in a deep home, and unreachable in a private one.
    "unix_socket_directories": "",
    # By default an error is logged with its statement and its row, which may be speech.
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
    "log_checkpoints": "off",
    "jit": "off",
}


class Server(NamedTuple):
    process: psutil.Process
    port: int
    state: str


async def install(cache: Path) -> Path:
    if os.geteuid() == 0 and not _open_to_all(cache):
        cache = SYSTEM_CACHE
    return await conda.install(cache, PROGRAM, _SPECS, "set DATABASE_URL to a Postgres with pgvector") / "bin"


async def database_url(settings: Settings) -> str:
    """DATABASE_URL, else that of the embedded server, which is started if need be."""
    if settings.database_url:
        return settings.database_url.get_secret_value()
    home = settings.home
    server = running(home)
    if server is None or server.state != "ready":
        programs = await install(settings.cache)
        async with locks.held(home.run / "postgres.lock", "another process that is starting Postgres"):
            server = await _start(home, programs)
    password = addresses.postgres_password(home)
    return f"postgresql://{_USER}:{password}@{loopback.HOST}:{server.port}/postgres?sslmode=disable"


def running(home: Home) -> Server | None:
    """The home's own server. Its lock file is not trusted: the id in it may be another process's by now."""
    try:
        lines = (home.root / "postgres" / "data" / "postmaster.pid").read_text().splitlines()
        process = psutil.Process(int(lines[0]))
        if _marker(home) in " ".join(process.cmdline()):
            return Server(process, int(lines[3]), lines[7].strip() if lines[7:] else "starting")
    except (OSError, ValueError, IndexError, psutil.Error):
        return None
    return None


async def stop(home: Home) -> bool:
    """Whether it was running."""
    async with locks.held(home.run / "postgres.lock", "another process that is starting Postgres"):
        if (server := running(home)) is None:
            return False
        # SIGINT is Postgres's fast shutdown; after SIGQUIT it recovers from its log.
        for number in (signal.SIGINT, signal.SIGQUIT):
            with contextlib.suppress(psutil.NoSuchProcess):
                server.process.send_signal(number)
            for _ in range(600):
                if not children.alive(server.process):
                    return True
                await asyncio.sleep(0.05)
    return True


async def _start(home: Home, programs: Path) -> Server:
    folder = home.folder("postgres")
    if not (folder / "data").exists():
        await _create(home, programs)
    port_file = folder / "port"
    child, failures = None, 0
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_START_SECONDS):
            while (server := running(home)) is None or server.state != "ready":
                if server is None and (child is None or child.poll() is not None):
                    # Another home may have taken the port between the probe and the start.
                    if child and (failures := failures + 1) == 3:
                        raise _failed(home, "start")
                    (folder / "data" / "postmaster.pid").unlink(missing_ok=True)
                    # The same port as last time keeps a saved `db url` working.
                    last = port_file.read_text() if port_file.exists() else ""
                    port = loopback.free_port(int(last) if last.isdecimal() else 0)
                    port_file.write_text(str(port))
                    options = [f"--{name}={value}" for name, value in _OPTIONS.items()]
                    child = _spawn(
                        home, programs / "postgres", "data", f"--port={port}", _marker(home), *options
                    )
                await asyncio.sleep(0.05)
            return server
    raise _failed(home, "start in time")


async def _create(home: Home, programs: Path) -> None:
    folder = home.folder("postgres")
    draft, password = f"data.{os.getpid()}.new", folder / "password"
    for abandoned in folder.glob("data.*.new"):
        shutil.rmtree(abandoned, ignore_errors=True)
    password.write_text(addresses.postgres_password(home))
    if user := _unprivileged_user(folder):
        os.chown(password, user.pw_uid, user.pw_gid)
    child = _spawn(
        home,
        programs / "initdb",
        draft,
        f"--username={_USER}",
        "--pwfile={folder}/password",
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--locale=C",
        "--locale-provider=builtin",
        "--builtin-locale=C.UTF-8",
        "--no-instructions",
    )
    try:
        while child.poll() is None:
            await asyncio.sleep(0.05)
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        password.unlink()
    if child.returncode:
        raise _failed(home, "create its data folder")
    (folder / draft).rename(folder / "data")


def _spawn(home: Home, program: Path, data: str, *arguments: str) -> "subprocess.Popen[bytes]":
    folder = home.folder("postgres")
    user = _unprivileged_user(folder)
    with _opened(folder) as descriptor, home.log("postgres").open("ab") as log:
        # That user may not pass through a private home. An inherited descriptor leads straight to the folder.
        reachable = f"/proc/self/fd/{descriptor}" if user else str(folder)
        try:
            return subprocess.Popen(
                [
                    program,
                    "-D",
                    f"{reachable}/{data}",
                    *(a.replace("{folder}", reachable) for a in arguments),
                ],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
                pass_fds=[descriptor] if user else [],
                user=user and user.pw_uid,
                group=user and user.pw_gid,
                extra_groups=[] if user else None,
                start_new_session=True,
            )
        except OSError as error:
            raise UnavailableError(
                f"{program} cannot be run: {error.strerror}.",
                f"Delete {program.parent.parent} to have it installed again, or set DATABASE_URL.",
            ) from error


def _unprivileged_user(folder: Path) -> pwd.struct_passwd | None:
    """Postgres refuses to run as root."""
    if os.geteuid() != 0:
        return None
    if owner := folder.stat().st_uid:
        return pwd.getpwuid(owner)
    for name in ("postgres", "nobody"):
        with contextlib.suppress(KeyError):
            user = pwd.getpwnam(name)
            # A home that root copied or restored.
            for path in (folder, *folder.rglob("*")):
                os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
            return user
    raise UnavailableError(
        "Postgres cannot run as root, and there is no user `postgres` or `nobody`.",
        "Add one, run as another user, or set DATABASE_URL.",
    )


@contextlib.contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _open_to_all(folder: Path) -> bool:
    folder = folder.resolve()
    return all(path.stat().st_mode & stat.S_IXOTH for path in (folder, *folder.parents) if path.exists())


def _marker(home: Home) -> str:
    # By inode, so that a home is still known after it was renamed, and its copy is not taken for it.
    folder = (home.root / "postgres").stat()
    digest = hashlib.sha256(f"{folder.st_dev}:{folder.st_ino}".encode()).hexdigest()
    return f"--cluster_name=voice-agent-{digest[:12]}"


def _failed(home: Home, what: str) -> UnavailableError:
    log = home.log("postgres")
    fatal = [line for line in log.read_text(errors="replace").splitlines()[-10:] if "FATAL" in line]
    return UnavailableError(
        f"Postgres did not {what} ({fatal[-1] if fatal else last_line(log)}).", f"See {log}."
    )
