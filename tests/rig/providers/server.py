"""What the stand-ins share."""

import math
import os
import struct

from aiohttp import web

from knowledge.model_choices import ModelChoice
from voice_agent.models.keys import Keys
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings

KEY = "the-providers-key"
_VARIABLES = (
    *("ANTHROPIC_", "ASSEMBLYAI_", "AZURE_", "CARTESIA_", "DEEPGRAM_", "ELEVEN_", "GROQ_"),
    *("GOOGLE_", "GEMINI_", "GCE_", "K_SERVICE"),
)


def isolate(monkeypatch, folder):
    """Hides a developer's own keys, and keeps Google's library from the cloud's metadata address."""
    for name in list(os.environ):
        if name.startswith(_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(folder))
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    for name in ("GCE_METADATA_HOST", "GCE_METADATA_IP"):
        monkeypatch.setenv(name, "127.0.0.1:9")


def stored(home, keys):
    settings = Settings(VOICE_AGENT_HOME=home)
    return Keys(settings, {name: addresses.vault(settings).seal(key) for name, key in keys.items()})


def tone(seconds, rate):
    count = int(seconds * rate)
    return struct.pack(f"<{count}h", *(int(8000 * math.sin(2765 * one / rate)) for one in range(count)))


class StandIn:
    """`async with` serves it on loopback. It accepts the key `KEY`, and `choice()` points a plugin at it."""

    provider: str
    # The plugin's option for the address, and what follows the port there.
    url_option = "base_url"
    path = ""

    def __init__(self):
        # The settings of each request that was accepted.
        self.requests = []

    def routes(self):
        raise NotImplementedError

    async def __aenter__(self):
        app = web.Application()
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}{self.path}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def choice(self, options=None, **fields):
        options = {self.url_option: self.url, **(options or {})}
        return ModelChoice(provider=self.provider, options=options, **fields)
