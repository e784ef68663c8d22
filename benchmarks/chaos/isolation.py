"""Nothing in a fault run may reach a real model, database or LiveKit."""

import os
from pathlib import Path

from voice_agent.runtime import environment


def leave_the_environment():
    """The caller then changes to an empty folder, which has no .env."""
    for name in set(os.environ) - {"VOICE_AGENT_CACHE"}:
        if name.startswith(("OPENAI_", "LIVEKIT_", "VOICE_AGENT_", "OTEL_", "DATABASE_URL")):
            del os.environ[name]
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[2])
    environment.bypass_proxies()
