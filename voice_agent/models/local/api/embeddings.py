"""Embeddings."""

import base64
from typing import Annotated, Literal

from aiohttp import web
from pydantic import BaseModel, Field

from policy.errors import InvalidInputError
from voice_agent.models.local.loaded import LoadedModels


class EmbeddingsRequest(BaseModel):
    model: str
    input: str | Annotated[list[str], Field(min_length=1, max_length=2048)]
    encoding_format: Literal["float", "base64"] = "float"
    dimensions: int | None = None


async def embeddings(models: LoadedModels, request: web.Request) -> web.Response:
    asked = EmbeddingsRequest.model_validate_json(await request.read())
    embedder = await models.embedder(asked.model)
    data, tokens = [], 0
    # Queued text by text, so that a live turn's query gets in between those of an import.
    for index, text in enumerate([asked.input] if isinstance(asked.input, str) else asked.input):
        vector, read = await models.run("embeddings", embedder.embed, text)
        if asked.dimensions not in (None, len(vector)):
            raise InvalidInputError(f"{asked.model} has {len(vector)} dimensions.", "Leave `dimensions` out.")
        packed = asked.encoding_format == "base64"
        value = base64.b64encode(vector.astype("<f4").tobytes()).decode() if packed else vector.tolist()
        data.append({"object": "embedding", "index": index, "embedding": value})
        tokens += read
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return web.json_response({"object": "list", "model": asked.model, "data": data, "usage": usage})
