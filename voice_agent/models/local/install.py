"""Put a model in the cache: download, verify, convert, and only then give its folder its name."""

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from rich import filesize

from policy.errors import NotFoundError, UnavailableError
from voice_agent.models.local import catalog, hub
from voice_agent.models.local.progress import progress, say

# The most that a stage's converted model adds on disk, as a share of the download.
_CONVERTED_SHARE = {"stt": 0.3, "llm": 0.6}


async def install(cache: Path, stage: str, model: str) -> Path:
    """Return the model's location, downloading it unless it is there. Other processes may do the same."""
    target = catalog.location(cache, stage, model)
    if catalog.is_installed(cache, stage, model):
        return target
    if catalog.is_own_file(stage, model):
        raise NotFoundError(f"There is no file at {model}.", "Give the absolute path of a .gguf file.")
    if stage in _CONVERTED_SHARE and not catalog.has_libraries(stage):
        raise UnavailableError(
            f"{model} needs libraries that are not installed.", "Run: pip install 'voice-agent[local]'"
        )
    try:
        _make_readable_folder(target.parent)
        async with _only_installer(target):
            if not target.is_dir():
                await _build(stage, model, target)
    except OSError as error:
        raise UnavailableError(
            f"Cannot write {model} to {target.parent}: {error.strerror or error}.",
            "Check the folder's permissions and free space, or set VOICE_AGENT_CACHE to another folder.",
        ) from error
    return target


def _make_readable_folder(folder: Path) -> None:
    """Whatever the umask, other users can read what is made here. Existing folders keep their modes."""
    if not folder.is_dir():
        _make_readable_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)


@asynccontextmanager
async def _only_installer(target: Path) -> AsyncIterator[None]:
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    announced = False
    while True:
        try:
            lock.acquire(blocking=False)
            break
        except Timeout:
            if not announced:
                say(f"Waiting for another download of {target.name} to finish.")
                announced = True
            await asyncio.sleep(0.2)
    try:
        yield
    finally:
        lock.release()


async def _build(stage: str, model: str, target: Path) -> None:
    source = catalog.source(stage, model)
    work = catalog.workplace(target)
    parts, originals, converted = work / "parts", work / "originals", work / "converted"
    for leftover in (originals, converted):
        shutil.rmtree(leftover, ignore_errors=True)

    async with hub.connect() as http:
        files = await hub.describe(http, source)
        for folder in (parts, originals, converted):
            folder.mkdir(parents=True, exist_ok=True)
        for stale in set(parts.iterdir()) - {file.partial(parts) for file in files}:
            stale.unlink()
        total = sum(file.size for file in files)
        present = sum(file.bytes_in(parts) for file in files)
        _check_space(model, work, total - present + int(total * _CONVERTED_SHARE.get(stage, 0)))
        resuming = f", of which {filesize.decimal(present)} is here already" if present else ""
        say(f"Downloading {model} from {source.repository}: {filesize.decimal(total)}{resuming}.")
        with progress(model, total) as report:
            finished = 0

            def on_bytes(count: int) -> None:
                report(finished + count)

            for file in files:
                await hub.download(http, file, parts, on_bytes)
                finished += file.size

    if stage in _CONVERTED_SHARE:
        # Linked, not moved: an interrupted conversion must not cost the download.
        for file in files:
            (originals / file.name).symlink_to(file.partial(parts).absolute())
        say(f"Converting {model} for this machine.")
        await _convert(stage, model, originals, converted)
    else:
        for file in files:
            file.partial(parts).rename(converted / file.name)
    size = await asyncio.to_thread(_seal, converted)
    converted.rename(target)
    shutil.rmtree(work)
    say(f"Installed {model}: {filesize.decimal(size)} in {target}.")


def _check_space(model: str, folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise UnavailableError(
            f"Installing {model} takes {filesize.decimal(needed)}, "
            f"and {folder.parent} has {filesize.decimal(free)} free.",
            "Free some space, choose a smaller model, or set VOICE_AGENT_CACHE to a folder on another disk.",
        )


async def _convert(stage: str, model: str, originals: Path, converted: Path) -> None:
    """In a process of its own, which can be stopped at once and gives its memory back."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "voice_agent.models.local.convert", stage, model, originals, converted),
        # Never written to: the converter ends when it closes, however this process dies.
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    assert process.stderr is not None
    try:
        complaints = (await process.stderr.read()).decode(errors="replace").strip().splitlines()
        await process.wait()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        reason = complaints[-1] if complaints else f"exit status {process.returncode}"
        raise UnavailableError(
            f"Converting {model} failed ({reason}).",
            "Check free memory and disk space, then run the command again: the download is kept.",
        )


def _seal(folder: Path) -> int:
    """Make the files readable by all and durable before the folder counts as installed; return their size."""
    folder.chmod(0o755)
    for path in folder.iterdir():
        path.chmod(0o644)
        with path.open("rb") as file:
            os.fsync(file.fileno())
    return sum(path.stat().st_size for path in folder.iterdir())
