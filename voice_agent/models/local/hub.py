"""Downloads through `huggingface_hub`, with what it leaves to its caller: checksums, cancelling and plain errors."""

import asyncio
import hashlib
import logging
import os
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from tqdm import tqdm

from policy.errors import NotFoundError, UnavailableError
from voice_agent.models.local.catalog import Source

T = TypeVar("T")

# A caching hub may fetch gigabytes before it sends the first byte.
_READ_SECONDS = 300
_TIMEOUT: Any = httpx2.Timeout(_READ_SECONDS, connect=20)
_NETWORK_REMEDY = "Check the network, HTTPS_PROXY and HF_ENDPOINT, then run the command again."

# The library takes these from the environment as it is imported, which may have happened already.
constants.HF_HUB_DISABLE_TELEMETRY = True
# Xet is a second client, with servers, a cache and logs of its own.
constants.HF_HUB_DISABLE_XET = True
constants.HF_HUB_DOWNLOAD_TIMEOUT = max(constants.HF_HUB_DOWNLOAD_TIMEOUT, _READ_SECONDS)
# Its warnings quote signed addresses, and ask for a token that would not be sent.
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


@dataclass(frozen=True)
class RemoteFile:
    repository: str
    revision: str
    path: str
    size: int
    # The SHA-256 of a large file; git's SHA-1 of a small one.
    digest: str


async def describe(source: Source) -> list[RemoteFile]:
    """The source's files at the tested commit, or on the main branch of a hub that lacks that commit."""

    def at(revision: str) -> list[RemoteFile]:
        return [_describe(source.repository, revision, path) for path in source.files]

    try:
        return await _in_thread(lambda: at(source.revision))
    except NotFoundError:
        return await _in_thread(lambda: at("main"))


async def is_complete(file: RemoteFile, folder: Path) -> bool:
    def digest() -> str:
        start = hashlib.sha256() if len(file.digest) == 64 else hashlib.sha1(b"blob %d\0" % file.size)
        with (folder / file.path).open("rb") as content:
            return hashlib.file_digest(content, lambda: start).hexdigest()

    return (folder / file.path).is_file() and await _in_thread(digest) == file.digest


async def download(file: RemoteFile, folder: Path, on_bytes: Callable[[int], None]) -> None:
    """Put the file at its path under `folder`, and verify it. `on_bytes` is told how many more have come."""
    abandoned = threading.Event()

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})

        def update(self, n: int) -> None:
            if abandoned.is_set():
                raise asyncio.CancelledError
            on_bytes(n)

    def fetch() -> None:
        with _explained(file.repository, file.path):
            hf_hub_download(
                file.repository,
                file.path,
                revision=file.revision,
                endpoint=_endpoint(),
                token=False,
                local_dir=folder,
                # Not the user's own cache, from which a damaged file would be copied at every try.
                cache_dir=folder,
                etag_timeout=_READ_SECONDS,
                tqdm_class=Reporter,
            )

    (folder / file.path).unlink(missing_ok=True)
    try:
        await _in_thread(fetch)
    finally:
        abandoned.set()
    if not await is_complete(file, folder):
        (folder / file.path).unlink()
        raise UnavailableError(
            f"{file.path} does not match its checksum, and was deleted.",
            "Run the command again; if this repeats, a proxy is altering the download.",
        )


def _describe(repository: str, revision: str, path: str) -> RemoteFile:
    with _explained(repository, path):
        url = hf_hub_url(repository, path, revision=revision, endpoint=_endpoint())
        found = get_hf_file_metadata(url, token=False, timeout=_TIMEOUT, endpoint=_endpoint())
    digest = found.etag or ""
    if not found.commit_hash or found.size is None or not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", digest):
        raise UnavailableError(
            f"{_host()} gave no commit, size and checksum for {path}.",
            "Check that HF_ENDPOINT names a Hugging Face hub.",
        )
    return RemoteFile(repository, revision, path, found.size, digest)


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _host() -> str:
    return urlsplit(_endpoint()).hostname or "HF_ENDPOINT"


@contextmanager
def _explained(repository: str, path: str) -> Iterator[None]:
    """The library's own messages run over several lines, and quote addresses that may hold a password."""
    try:
        yield
    except HfHubHTTPError as error:
        status = error.response.status_code
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
            raise NotFoundError(
                f"{_host()} does not offer {path} of {repository} (HTTP {status}).",
                "Check the model's name, or choose another model.",
            ) from None
        raise UnavailableError(f"{_host()} answered HTTP {status}.", "Try again later.") from None
    except OfflineModeIsEnabled:
        raise UnavailableError(f"HF_HUB_OFFLINE forbids downloading {repository}.", "Unset it.") from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__ or error
        # A plain OSError is how the library says that a file has another size than was announced.
        reason = "it ended early" if type(cause) is OSError else type(cause).__name__
        if isinstance(cause, httpx2.TransportError):
            reason = str(cause) or reason
        raise UnavailableError(f"Cannot get {path} from {_host()} ({reason}).", _NETWORK_REMEDY) from None


async def _in_thread(work: Callable[[], T]) -> T:
    """Unlike one of `asyncio.to_thread`, this thread is not waited for after Ctrl-C."""
    result: Future[T] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except BaseException as error:
                result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
