"""Text to vectors."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Protocol

import aiohttp
from pydantic import BaseModel, ValidationError

from knowledge.model_choices import ModelChoice, Stage
from policy import size_limits
from policy.errors import UnavailableError
from voice_agent.models import endpoints
from voice_agent.models.keys import Keys
from voice_agent.models.local import catalog
from voice_agent.models.meter import estimated_tokens
from voice_agent.models.selection import LOCAL, Selection, label, label_without_url
from voice_agent.runtime import public_clients

# A provider refuses a text that is too long, and with it the whole batch.
_CHARACTERS = 4000
# As JSON, with room for 8,000 dimensions.
_VECTOR_BYTES = 256 * 1024


class _Vector(BaseModel):
    index: int = 0
    embedding: list[float]


class _Usage(BaseModel):
    total_tokens: int | None = None


class _Answer(BaseModel):
    data: list[_Vector]
    usage: _Usage | None = None


class Embedder(Protocol):
    # Stored with each vector: only vectors of the same name are compared.
    name: str

    async def embed(self, texts: Sequence[str]) -> list[list[float]]: ...

    async def aclose(self) -> None: ...


def selected(selection: Selection, keys: Keys) -> Embedder | None:
    """None where this installation cannot embed at all."""
    [choice] = selection[Stage.EMBEDDINGS]
    return (
        None
        if choice.provider == LOCAL and not catalog.has_libraries(Stage.EMBEDDINGS)
        else Served(choice, keys)
    )


class Served:
    """Without OpenAI's client, whose work on each request would be a tenth of a turn's deadline."""

    def __init__(self, choice: ModelChoice, keys: Keys) -> None:
        self.name = label(choice)
        self.choice, self.settings = choice, keys.settings
        # Of all its requests so far.
        self.tokens = 0
        self._shown = label_without_url(choice)
        self._model = choice.model or ""
        self._meter = keys.meter if keys.needs_operators(choice) else None
        if self._meter:
            self._meter.check(Stage.EMBEDDINGS)
        url, key = endpoints.endpoint(choice, keys)
        self._url = f"{url}/embeddings"
        guarded = endpoints.is_guarded(choice)
        connector = (
            partial(public_clients.connector, own_network=choice.own_network)
            if guarded
            else aiohttp.TCPConnector
        )
        self._http = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {key}"},
            timeout=aiohttp.ClientTimeout(endpoints.deadline(choice, keys), connect=5),
            connector=connector(ssl=endpoints.certificates(), keepalive_timeout=120),
            trust_env=choice.provider != LOCAL and not guarded,
        )
        if self._meter:
            self._meter.open(self)

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        if self._meter:
            self._meter.check(Stage.EMBEDDINGS)
        texts = [text[:_CHARACTERS] for text in texts]
        try:
            async with self._http.post(self._url, json={"model": self._model, "input": texts}) as answer:
                if answer.status != 200:
                    raise UnavailableError(f"{self._shown} answered {answer.status}.")
                body = await size_limits.read(answer.content.iter_any(), _VECTOR_BYTES * (len(texts) + 1))
                given = _Answer.model_validate_json(body)
        except (aiohttp.ClientError, TimeoutError, ValidationError, size_limits.TooLargeError) as error:
            if refusal := public_clients.refusal_behind(error):
                raise UnavailableError(refusal.cause, refusal.remedy) from None
            raise UnavailableError(f"{self._shown} gave no usable answer ({type(error).__name__}).") from None
        tokens = (given.usage and given.usage.total_tokens) or estimated_tokens(sum(map(len, texts)))
        self.tokens += tokens
        if self._meter:
            self._meter.add(tokens=tokens)
        return [item.embedding for item in sorted(given.data, key=lambda item: item.index)]

    async def aclose(self) -> None:
        await self._http.close()
        if self._meter:
            await self._meter.close(self)


class InProcess:
    """The local model without its server, for a command. Its vectors are the same."""

    def __init__(self, choice: ModelChoice, cache: Path) -> None:
        from voice_agent.models.local.embedder import Embedder as Model  # noqa: PLC0415 (needs the `local` extra)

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
