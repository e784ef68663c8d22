"""Put a model in the cache: download, verify, convert, and only then give its folder its name."""

import asyncio
import os
import shutil
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from rich import filesize

from policy.errors import NotFoundError, UnavailableError
from voice_agent.models.local import catalog, hub
from voice_agent.runtime.home import make_readable_folder
from voice_agent.runtime.progress import Step, say, step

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
        make_readable_folder(target.parent)
        with step(f"installing {model}") as installing:
            async with _only_installer(target):
                if not target.is_dir():
                    await _build(stage, model, target, installing)
    except OSError as error:
        raise UnavailableError(
            f"Cannot write {model} to {target.parent}: {error.strerror or error}.",
            "Check the folder's permissions and free space, or set VOICE_AGENT_CACHE to another folder.",
        ) from error
    return target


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


async def _build(stage: str, model: str, target: Path, installing: Step) -> None:
    source = catalog.source(stage, model)
    files = await hub.describe(source)
    work = catalog.workplace(target)
    originals, converted = work / "originals", work / "converted"
    # Of an earlier try, only whole downloads are of use.
    for leftover in set(work.rglob("*")) - {originals / file.path for file in files}:
        if not leftover.is_dir():
            leftover.unlink(missing_ok=True)
    converted.mkdir(parents=True, exist_ok=True)

    missing = [file for file in files if not await hub.is_complete(file, originals)]
    total, needed = sum(file.size for file in files), sum(file.size for file in missing)
    _check_space(model, work, needed + int(total * _CONVERTED_SHARE.get(stage, 0)))
    kept = f", of which {filesize.decimal(total - needed)} is here already" if needed < total else ""
    say(f"Downloading {model} from {source.repository}: {filesize.decimal(total)}{kept}.")
    advance = _counter(installing, model, needed)
    for file in missing:
        await hub.download(file, originals, advance)

    if stage in _CONVERTED_SHARE:
        installing.text = f"converting {model}"
        await _convert(stage, model, originals, converted)
    else:
        for path in (originals / file.path for file in files):
            path.rename(converted / path.name)
    size = await asyncio.to_thread(_seal, converted)
    converted.rename(target)
    shutil.rmtree(work)
    say(f"Installed {model}: {filesize.decimal(size)} in {target}.")


def _counter(installing: Step, model: str, total: int) -> Callable[[int], None]:
    """A function that takes how many more of the `total` bytes have arrived."""
    done, began = 0, time.monotonic()

    def advance(count: int) -> None:
        nonlocal done
        done += count
        minutes = (time.monotonic() - began) * (total - done) / max(done, 1) / 60
        left = f", {minutes:.0f} min left" if done and minutes >= 1 else ""
        installing.text = f"{model}: {done / max(total, 1):.0%} of {filesize.decimal(total)}{left}"

    return advance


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
