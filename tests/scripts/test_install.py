import asyncio

import psutil
import pytest

from scripts import install
from tests.rig.home import survivors
from tests.rig.waiting import eventually
from voice_agent.runtime.task_group import task_group


async def test_a_step_that_fails_is_quoted_and_ends_the_other_with_all_that_it_started(tmp_path):
    written, family = tmp_path / "pid", []

    async def both():
        async with task_group() as group:
            group.create_task(install.run("sh", "-c", 'sleep 60 & echo $! > "$0"; wait', written))
            await eventually(lambda: written.exists() and written.read_text())
            family.extend([grandchild := psutil.Process(int(written.read_text())), grandchild.parent()])
            await install.run("sh", "-c", "echo No space left >&2; exit 1")

    with pytest.raises(install.CommandError, match="No space left"):
        await asyncio.wait_for(both(), 30)
    await eventually(lambda: not survivors(family))


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """The commands that an install runs. One that has the text `failing` in it fails."""

    class Commands(list):
        failing = None

    ran = Commands()

    async def run(*command, environment=None):
        ran.append(line := " ".join(map(str, command)))
        if ran.failing and ran.failing in line:
            raise install.CommandError("It failed.")
        return ""

    monkeypatch.setattr(install, "run", run)
    monkeypatch.setattr(install, "_STAMP", tmp_path / "installed")
    monkeypatch.setattr(install, "_UNFINISHED", tmp_path / "unfinished")
    monkeypatch.setattr(install.build_console, "node_folder", lambda: None)
    monkeypatch.setattr(install.build_console, "is_built", lambda: True)
    return ran


async def test_the_tools_are_added_when_they_are_first_wanted_and_nothing_is_installed_twice(commands):
    await install.install(tools=False)
    [packages] = [line for line in commands if "requirements.lock" in line]
    assert "piper-tts" in packages
    assert "pytest" not in packages
    assert "voice-agent[" not in packages

    commands.clear()
    await install.install(tools=True)
    assert any("--requirement requirements.lock" in line for line in commands)

    commands.clear()
    await install.install(tools=True)
    await install.install(tools=False)
    assert commands == []


async def test_pip_takes_over_from_uv_and_an_install_that_did_not_end_is_done_again(commands):
    commands.failing = "requirements.lock"
    with pytest.raises(install.SetupError, match="Python packages could not be installed"):
        await install.install(tools=False)
    assert "/uv pip install" in commands[-2]
    assert "-m pip install" in commands[-1]

    commands.failing = None
    await install.install(tools=False)
    assert "--force-reinstall" in commands[-2]
