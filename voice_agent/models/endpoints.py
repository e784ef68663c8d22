"""Clients for the servers that speak OpenAI's HTTP API: OpenAI itself, a compatible one, and the local one."""

import ssl
from functools import cache
from typing import NamedTuple

import httpx2
import openai

from knowledge.model_choices import ModelChoice
from policy.errors import UnavailableError
from policy.size_limits import MIB
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.selection import COMPATIBLE, LOCAL
from voice_agent.runtime import addresses, limited_responses, public_clients

OPENAI_API = (LOCAL, OPENAI, COMPATIBLE)
# A small machine may take this long to load a model and read a prompt for the first time.
LOCAL_SECONDS = 120.0
OPENAI_URL = "https://api.openai.com/v1"
# Over ten minutes of speech, or a streamed reply of about 100,000 tokens.
ANSWER_BYTES = 32 * MIB
_NO_KEY = "none"
_PLAIN_HEADERS = {
    "accept",
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "host",
    "transfer-encoding",
    "user-agent",
}


class Endpoint(NamedTuple):
    url: str
    key: str


def endpoint(choice: ModelChoice, keys: Keys) -> Endpoint:
    """A server gets the key that was named for it, so OpenAI's never goes to another by accident."""
    settings = keys.settings
    if choice.provider == LOCAL:
        if url := addresses.local_models_url(settings.home):
            return Endpoint(url, addresses.local_models_token(settings.home))
        raise UnavailableError("The local model server is not running.", "Restart `voice-agent dev`.")
    key = keys.named_by(choice)
    if choice.url:
        return Endpoint(choice.url, key or _NO_KEY)
    if key is None and (default := keys.get(OPENAI)):
        key = default.get_secret_value()
    if key is None and not settings.openai_base_url:
        raise UnavailableError(
            "This agent uses OpenAI, and there is no key.",
            "Set OPENAI_API_KEY, or run `voice-agent key set openai`.",
        )
    return Endpoint(settings.openai_base_url or OPENAI_URL, key or _NO_KEY)


def is_guarded(choice: ModelChoice) -> bool:
    """Without a URL of its own, a choice goes to a server of the operator's, which may be private."""
    return choice.public_only and bool(choice.url)


def deadline(choice: ModelChoice, keys: Keys) -> float:
    usual = keys.settings.model_deadline_seconds
    return max(usual, LOCAL_SECONDS) if choice.provider == LOCAL else usual


def http_client(choice: ModelChoice) -> httpx2.AsyncClient:
    # Connections are kept between turns: a new TLS handshake would be heard.
    limits = httpx2.Limits(max_connections=20, keepalive_expiry=120)
    if is_guarded(choice):
        http = httpx2.AsyncClient(
            transport=public_clients.Transport(certificates(), limits, own_network=choice.own_network)
        )
    else:
        http = httpx2.AsyncClient(verify=certificates(), limits=limits)
    return limited_responses.limit(http, ANSWER_BYTES)


def client(choice: ModelChoice, keys: Keys, http: httpx2.AsyncClient | None = None) -> openai.AsyncOpenAI:
    url, key = endpoint(choice, keys)
    http = http or http_client(choice)
    # A header of the operator's may be a credential, or name the project that pays.
    if plain := is_guarded(choice) or (keys.meter is not None and not keys.needs_operators(choice)):
        http.event_hooks["request"].append(_drop_operators_headers)
    return openai.AsyncOpenAI(
        base_url=url,
        api_key=key,
        max_retries=0,
        timeout=httpx2.Timeout(deadline(choice, keys), connect=5),
        # Given outright, it comes before one in OPENAI_CUSTOM_HEADERS.
        default_headers={"Authorization": f"Bearer {key}"} if plain else None,
        http_client=http,
    )


async def _drop_operators_headers(request: httpx2.Request) -> None:
    """OpenAI's client adds some from the environment: the organisation, the project, and any custom ones."""
    for name in set(request.headers) - _PLAIN_HEADERS:
        # The client reads its own back, to tell how a response is to be handed over.
        if not name.startswith("x-stainless-"):
            del request.headers[name]


@cache
def certificates() -> ssl.SSLContext:
    """Reading them blocks for a long time, so a job's process does it before it has a call."""
    return httpx2.create_ssl_context()
