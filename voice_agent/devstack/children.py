"""Starting a service's process so that it cannot be left behind, and ending one with all that it started."""

import asyncio
import contextlib
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from policy.errors import UnavailableError
from voice_agent.runtime import parent_death

_LOG_BYTES = 10 * 1024 * 1024


def spawn(
    command: Sequence[str | Path], environment: Mapping[str, str], log: Path
) -> "subprocess.Popen[bytes]":
    """In a session of its own: Ctrl-C reaches the supervisor alone, which stops services in order."""
    if log.exists() and log.stat().st_size > _LOG_BYTES:
        log.replace(log.with_suffix(".log.1"))
    with log.open("ab") as output:
        try:
            return subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=environment,
                start_new_session=True,
                preexec_fn=_die_with_parent if sys.platform == "linux" else None,
            )
        except OSError as error:
            raise UnavailableError(
                f"{command[0]} cannot be run: {error.strerror}.", "Replace or remove it."
            ) from error


async def end(process: psutil.Process, number: signal.Signals, seconds: float) -> None:
    """Ask first. What is left of it and its descendants after that time is killed."""
    family = [process]
    with contextlib.suppress(psutil.NoSuchProcess):
        family += process.children(recursive=True)
        process.send_signal(number)
    await _gone([process], seconds)
    for member in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
    await _gone(family, 5)


def alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


async def _gone(processes: Sequence[psutil.Process], seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while any(map(alive, processes)):
                await asyncio.sleep(0.05)


def _die_with_parent() -> None:
    parent_death.send_me(signal.SIGINT)
    # A shell ignores it in what it starts in the background, and that would be inherited.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
