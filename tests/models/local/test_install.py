import asyncio
import hashlib
import os
import random
import shutil
from types import SimpleNamespace

import psutil
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from policy.errors import NotFoundError, UnavailableError
from voice_agent.models.local import catalog, hub
from voice_agent.models.local.install import install

MODEL = ("embeddings", "all-MiniLM-L6-v2")
WEIGHTS = random.Random(0).randbytes(300_000)
SMALL = b"{}"


class Hub:
    """Answers as Hugging Face does: small files itself, large ones by a redirect to storage."""

    def __init__(self):
        self.requests = 0
        self.offsets = []
        self.stored = WEIGHTS
        self.only_main = self.ignores_ranges = self.empty = False
        self.break_after = self.stall_after = None

    async def resolve(self, request):
        self.requests += 1
        if self.empty or (self.only_main and request.match_info["revision"] != "main"):
            raise web.HTTPNotFound
        if request.path.endswith(".json"):
            return web.Response(body=SMALL, headers={"ETag": hashlib.sha1(b"blob 2\0" + SMALL).hexdigest()})
        linked = {
            "X-Linked-Etag": f'"{hashlib.sha256(WEIGHTS).hexdigest()}"',
            "X-Linked-Size": str(len(WEIGHTS)),
        }
        raise web.HTTPFound("/storage", headers=linked)

    async def storage(self, request):
        if request.method == "HEAD":
            return web.Response(headers={"ETag": "f" * 64})
        offset = 0 if self.ignores_ranges else request.http_range.start or 0
        self.offsets.append(offset)
        body = self.stored[offset:]
        response = web.StreamResponse(status=206 if offset else 200)
        await response.prepare(request)
        await response.write(body[: self.break_after or self.stall_after])
        if self.stall_after:
            await asyncio.Event().wait()
        return response


@pytest.fixture
async def remote(monkeypatch):
    remote = Hub()
    app = web.Application()
    app.router.add_get("/{owner}/{name}/resolve/{revision}/{path:.+}", remote.resolve)
    app.router.add_get("/storage", remote.storage)
    async with TestServer(app, host="127.0.0.1") as server:
        monkeypatch.setenv("HF_ENDPOINT", str(server.make_url("/")))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(hub, "RETRY_SECONDS", (0, 0))
        yield remote


async def interrupt(remote, cache):
    """Leave a download of which some has reached the disk; return that file."""
    remote.stall_after = 100_000
    task = asyncio.create_task(install(cache, *MODEL))
    while not (parts := [part for part in cache.rglob("*.part") if part.stat().st_size > len(SMALL)]):
        assert not task.done()
        await asyncio.sleep(0.01)
    task.cancel()
    await asyncio.wait([task])
    remote.stall_after = None
    return parts[0]


def weights_in(folder):
    return (folder / "model_quantized.onnx").read_bytes()


async def test_an_installed_model_needs_no_network(remote, tmp_path, capsys):
    folder = await install(tmp_path, *MODEL)
    requests = remote.requests
    assert await install(tmp_path, *MODEL) == folder
    assert remote.requests == requests
    assert weights_in(folder) == WEIGHTS
    assert not list(tmp_path.rglob("*.part*"))
    assert "300.0 kB" in capsys.readouterr().err


async def test_everyone_can_read_a_model_whatever_the_umask(remote, tmp_path):
    before = os.umask(0o077)
    try:
        folder = await install(tmp_path / "cache", *MODEL)
    finally:
        os.umask(before)
    assert all(path.stat().st_mode & 0o004 for path in [*folder.iterdir(), folder, *folder.parents[:3]])


async def test_an_interrupted_download_resumes_where_it_stopped(remote, tmp_path):
    kept = (await interrupt(remote, tmp_path)).stat().st_size
    assert not catalog.is_installed(tmp_path, *MODEL)
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS
    assert remote.offsets == [0, kept]


async def test_a_response_that_ends_early_is_continued(remote, tmp_path):
    remote.break_after = 60_000
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS
    assert remote.offsets == list(range(0, len(WEIGHTS), 60_000))


async def test_a_server_that_ignores_ranges_still_gives_the_right_file(remote, tmp_path):
    await interrupt(remote, tmp_path)
    remote.ignores_ranges = True
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS


async def test_a_damaged_partial_file_is_downloaded_again(remote, tmp_path):
    (await interrupt(remote, tmp_path)).write_bytes(bytes(1000))
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS


async def test_a_corrupt_download_is_refused_and_not_kept(remote, tmp_path):
    remote.stored = WEIGHTS[::-1]
    with pytest.raises(UnavailableError, match="checksum"):
        await install(tmp_path, *MODEL)
    assert not catalog.is_installed(tmp_path, *MODEL)
    remote.stored = WEIGHTS
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS


async def test_a_download_that_makes_no_progress_gives_up(remote, tmp_path):
    remote.stored = b""
    with pytest.raises(UnavailableError, match="it resumes"):
        await install(tmp_path, *MODEL)


async def test_installers_at_the_same_time_download_once(remote, tmp_path):
    folders = await asyncio.gather(*(install(tmp_path, *MODEL) for _ in range(3)))
    assert [weights_in(folder) for folder in folders] == [WEIGHTS] * 3
    assert remote.offsets == [0]


async def test_a_hub_without_the_tested_commit_is_asked_for_main(remote, tmp_path):
    remote.only_main = True
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS


async def test_a_voice_that_the_hub_lacks_is_named(remote, tmp_path):
    remote.empty = True
    with pytest.raises(NotFoundError, match="en_US-nobody-low"):
        await install(tmp_path, "tts", "en_US-nobody-low")


async def test_a_full_disk_is_reported_before_the_download(remote, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(UnavailableError, match=r"1\.0 kB free"):
        await install(tmp_path, *MODEL)
    assert remote.offsets == []


async def test_a_cancelled_conversion_leaves_no_process_and_keeps_the_download(remote, tmp_path):
    others = set(psutil.Process().children())
    task = asyncio.create_task(install(tmp_path, "llm", "smollm2-135m"))
    while not (converters := set(psutil.Process().children()) - others):
        assert not task.done()
        await asyncio.sleep(0.005)
    task.cancel()
    await asyncio.wait([task])
    assert not any(converter.is_running() for converter in converters)

    with pytest.raises(UnavailableError, match="Converting smollm2-135m failed"):
        await install(tmp_path, "llm", "smollm2-135m")
    assert remote.offsets == [0]
