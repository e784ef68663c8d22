"""Where this home's LiveKit and model server are, and the keys to them."""

import secrets
from dataclasses import dataclass, field

from knowledge.secrets import Vault
from policy.errors import UnavailableError
from voice_agent.runtime import processes
from voice_agent.runtime.home import Home
from voice_agent.runtime.loopback import HOST
from voice_agent.runtime.settings import Settings

LOCAL_LIVEKIT_KEY = "voice-agent"
CONSOLE = "serve"


@dataclass(frozen=True)
class LiveKit:
    url: str
    key: str
    secret: str = field(repr=False)


def livekit(settings: Settings) -> LiveKit | None:
    """The configured server, else the local one if it is running."""
    if settings.livekit_url and settings.livekit_api_key and settings.livekit_api_secret:
        secret = settings.livekit_api_secret.get_secret_value()
        return LiveKit(settings.livekit_url, settings.livekit_api_key, secret)
    if local := processes.find(settings.home, "livekit"):
        return LiveKit(f"ws://{HOST}:{local.port}", LOCAL_LIVEKIT_KEY, livekit_secret(settings.home))
    return None


def running_livekit(settings: Settings) -> LiveKit:
    if server := livekit(settings):
        return server
    raise UnavailableError("LiveKit is not running.", "Start `voice-agent dev`, or set LIVEKIT_URL.")


def console_url(settings: Settings) -> str | None:
    """The configured one, else the local one if it is running."""
    server = processes.find(settings.home, CONSOLE)
    if settings.console_url or not (server and server.port):
        return settings.console_url
    return f"http://{reached_at(settings.console_host)}:{server.port}"


def reached_at(bound: str) -> str:
    """The host in a URL of this machine's, for a server that is bound to this address."""
    host = {"0.0.0.0": HOST, "": HOST, "::": "::1"}.get(bound, bound)
    return f"[{host}]" if ":" in host else host


def livekit_secret(home: Home) -> str:
    return home.secret("livekit", _generated)


def local_redis(home: Home) -> dict[str, str]:
    """As LiveKit's server and its SIP bridge are configured with it."""
    if (server := processes.find(home, "valkey")) is None:
        raise UnavailableError("Valkey is not running.", "Restart `voice-agent dev`.")
    return {"address": f"{HOST}:{server.port}", "password": valkey_password(home)}


def valkey_password(home: Home) -> str:
    return home.secret("valkey", _generated)


def local_models_url(home: Home) -> str | None:
    server = processes.find(home, "models")
    return f"http://{HOST}:{server.port}/v1" if server else None


def local_models_token(home: Home) -> str:
    return home.secret("local-models", _generated)


def postgres_password(home: Home) -> str:
    return home.secret("postgres", _generated)


def secret_key(settings: Settings) -> str:
    configured = settings.secret_key and settings.secret_key.get_secret_value()
    return configured or settings.home.secret("secret-key", _generated)


def second_secret_keys(settings: Settings) -> list[str]:
    """None or one."""
    return [settings.second_secret_key.get_secret_value()] if settings.second_secret_key else []


def vault(settings: Settings) -> Vault:
    return Vault(secret_key(settings), *second_secret_keys(settings))


def _generated() -> str:
    return secrets.token_hex(32)
