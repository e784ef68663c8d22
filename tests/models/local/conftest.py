import asyncio
import os
import secrets
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import openai
import pytest

from voice_agent.models.local import catalog
from voice_agent.models.local.install import install
from voice_agent.runtime.home import default_cache


@dataclass(frozen=True)
class LocalModels:
    url: str
    token: str
    cache: Path


@pytest.fixture(scope="session")
def local_models() -> Iterator[LocalModels]:
    """A running model server with the default models loaded."""
    cache = Path(os.environ.get("VOICE_AGENT_CACHE") or default_cache())
    for stage, model in catalog.DEFAULTS.items():
        asyncio.run(install(cache, stage, model))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_urlsafe()
    command = [sys.executable, "-m", "voice_agent.models.local", f"--port={port}", f"--cache={cache}"]
    command += [f"--preload={stage}={model}" for stage, model in catalog.DEFAULTS.items()]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, env=os.environ | {"VOICE_AGENT_LOCAL_MODELS_TOKEN": token}) as server:
        try:
            deadline = time.monotonic() + 300
            while server.poll() is None and time.monotonic() < deadline:
                with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/health", timeout=10):
                    break
                time.sleep(0.1)
            else:
                pytest.fail("The local model server did not start.")
            yield LocalModels(f"http://127.0.0.1:{port}/v1", token, cache)
        finally:
            server.terminate()


@pytest.fixture
async def client(local_models: LocalModels) -> AsyncIterator[openai.AsyncOpenAI]:
    async with openai.AsyncOpenAI(
        base_url=local_models.url, api_key=local_models.token, max_retries=0
    ) as client:
        yield client
