import asyncio
import hashlib
import io
import os
import random
import re
import shutil
import signal
import socket
import sys
from types import SimpleNamespace

import psutil
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from huggingface_hub import constants

from policy.errors import NotFoundError, UnavailableError
from tests.rig.waiting import eventually
from voice_agent.models.local import catalog
from voice_agent.models.local.install import install
from voice_agent.runtime import progress

MODEL = ("embeddings", "all-MiniLM-L6-v2")
WEIGHTS = random.Random(0).randbytes(300_000)
SMALL = b"{}"


class Hub:
    """Answers as Hugging Face does: small files itself, large ones by a redirect to storage."""

    def __init__(self):
        self.requests = []
        self.offsets = []
        self.stored = WEIGHTS
        self.only_main = self.ignores_ranges = False
        self.status = self.break_after = None
        self.stalls, self.stalled, self.goes_on = False, asyncio.Event(), asyncio.Event()

    @web.middleware
    async def noted(self, request, handler):
        self.requests.append(request)
        return web.Response(status=self.status) if self.status else await handler(request)

    async def resolve(self, request):
        if self.only_main and request.match_info["revision"] != "main":
            raise web.HTTPNotFound(headers={"X-Error-Code": "RevisionNotFound"})
        commit = {"X-Repo-Commit": request.match_info["revision"].replace("main", "a" * 40)}
        if request.path.endswith(".json"):
            digest = hashlib.sha1(b"blob 2\0" + SMALL).hexdigest()
            return web.Response(body=SMALL, headers=commit | {"ETag": digest})
        linked = {
            "X-Linked-Etag": f'"{hashlib.sha256(WEIGHTS).hexdigest()}"',
            "X-Linked-Size": str(len(WEIGHTS)),
        }
        raise web.HTTPFound(self.storage_url, headers=commit | linked)

    async def storage(self, request):
        offset = 0 if self.ignores_ranges else request.http_range.start or 0
        self.offsets.append(offset)
        body = self.stored[offset:]
        response = web.StreamResponse(status=206 if offset else 200)
        response.content_length = len(body)
        await response.prepare(request)
        if self.break_after and len(self.offsets) == 1:
            await response.write(body[: self.break_after])
            request.transport.close()
            return response
        await response.write(body[:100_000])
        if self.stalls:
            self.stalled.set()
            await self.goes_on.wait()
        await response.write(body[100_000:])
        return response


@pytest.fixture
async def remote(monkeypatch):
    remote, front, storage = Hub(), web.Application(), web.Application()
    front.router.add_get("/{owner}/{name}/resolve/{revision}/{path:.+}", remote.resolve)
    front.middlewares.append(remote.noted)
    storage.router.add_get("/file", remote.storage)
    async with TestServer(front, host="127.0.0.1") as server, TestServer(storage, host="127.0.0.1") as other:
        remote.storage_url = other.make_url("/file").with_host("localhost")
        monkeypatch.setenv("HF_ENDPOINT", str(server.make_url("/")))
        # The library writes nothing until it has a whole chunk, which is larger than these weights.
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 10_000)
        yield remote
        remote.goes_on.set()


def unfinished(cache):
    return [part for part in cache.rglob("*.incomplete") if part.stat().st_size]


def weights_in(folder):
    return (folder / "model_quantized.onnx").read_bytes()


async def test_an_installed_model_needs_no_network(remote, tmp_path):
    folder = await install(tmp_path, *MODEL)
    remote.status = 500
    assert await install(tmp_path, *MODEL) == folder
    assert weights_in(folder) == WEIGHTS
    # Where every release has kept it.
    assert folder == tmp_path / "models" / "embeddings" / "all-MiniLM-L6-v2"
    assert sorted(path.name for path in folder.iterdir()) == ["model_quantized.onnx", "tokenizer.json"]
    assert not catalog.workplace(folder).exists()


