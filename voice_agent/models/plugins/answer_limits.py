"""The limit on a provider's answer, for plugins that make their own requests. None of them has a setting for it."""

import contextlib

import openai
from livekit.agents.utils import http_context

from voice_agent.models.endpoints import ANSWER_BYTES
from voice_agent.runtime import limited_responses

_MIDDLEWARES = (limited_responses.middleware(ANSWER_BYTES),)


def limit_answers(model: object) -> None:
    # A model that is built only to check its settings has no session.
    with contextlib.suppress(RuntimeError):
        http_context.http_session()._middlewares = _MIDDLEWARES  # noqa: SLF001
    if isinstance(client := getattr(model, "_client", None), openai.AsyncOpenAI):
        limited_responses.limit(client._client, ANSWER_BYTES)  # noqa: SLF001
