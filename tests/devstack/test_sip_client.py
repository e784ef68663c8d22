"""Where the SIP client comes from. Go is a script here: tests/telephony/registration has the real one build it."""

import asyncio
import os
import shutil

import pytest

from policy.errors import UnavailableError
from tests.rig.waiting import eventually
from voice_agent.devstack import conda, livekit_build, sip_client
from voice_agent.runtime.settings import Settings

BUILDS = 'mkdir -p "$GOBIN"; printf built > "$GOBIN/voice-agent-sip"'


@pytest.fixture
def machine(tmp_path, monkeypatch):
    (programs := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(programs))

    def make(script=BUILDS):
        version = '[ "$1" = version ] && echo go1.26.0 && exit'
        (programs / "go").write_text(f"#!/bin/sh\nPATH={os.defpath}\n{version}\ncd {tmp_path}\n{script}\n")
        (programs / "go").chmod(0o700)
        return Settings(cache=tmp_path / "cache", VOICE_AGENT_HOME=tmp_path / "home")

    return make


async def test_it_is_built_once_and_again_when_its_source_changes(machine, tmp_path, monkeypatch):
    settings = machine(f"echo >> builds; {BUILDS}")
    monkeypatch.setattr(sip_client, "SOURCE", shutil.copytree(sip_client.SOURCE, tmp_path / "source"))
    first, second = await asyncio.gather(sip_client.install(settings), sip_client.install(settings))
    assert first == second
    (sip_client.SOURCE / "main.go").write_text("package main")
    assert await sip_client.install(settings) != first
    assert (tmp_path / "builds").read_text() == "\n\n"


async def test_one_on_path_is_taken_and_a_failed_build_says_so(machine, tmp_path):
    settings = machine("echo no space left >&2; exit 1")
    with pytest.raises(UnavailableError, match=r"no space left.*put voice-agent-sip on PATH"):
        await sip_client.install(settings)
    (given := tmp_path / "bin" / "voice-agent-sip").touch(0o700)
    assert await sip_client.install(settings) == given


async def test_go_is_removed_by_the_last_build_that_uses_it(machine, tmp_path):
    settings = machine(f"touch begun; until [ -e go-on ]; do sleep 0.05; done; {BUILDS}")
    (go := conda.prefix(settings.cache, "go")).mkdir(parents=True)
    installing = asyncio.create_task(sip_client.install(settings))
    await eventually((tmp_path / "begun").exists)
    livekit_build.clean(settings.cache)
    assert go.exists()
    (tmp_path / "go-on").touch()
    await installing
    assert not go.exists()
