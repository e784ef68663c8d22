"""llama.cpp's server, run inside this process and spoken to over loopback.

HTTP rather than xllamacpp's blocking calls: it needs no thread for each request, and closing the connection
stops the work even while the prompt is still being read.
"""

import asyncio
import json
import secrets
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import aiohttp
import xllamacpp

from policy.errors import InvalidInputError, UnavailableError

# Each slot remembers its last prompt, so the conversation and the tool router never evict each other.
REPLY_SLOT = 0
ROUTER_SLOT = 1
ROUTER_CONTEXT = 2048


@dataclass
class Usage:
    """Tokens summed over the engine's requests for one completion."""

    prompt: int = 0
    cached: int = 0
    completion: int = 0

    def add(self, timings: dict[str, Any]) -> None:
        self.prompt += timings["prompt_n"] + timings["cache_n"]
        self.cached += timings["cache_n"]
        self.completion += timings["predicted_n"]

    def reset(self) -> None:
        self.prompt = self.cached = self.completion = 0


class Engine:
    def __init__(self, server: Any, key: str, fingerprint: str) -> None:
        self._server = server
        self._http = aiohttp.ClientSession(
            server.listening_address,
            headers={"Authorization": f"Bearer {key}"},
            timeout=aiohttp.ClientTimeout(),
            # llama.cpp drops idle connections after a few seconds, which would race with their reuse.
            connector=aiohttp.TCPConnector(force_close=True),
        )
        # Differs whenever a saved prompt would no longer be valid.
        self.fingerprint = fingerprint

    @classmethod
    async def start(cls, file: Path, context: int, threads: int, saved_prompts: Path | None) -> Self:
        key = secrets.token_urlsafe(32)
        params = xllamacpp.CommonParams()
        params.model.path = str(file)
        params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
        params.ui = params.endpoint_slots = False
        params.offline = True
        # Its warnings and errors quote the prompt.
        params.verbosity = -1
        params.n_parallel, params.kv_unified, params.n_ctx = 2, True, context + ROUTER_CONTEXT
        params.cache_idle_slots = False
        params.cache_ram_mib = 512
        # A cancelled request is noticed between batches.
        params.n_batch = params.n_ubatch = 64
        params.prefill_assistant = False
        params.fit_params = False
        if saved_prompts is not None:
            params.slot_save_path = f"{saved_prompts}/"
        for cpu in (params.cpuparams, params.cpuparams_batch):
            cpu.n_threads, cpu.poll = threads, 0
        try:
            server = await asyncio.to_thread(xllamacpp.Server, params)
        except RuntimeError as error:
            raise UnavailableError(
                f"llama.cpp cannot load {file}.",
                "Check that it is a complete GGUF chat model that fits in memory.",
            ) from error
        status = file.stat()
        return cls(server, key, f"{file} {status.st_size} {status.st_mtime_ns} {xllamacpp.__version__}")

    async def properties(self) -> Any:
        async with self._http.get("/props", raise_for_status=True) as response:
            return await response.json()

    async def post(self, path: str, body: dict[str, Any]) -> Any:
        async with self._request(path, body) as response:
            return await response.json()

    async def stream(self, path: str, body: dict[str, Any]) -> AsyncGenerator[Any]:
        async with self._request(path, body | {"stream": True}) as response:
            async for line in response.content:
                if line.startswith(b"data: {"):
                    event = json.loads(line.removeprefix(b"data: "))
                    if "error" in event:
                        raise _failure(event["error"])
                    yield event

    async def count_tokens(self, text: str) -> int:
        return len((await self.post("/tokenize", {"content": text}))["tokens"])

    @asynccontextmanager
    async def _request(self, path: str, body: dict[str, Any]) -> AsyncIterator[aiohttp.ClientResponse]:
        async with self._http.post(path, json=body) as response:
            if not response.ok:
                raise _failure((await response.json())["error"])
            yield response


def _failure(error: dict[str, Any]) -> Exception:
    kind = InvalidInputError if error.get("code") == 400 else UnavailableError
    return kind(f"The chat model could not answer: {error.get('message')}")
