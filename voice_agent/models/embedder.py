"""Text to vectors."""

from collections.abc import Sequence
from typing import Self

from knowledge.model_choices import ModelChoice, Stage
from voice_agent.models import endpoints
from voice_agent.models.keys import Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import LOCAL, Selection, label


class Embedder:
    def __init__(self, choice: ModelChoice, keys: Keys) -> None:
        # Stored with each vector: only vectors of the same name are compared.
        self.name = label(choice)
        self._model = choice.model or ""
        self._client = endpoints.client(choice, keys)

    @classmethod
    def selected(cls, selection: Selection, keys: Keys) -> Self | None:
        """None where this installation cannot embed at all."""
        [choice] = selection[Stage.EMBEDDINGS]
        return None if choice.provider == LOCAL and not catalog.extra_installed() else cls(choice, keys)

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        answer = await self._client.embeddings.create(model=self._model, input=list(texts))
        return [item.embedding for item in sorted(answer.data, key=lambda item: item.index)]

    async def aclose(self) -> None:
        await self._client.close()
