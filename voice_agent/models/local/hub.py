"""Resumable, verified downloads from a Hugging Face hub."""

import asyncio
import hashlib
import os
import re
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit

import aiohttp

from policy.errors import NotFoundError, UnavailableError
from voice_agent.models.local.catalog import Source

# Pauses before each new try at a download that has stopped making progress.
RETRY_SECONDS = (0.5, 2.0, 8.0)
_BLOCK = 1 << 20
_NETWORK_ERRORS = (aiohttp.ClientError, TimeoutError)
_NETWORK_REMEDY = "Check the network, HTTPS_PROXY and HF_ENDPOINT, then run the command again: it resumes."


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str
    size: int
    # The SHA-256 of a large file; git's SHA-1 of a small one.
    digest: str

    def partial(self, folder: Path) -> Path:
        """Named by digest, so that bytes of one revision never continue those of another."""
        return folder / f"{self.digest}.part"

    def bytes_in(self, folder: Path) -> int:
        partial = self.partial(folder)
        return partial.stat().st_size if partial.exists() else 0


@asynccontextmanager
async def connect() -> AsyncIterator[aiohttp.ClientSession]:
    # aiohttp's own context is made on import, which can be before SSL_CERT_FILE is set.
    context = await asyncio.to_thread(ssl.create_default_context)
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=context),
        # Sizes and ranges must count the file's own bytes.
        headers={"Accept-Encoding": "identity"},
        # A caching hub may fetch gigabytes before it sends the first byte.
        timeout=aiohttp.ClientTimeout(sock_connect=20, sock_read=300),
        trust_env=True,
    ) as http:
        yield http


async def describe(http: aiohttp.ClientSession, source: Source) -> list[RemoteFile]:
    """The source's files at the tested commit, or on the main branch of a hub that lacks that commit."""
    try:
        return [await _describe(http, source.repository, source.revision, path) for path in source.files]
    except NotFoundError:
        return [await _describe(http, source.repository, "main", path) for path in source.files]


async def _describe(http: aiohttp.ClientSession, repository: str, revision: str, path: str) -> RemoteFile:
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    host = urlsplit(endpoint).hostname or "HF_ENDPOINT"
    url = f"{endpoint}/{repository}/resolve/{revision}/{quote(path)}"
    try:
        response = await http.head(url, allow_redirects=True)
    except _NETWORK_ERRORS as error:
        raise UnavailableError(f"Cannot reach {host} ({type(error).__name__}).", _NETWORK_REMEDY) from error
    response.release()
    if response.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
        raise NotFoundError(
            f"{host} does not offer {path} of {repository} (HTTP {response.status}).",
            "Check the model's name, or choose another model.",
        )
    if not response.ok:
        raise UnavailableError(f"{host} answered HTTP {response.status}.", "Try again later.")

    def header(linked: str, plain: str) -> str:
        # The hub describes the file in its redirect; the storage behind it has tags of its own.
        hops = (*response.history, response)
        return next(
            (hop.headers[linked] for hop in hops if linked in hop.headers), response.headers.get(plain, "")
        )

    digest = header("X-Linked-Etag", "ETag").removeprefix("W/").strip('"')
    size = header("X-Linked-Size", "Content-Length")
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", digest) or not size.isdecimal():
        raise UnavailableError(
            f"{host} gave no size and checksum for {path}.",
            "Check that HF_ENDPOINT names a Hugging Face hub.",
        )
    return RemoteFile(PurePosixPath(path).name, url, int(size), digest)


async def download(
    http: aiohttp.ClientSession, file: RemoteFile, folder: Path, on_bytes: Callable[[int], None]
) -> Path:
    """Complete the file in `folder`, whatever part of it is there already, and verify it."""
    partial = file.partial(folder)
    resumed = file.bytes_in(folder) > 0
    await _complete(http, file, folder, on_bytes)
    if await _digest(partial, file) == file.digest:
        return partial
    partial.unlink()
    if resumed:
        # The earlier bytes may be what is damaged, as after a power cut.
        return await download(http, file, folder, on_bytes)
    raise UnavailableError(
        f"{file.name} does not match its checksum, and was deleted.",
        "Run the command again; if this repeats, a proxy is altering the download.",
    )


async def _complete(
    http: aiohttp.ClientSession, file: RemoteFile, folder: Path, on_bytes: Callable[[int], None]
) -> None:
    partial = file.partial(folder)
    partial.touch()
    pauses = iter(RETRY_SECONDS)
    furthest = file.bytes_in(folder)
    while file.bytes_in(folder) < file.size:
        reason = "it ended early"
        try:
            await _append(http, file, partial, on_bytes)
        except aiohttp.ClientResponseError as error:
            reason = f"HTTP {error.status}"
        except _NETWORK_ERRORS as error:
            reason = type(error).__name__
        if file.bytes_in(folder) > furthest:
            furthest, pauses = file.bytes_in(folder), iter(RETRY_SECONDS)
        elif (pause := next(pauses, None)) is not None:
            await asyncio.sleep(pause)
        else:
            raise UnavailableError(f"The download of {file.name} failed ({reason}).", _NETWORK_REMEDY)


async def _append(
    http: aiohttp.ClientSession, file: RemoteFile, partial: Path, on_bytes: Callable[[int], None]
) -> None:
    have = partial.stat().st_size
    headers = {"Range": f"bytes={have}-"} if have else {}
    async with http.get(file.url, headers=headers, raise_for_status=True) as response:
        # A server that ignores the range sends the whole file.
        with partial.open("ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb") as output:
            async for block in response.content.iter_chunked(_BLOCK):
                output.write(block)
                on_bytes(output.tell())
                if output.tell() > file.size:
                    return


async def _digest(path: Path, file: RemoteFile) -> str:
    digest = hashlib.sha256() if len(file.digest) == 64 else hashlib.sha1(b"blob %d\0" % file.size)
    with path.open("rb") as content:
        while block := content.read(_BLOCK):
            digest.update(block)
            # Block by block instead of in a thread, which Ctrl-C would have to wait for.
            await asyncio.sleep(0)
    return digest.hexdigest()
