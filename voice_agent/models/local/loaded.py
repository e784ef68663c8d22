"""The models in memory: each is loaded once, on first use, and works off the event loop."""

import asyncio
import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import psutil

from policy.errors import NotFoundError, UnavailableError, VoiceAgentError
from voice_agent.models.local import catalog
from voice_agent.models.local.chat.model import ChatModel
from voice_agent.models.local.tts import Voice
from voice_agent.runtime import resources

if TYPE_CHECKING:
    from voice_agent.models.local.embedder import Embedder
    from voice_agent.models.local.stt import Transcriber

logger = logging.getLogger(__name__)

T = TypeVar("T")


class LoadedModels:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._loads: dict[tuple[str, str], asyncio.Task[Any]] = {}
        # One thread for each stage: a long transcription never holds up speech, and espeak is not re-entrant.
        self._workers = {stage: ThreadPoolExecutor(1, stage) for stage in catalog.DEFAULTS}
        self._threads = _usable_cores()

    def available(self) -> list[str]:
        names = {name for stage in catalog.DEFAULTS for name in catalog.installed(self._cache, stage)}
        return sorted(names | {name for _, name in self._loads})

    async def transcriber(self, name: str) -> "Transcriber":
        return cast("Transcriber", await self.load("stt", name))

    async def chat(self, name: str) -> ChatModel:
        model = cast(ChatModel, await self.load("llm", name))
        if not model.is_running:
            logger.warning("%s has stopped; loading it again", name)
            self._loads.pop(("llm", name), None)
            await model.close()
            model = cast(ChatModel, await self.load("llm", name))
        return model

    async def voice(self, name: str) -> Voice:
        return cast(Voice, await self.load("tts", name))

    async def embedder(self, name: str) -> "Embedder":
        return cast("Embedder", await self.load("embeddings", name))

    async def run(self, stage: str, work: Callable[..., T], *arguments: Any) -> T:
        with ExitStack() as pauses:
            # Someone is waiting for speech, while a chat model writes faster than its words are spoken.
            for load in self._loads.values() if stage in ("stt", "tts") else ():
                if load.done() and not load.cancelled() and isinstance(model := load.result(), ChatModel):
                    pauses.enter_context(model.paused())
            return await asyncio.get_running_loop().run_in_executor(self._workers[stage], work, *arguments)

    async def load(self, stage: str, name: str) -> object:
        if (stage, name) not in self._loads:
            if not catalog.is_installed(self._cache, stage, name):
                if catalog.is_own_file(stage, name):
                    raise NotFoundError(
                        f"There is no file at {name}.", "Give the absolute path of a .gguf file."
                    )
                raise NotFoundError(
                    f"The model {name} is not installed.", "Run `voice-agent model download`."
                )
            self._loads[stage, name] = asyncio.create_task(self._open(stage, name))
        # Others wait for the same load, so one client's leaving must not cancel it.
        return await asyncio.shield(self._loads[stage, name])

    async def close(self) -> None:
        """End the chat models' processes, also those that are still loading."""
        loads = list(self._loads.values())
        for load in loads:
            load.cancel()
        models = await asyncio.gather(*loads, return_exceptions=True)
        await asyncio.gather(*(model.close() for model in models if isinstance(model, ChatModel)))

    async def _open(self, stage: str, name: str) -> object:
        path = catalog.location(self._cache, stage, name)
        try:
            if stage == "llm":
                own = catalog.is_own_file(stage, name)
                file = path if own else path / "model.gguf"
                model: object = await ChatModel.load(file, self._threads, self._saved_prompts(), own=own)
            else:
                model = await self.run(stage, _open, stage, path, self._threads)
        except Exception as error:
            del self._loads[stage, name]
            if isinstance(error, VoiceAgentError):
                raise
            raise UnavailableError(
                f"Cannot load {name}: {error}.", f"Delete {path} and run `voice-agent model download`."
            ) from error
        logger.info("Loaded %s", name)
        return model

    def _saved_prompts(self) -> Path | None:
        """None when the cache is read-only or another user's, which only makes the first turn slower."""
        folder = self._cache / "prompts"
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError:
            return None
        return folder if os.access(folder, os.W_OK) else None


def _open(stage: str, path: Path, threads: int) -> object:
    """Only the voice's libraries are sure to be installed."""
    if stage == "stt":
        from voice_agent.models.local.stt import Transcriber  # noqa: PLC0415

        return Transcriber(path, threads)
    if stage == "embeddings":
        from voice_agent.models.local.embedder import Embedder  # noqa: PLC0415

        return Embedder(path, threads)
    return Voice(path, threads)


def _usable_cores() -> int:
    """Hyper-threads do not speed these models up, and neither do more than about eight cores."""
    allowed = max(1, int(min(one.cores for one in resources.processors())))
    return min(psutil.cpu_count(logical=False) or allowed, allowed, 8)