async def test_a_download_says_how_far_it_is_even_while_it_stalls(remote, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LOOKS", 0.005)
    monkeypatch.setattr(sys, "stderr", said := io.StringIO())
    remote.stalls = True
    task = asyncio.create_task(install(tmp_path, *MODEL))
    await eventually(lambda: said.getvalue().count("all-MiniLM-L6-v2: 33% of 300.0 kB") > 1)
    remote.goes_on.set()
    await task


async def test_the_hub_is_asked_only_for_the_tested_commit_with_no_token_or_telemetry(
    remote, tmp_path, monkeypatch
):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    # Its telemetry tells the hub which program runs it.
    monkeypatch.setattr("huggingface_hub.utils._headers.detect_agent", lambda: "program")
    await install(tmp_path, *MODEL)
    for request in remote.requests:
        assert request.match_info["revision"] == catalog.source(*MODEL).revision
        assert "Authorization" not in request.headers
        assert re.fullmatch(r"unknown/None; hf_hub/\S+; python/\S+", request.headers["User-Agent"])
        assert "xet" not in request.headers["Accept"]


async def test_everyone_can_read_a_model_whatever_the_umask(remote, tmp_path):
    before = os.umask(0o077)
    try:
        folder = await install(tmp_path / "cache", *MODEL)
    finally:
        os.umask(before)
    assert all(path.stat().st_mode & 0o004 for path in [*folder.iterdir(), folder, *folder.parents[:3]])


async def test_a_cancelled_download_stops_and_leaves_no_half_file(remote, tmp_path):
    remote.stalls = True
    task = asyncio.create_task(install(tmp_path, *MODEL))
    await eventually(lambda: remote.stalled.is_set() and unfinished(tmp_path))
    task.cancel()
    await asyncio.wait([task])
    remote.goes_on.set()
    await eventually(lambda: not list(tmp_path.rglob("*.incomplete")))

    assert not list(tmp_path.rglob("*.onnx"))
    assert not catalog.is_installed(tmp_path, *MODEL)
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS


@pytest.mark.slow
async def test_ctrl_c_ends_a_stalled_download_and_the_next_try_clears_its_remains(remote, tmp_path, capsys):
    program = (
        "import asyncio, pathlib, signal, sys; from voice_agent.models.local.install import install;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "asyncio.run(install(pathlib.Path(sys.argv[1]), *sys.argv[2:]))"
    )
    remote.stalls = True
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", program, tmp_path, *MODEL)
    await remote.stalled.wait()
    process.send_signal(signal.SIGINT)
    await process.wait()
    [remains] = tmp_path.rglob("*.incomplete")
    assert not catalog.is_installed(tmp_path, *MODEL)

    remote.stalled.clear()
    task = asyncio.create_task(install(tmp_path, *MODEL))
    await remote.stalled.wait()
    assert not remains.exists()
    remote.goes_on.set()
    assert weights_in(await task) == WEIGHTS
    assert "2 bytes is here already" in capsys.readouterr().err


@pytest.mark.parametrize(("ignores_ranges", "offsets"), [(False, [0, 60_000]), (True, [0, 0])])
async def test_a_broken_connection_is_taken_up_again(remote, tmp_path, ignores_ranges, offsets):
    remote.break_after, remote.ignores_ranges = 60_000, ignores_ranges
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS
    assert remote.offsets == offsets


async def test_a_damaged_file_of_an_earlier_try_is_downloaded_again(remote, tmp_path):
    left = catalog.workplace(catalog.location(tmp_path, *MODEL)) / "originals/onnx/model_quantized.onnx"
    left.parent.mkdir(parents=True)
    left.write_bytes(bytes(len(WEIGHTS)))
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS


async def test_a_corrupt_download_is_refused_and_not_kept(remote, tmp_path):
    remote.stored = WEIGHTS[::-1]
    with pytest.raises(UnavailableError, match="checksum"):
        await install(tmp_path, *MODEL)
    assert not catalog.is_installed(tmp_path, *MODEL)
    remote.stored = WEIGHTS
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS


async def test_a_file_that_is_too_short_is_refused(remote, tmp_path):
    remote.stored = b""
    with pytest.raises(UnavailableError, match=r"model_quantized.onnx from 127.0.0.1 \(it ended early\)"):
        await install(tmp_path, *MODEL)


@pytest.mark.parametrize(("status", "cause"), [(503, "answered HTTP 503"), (200, "gave no commit")])
async def test_a_hub_that_is_down_or_is_no_hub_is_named(remote, tmp_path, status, cause):
    remote.status = status
    with pytest.raises(UnavailableError, match=f"127.0.0.1 {cause}"):
        await install(tmp_path, *MODEL)


async def test_a_hub_that_cannot_be_reached_is_named_without_its_password(tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(UnavailableError, match=r"from 127.0.0.1 \(.*refused\)") as failure:
            await install(tmp_path, *MODEL)
    assert "secret" not in str(failure.value)


async def test_offline_mode_is_named(remote, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(UnavailableError, match="HF_HUB_OFFLINE"):
        await install(tmp_path, *MODEL)
    assert remote.requests == []


async def test_installers_at_the_same_time_download_once(remote, tmp_path):
    folders = await asyncio.gather(*(install(tmp_path, *MODEL) for _ in range(3)))
    assert [weights_in(folder) for folder in folders] == [WEIGHTS] * 3
    assert remote.offsets == [0]


async def test_a_hub_without_the_tested_commit_is_asked_for_main(remote, tmp_path):
    remote.only_main = True
    assert weights_in(await install(tmp_path, *MODEL)) == WEIGHTS


async def test_a_voice_that_the_hub_lacks_is_named(remote, tmp_path):
    remote.status = 404
    with pytest.raises(NotFoundError, match="en_US-nobody-low"):
        await install(tmp_path, "tts", "en_US-nobody-low")


async def test_a_full_disk_is_reported_before_the_download(remote, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(UnavailableError, match=r"1\.0 kB free"):
        await install(tmp_path, *MODEL)
    assert remote.offsets == []


@pytest.mark.slow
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
