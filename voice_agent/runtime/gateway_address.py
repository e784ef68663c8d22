"""Where this home's gateway serves the carriers' routes."""

from voice_agent.runtime import addresses, loopback
from voice_agent.runtime.settings import Settings

_USUAL_PORT = 7810


def port(settings: Settings) -> int:
    """A tunnel leads to it, so a home keeps the one that it first got."""
    if settings.gateway_port:
        return settings.gateway_port
    kept = settings.home.run / "gateway.port"
    if not (kept.exists() and kept.read_text().isdecimal()):
        kept.write_text(str(loopback.free_port(_USUAL_PORT)))
    return int(kept.read_text())


def url(settings: Settings, bound: int | None = None) -> str:
    return f"http://{addresses.reached_at(settings.gateway_host)}:{bound or port(settings)}"
