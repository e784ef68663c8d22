"""Routes, and who may use them."""

import asyncio
import hmac
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler

from voice_agent.models.local.api.audio import MAX_UPLOAD, speech, transcriptions
from voice_agent.models.local.api.completions import completions, prefill
from voice_agent.models.local.api.embeddings import embeddings
from voice_agent.models.local.api.errors import error_body, openai_errors
from voice_agent.models.local.loaded import LoadedModels


def create_app(models: LoadedModels, token: str, ready: asyncio.Event) -> web.Application:
    expected = f"Bearer {token}".encode()

    @web.middleware
    async def authenticate(request: web.Request, handler: Handler) -> web.StreamResponse:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if request.match_info.handler is health or hmac.compare_digest(given, expected):
            return await handler(request)
        return web.json_response(
            error_body(401, "The token is missing or wrong.", "invalid_api_key"), status=401
        )

    async def health(_: web.Request) -> web.Response:
        if ready.is_set():
            return web.json_response({"status": "ready"})
        return web.json_response({"status": "loading"}, status=503)

    async def list_models(_: web.Request) -> web.Response:
        data = [
            {"id": name, "object": "model", "created": 0, "owned_by": "local"} for name in models.available()
        ]
        return web.json_response({"object": "list", "data": data})

    app = web.Application(middlewares=[authenticate, openai_errors], client_max_size=MAX_UPLOAD)
    app.router.add_get("/health", health)
    app.router.add_get("/v1/models", list_models)
    app.router.add_post("/v1/audio/transcriptions", partial(transcriptions, models))
    app.router.add_post("/v1/audio/speech", partial(speech, models))
    app.router.add_post("/v1/embeddings", partial(embeddings, models))
    app.router.add_post("/v1/chat/completions", partial(completions, models))
    app.router.add_post("/v1/chat/prefill", partial(prefill, models))
    return app
