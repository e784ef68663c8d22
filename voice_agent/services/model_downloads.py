"""Downloads of local models through the API. One that a restart interrupts has to be asked for again."""

import asyncio
import contextlib
import logging
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel

from knowledge.model_choices import Stage
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from voice_agent.models.local import catalog
from voice_agent.models.selection import INSTALL_EXTRA
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

# By the model's folder. Each says whether it succeeded.
_tasks: dict[Path, asyncio.Task[bool]] = {}


class State(StrEnum):
    READY = "ready"
    MISSING = "missing"
    DOWNLOADING = "downloading"
    FAILED = "failed"
    # The `local` extra is not installed.
    UNSUPPORTED = "unsupported"


class Progress(BaseModel, frozen=True):
    state: State
    downloaded_bytes: int = 0


def is_ready(cache: Path, stage: Stage, model: str) -> bool:
    try:
        return catalog.has_libraries(stage) and catalog.is_installed(cache, stage.served_as, model)
    except OSError:  # such as a name that is too long for a folder's
        return False


def progress(cache: Path, stage: Stage, model: str) -> Progress:
    target = _folder(cache, stage, model)
    if is_ready(cache, stage, model):
        return Progress(state=State.READY)
    if not (task := _tasks.get(target)):
        return Progress(state=State.MISSING if catalog.has_libraries(stage) else State.UNSUPPORTED)
    if task.done():
        return Progress(state=State.MISSING if task.cancelled() or task.result() else State.FAILED)
    size = 0
    # The files are moved away when the last has come.
    with contextlib.suppress(OSError):
        size = sum(
            part.stat().st_size
            for part in (catalog.workplace(target) / "originals").rglob("*")
            if part.is_file()
        )
    return Progress(state=State.DOWNLOADING, downloaded_bytes=size)


def start(cache: Path, stage: Stage, model: str) -> Progress:
    """One at a time, since converting a model takes the memory that conversations need."""
    now = progress(cache, stage, model)
    if now.state is State.UNSUPPORTED:
        raise RefusedError("This server cannot run local models.", f"{INSTALL_EXTRA} on it.")
    if now.state in (State.READY, State.DOWNLOADING):
        return now
    if not all(task.done() for task in _tasks.values()):
        raise RefusedError("Another model is being downloaded.", "Try again when it has finished.")
    _tasks.clear()
    _tasks[_folder(cache, stage, model)] = asyncio.create_task(_download(cache, stage.served_as, model))
    return progress(cache, stage, model)


async def wait_until_downloaded(settings: Settings, models: Sequence[tuple[Stage, str]]) -> None:
    """Wait until they are there. A download goes on if its waiter leaves."""
    for stage, model in models:
        if start(settings.cache, stage, model).state is State.READY:
            continue
        if not await asyncio.shield(_tasks[_folder(settings.cache, stage, model)]):
            raise UnavailableError(f"{model} could not be downloaded.", "The server's log says why.")


def _folder(cache: Path, stage: Stage, model: str) -> Path:
    """Only of the catalogue's models, so that nobody learns here which files the server has."""
    if stage is Stage.REALTIME:
        raise InvalidInputError("There is no local realtime model.", "Use the provider `openai`.")
    catalog.source(stage.served_as, model)
    return catalog.location(cache, stage.served_as, model)


async def _download(cache: Path, stage: Stage, model: str) -> bool:
    try:
        from voice_agent.models.local.install import install  # noqa: PLC0415 (needs the `local` extra)

        await install(cache, stage, model)
    except Exception:
        # Only to the log: the error names the operator's folders.
        logger.exception("The download of %s failed", model)
        return False
    return True
