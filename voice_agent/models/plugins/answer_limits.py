"""The limit on a provider's answer, for plugins that make their own requests. None of them has a setting for it."""

import contextlib
from typing import Any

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
    elif (gemini := getattr(client, "_api_client", None)) is not None:
        # Each request gets the first, which is made anew from the second after a broken connection.
        gemini._async_client_session_request_args["middlewares"] = _MIDDLEWARES  # noqa: SLF001
        gemini._http_options.async_client_args = {"middlewares": _MIDDLEWARES}  # noqa: SLF001


def limit_grpc_messages(transport: Any) -> None:
    """For a class of Google Cloud's transports. They lift gRPC's own limit, and the plugin makes them as it goes."""
    create, name = transport.create_channel, "grpc.max_receive_message_length"

    def limited(*given: Any, options: Any = (), **more: Any) -> Any:
        return create(*given, options=list((dict(options) | {name: ANSWER_BYTES}).items()), **more)

    transport.create_channel = staticmethod(limited)
