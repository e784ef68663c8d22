"""Provides the SIP client of registered lines, which is shipped as Go source."""

import asyncio
import hashlib
import os
import shutil
from pathlib import Path

from telephony.registration.process import SOURCE
from voice_agent.devstack import go_build, locks
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings

NAME = "voice-agent-sip"
_PROGRAM = go_build.Program(NAME, 305, f"build {SOURCE} with Go and put {NAME} on PATH")


def found(cache: Path) -> Path | None:
    if on_path := shutil.which(NAME):
        return Path(on_path).absolute()
    return program if (program := _installed_at(cache)).exists() else None


async def install(settings: Settings) -> Path:
    """The program on PATH, else the one that is built here from this release's source."""
    cache = settings.cache
    if program := found(cache):
        return program
    async with locks.installing(cache, NAME):
        if program := found(cache):
            return program
        say("Building the SIP client with Go, once. It takes about a minute.")
        arguments = ["-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false", "."]
        draft = await go_build.install(cache, _PROGRAM, arguments, SOURCE) / NAME
        draft.chmod(0o755)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        program = draft.rename(_installed_at(cache))
        await asyncio.to_thread(go_build.clean, cache, _PROGRAM)
    return program


def _installed_at(cache: Path) -> Path:
    digest = hashlib.sha256()
    for path in sorted([*SOURCE.glob("*.go"), SOURCE / "go.mod", SOURCE / "go.sum"]):
        digest.update(path.read_bytes())
    return cache / "programs" / f"{NAME}-{digest.hexdigest()[:12]}"
