"""The key under which a home's stored keys, servers and lines are encrypted."""

from pathlib import Path

from knowledge.secrets import Vault
from voice_agent.runtime.settings import Settings

UNLOCKS = "stored provider keys, MCP servers and lines"


def path_in(settings: Settings) -> Path:
    return settings.home.folder("secrets") / "secret-key"


def place(settings: Settings) -> str:
    return "VOICE_AGENT_SECRET_KEY" if settings.secret_key else str(path_in(settings))


def check_of(key: str, installation: object) -> str:
    return Vault(key).digest(f"backup of {installation}")
