"""A client of llama.cpp's own server. Closing a request's connection stops its work."""

import asyncio
import json
import secrets
import signal
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import aiohttp

from policy.errors import InvalidInputError, UnavailableError

# Each slot remembers its last prompt, so the conversation and the tool router never evict each other.
REPLY_SLOT = 0
ROUTER_SLOT = 1
ROUTER_CONTEXT = 2048
# No turn's speech takes longer to make out or to make. A long recording has to share the cores.
_LONGEST_PAUSE_SECONDS = 2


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
    def __init__(
        self, process: asyncio.subprocess.Process, address: str, key: str, fingerprint: str, *, on_cpu: bool
    ) -> None:
        self._process = process
        self._on_cpu = on_cpu
        self._pauses = 0
        self._http = aiohttp.ClientSession(
            address,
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
        status = file.stat()
        fingerprint = f"{file} {status.st_size} {status.st_mtime_ns} {version('xllamacpp')} {context}"
        settings = {
            "file": str(file),
            "key": key,
            "context": context + ROUTER_CONTEXT,
            "equal_slots": context == ROUTER_CONTEXT,
            "threads": threads,
            "saved_prompts": str(saved_prompts or ""),
        }
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "voice_agent.models.local.chat.llama_process"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            # Should this process be killed while the child is paused, the system hangs up on the orphaned group.
            process_group=0,
        )
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            process.stdin.write(f"{json.dumps(settings)}\n".encode())
            async for line in process.stdout:
                if line.startswith(b"http://"):
                    address, device = line.decode().split()
                    return cls(process, address, key, fingerprint, on_cpu=device == "cpu")
            raise UnavailableError(
                f"llama.cpp cannot load {file}.",
                "Check that it is a complete GGUF chat model that fits in memory.",
            )
        except BaseException:
            await _end(process)
            raise

    @property
    def is_running(self) -> bool:
        return self._process.returncode is None

    async def close(self) -> None:
        await self._http.close()
        await _end(self._process)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leaves the cores to other work. Its threads wait for each other, so sharing would slow both by more."""
        if not self._on_cpu:
            yield
            return
        self._pauses += 1
        self._signal(signal.SIGSTOP)
        limit = asyncio.get_running_loop().call_later(_LONGEST_PAUSE_SECONDS, self._signal, signal.SIGCONT)
        try:
            yield
        finally:
            limit.cancel()
            self._pauses -= 1
            if not self._pauses:
                self._signal(signal.SIGCONT)

    async def read(self, prompt: str, slot: int) -> None:
        """The slot keeps what it has read, also if this is cancelled. Reports of progress let it notice that."""
        body = {"prompt": prompt, "id_slot": slot, "n_predict": 1, "return_progress": True}
        async with aclosing(self.stream("/completion", body)) as events:
            async for _ in events:
                pass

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

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            self._process.send_signal(number)

    @asynccontextmanager
    async def _request(self, path: str, body: dict[str, Any]) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with self._http.post(path, json=body) as response:
                if not response.ok:
                    raise _failure((await response.json())["error"])
                yield response
        except aiohttp.ClientError as error:
            raise UnavailableError(
                "The chat model stopped, perhaps for lack of memory.", "The next request starts it again."
            ) from error


async def _end(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()


def _failure(error: dict[str, Any]) -> Exception:
    kind = InvalidInputError if error.get("code") == 400 else UnavailableError
    return kind(f"The chat model could not answer: {error.get('message')}")
