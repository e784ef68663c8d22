"""Text to vectors."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from knowledge.model_choices import ModelChoice, Stage
from voice_agent.models import endpoints
from voice_agent.models.keys import Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import LOCAL, Selection, label

# A provider refuses a text that is too long, and with it the whole batch.
_CHARACTERS = 4000


class Embedder(Protocol):
    # Stored with each vector: only vectors of the same name are compared.
    name: str

    async def embed(self, texts: Sequence[str]) -> list[list[float]]: ...

    async def aclose(self) -> None: ...


def selected(selection: Selection, keys: Keys) -> Embedder | None:
    """None where this installation cannot embed at all."""
    [choice] = selection[Stage.EMBEDDINGS]
    return None if choice.provider == LOCAL and not catalog.extra_installed() else Served(choice, keys)


class Served:
    def __init__(self, choice: ModelChoice, keys: Keys) -> None:
        self.name = label(choice)
        self._model = choice.model or ""
        self._client = endpoints.client(choice, keys)

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        inputs = [text[:_CHARACTERS] for text in texts]
        answer = await self._client.embeddings.create(model=self._model, input=inputs)
        return [item.embedding for item in sorted(answer.data, key=lambda item: item.index)]

    async def aclose(self) -> None:
        await self._client.close()


class InProcess:
    """The local model without its server, for a command. Its vectors are the same."""

    def __init__(self, choice: ModelChoice, cache: Path) -> None:
        from voice_agent.models.local.embedder import Embedder as Model  # needs the `local` extra

        self.name = label(choice)
        self._model = Model(catalog.location(cache, Stage.EMBEDDINGS, choice.model or ""), threads=1)
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        run = asyncio.get_running_loop().run_in_executor
        done = await asyncio.gather(
            *(run(self._threads, self._model.embed, text[:_CHARACTERS]) for text in texts)
        )
        return [vector.tolist() for vector, _ in done]

    async def aclose(self) -> None:
        self._threads.shutdown(cancel_futures=True)
