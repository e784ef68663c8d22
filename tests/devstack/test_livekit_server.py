"""Where livekit-server comes from. The release is on a local server, and Go is a script."""

import asyncio
import hashlib
import io
import os
import platform
import socket
import tarfile

import psutil
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from policy.errors import UnavailableError
from tests.rig.home import survivors
from tests.rig.waiting import eventually
from voice_agent.devstack import livekit_release, livekit_server, stack
from voice_agent.runtime.settings import Settings

BUILDS = 'mkdir -p "$GOBIN"; printf built > "$GOBIN/server"'


def archive_of(program):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as files:
        member = tarfile.TarInfo("livekit-server")
        member.size = len(program)
        files.addfile(member, io.BytesIO(program))
    return packed.getvalue()


class Release:
    """Answers as GitHub does, with a redirect to storage."""

    def __init__(self):
        self.archive, self.status, self.downloads = archive_of(b"published"), 200, 0

    async def asset(self, request):
        raise web.HTTPFound("/storage")

    async def storage(self, request):
        self.downloads += 1
        return web.Response(body=self.archive, status=self.status)


@pytest.fixture
async def release(monkeypatch):
    release, app, version = Release(), web.Application(), livekit_release.VERSION
    known = ("linux_amd64", hashlib.sha256(release.archive).hexdigest())
    monkeypatch.setattr(livekit_release, "_ARCHIVES", {(platform.system(), platform.machine()): known})
    app.router.add_get(f"/v{version}/livekit_{version}_linux_amd64.tar.gz", release.asset)
    app.router.add_get("/storage", release.storage)
    async with TestServer(app, host="127.0.0.1") as server:
        release.url = str(server.make_url("/"))
        yield release


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Gives the settings of an empty machine, whose `go install` runs this script."""
    (programs := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(programs))

    def make(url, script=BUILDS):
        version = '[ "$1" = version ] && echo go1.26.0 && exit'
        (programs / "go").write_text(f"#!/bin/sh\nPATH={os.defpath}\n{version}\n{script}\n")
        (programs / "valkey-server").touch()
        for program in programs.iterdir():
            program.chmod(0o700)
        given = {"VOICE_AGENT_HOME": tmp_path / "home", "LIVEKIT_URL": None}
        return Settings(cache=tmp_path / "cache", livekit_download_url=url, **given)

    return make


async def test_the_published_program_is_downloaded_once_and_everyone_may_run_it(release, machine):
    settings, before = machine(release.url), os.umask(0o077)
    try:
        [program] = set(await asyncio.gather(*(livekit_server.install(settings) for _ in range(2))))
    finally:
        assert os.umask(before) == 0o077
    assert (program.read_bytes(), release.downloads) == (b"published", 1)
    assert all(path.stat().st_mode & 0o005 == 0o005 for path in (program, program.parent, settings.cache))


@pytest.mark.parametrize(
    ("fault", "cause"), [({"archive": archive_of(b"altered")}, "checksum"), ({"status": 403}, "HTTP 403")]
)
async def test_an_altered_or_refused_download_gives_way_to_a_build(release, machine, capsys, fault, cause):
    vars(release).update(fault)
    program = await livekit_server.install(machine(release.url))
    assert program.read_bytes() == b"built"
    assert cause in capsys.readouterr().err
    assert [path for path in program.parent.iterdir() if path.suffix != ".lock"] == [program]


@pytest.mark.parametrize(("listens", "cause"), [(False, "cannot be reached"), (True, "did not answer")])
async def test_a_host_that_is_away_or_silent_is_named_without_its_password(
    release, machine, monkeypatch, capsys, listens, cause
):
    with socket.socket() as host:
        host.bind(("127.0.0.1", 0))
        if listens:
            host.listen()
            monkeypatch.setattr(livekit_release, "_ANSWER_SECONDS", 0.05)
        program = await livekit_server.install(machine(f"http://me:secret@127.0.0.1:{host.getsockname()[1]}"))
    assert program.read_bytes() == b"built"
    said = capsys.readouterr().err
    assert f"127.0.0.1 {cause}" in said
    assert "secret" not in said


async def test_a_build_that_fails_ends_dev_with_its_cause(release, machine):
    release.status = 404
    with pytest.raises(UnavailableError, match=r"not be built \(no space left"):
        async with stack.as_dev(machine(release.url, "echo no space left; exit 1")):
            await asyncio.Event().wait()


async def test_another_failure_of_dev_ends_the_build_and_the_next_try_finishes_it(release, machine, tmp_path):
    release.status, written, family = 404, tmp_path / "pid", []

    async def dev():
        async with stack.as_dev(machine(release.url, f"sleep 60 & echo $! > '{written}'; wait")):
            await eventually(lambda: written.exists() and written.read_text())
            family.extend([compiler := psutil.Process(int(written.read_text())), compiler.parent()])
            raise UnavailableError("No model.")

    with pytest.raises(UnavailableError, match="No model"):
        await dev()
    await eventually(lambda: not survivors(family))
    assert (await livekit_server.install(machine(release.url))).read_bytes() == b"built"
