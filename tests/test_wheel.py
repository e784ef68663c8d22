import contextlib
import shutil
import sys
import zipfile
from pathlib import Path

import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.rig.home import UsedHome
from tests.rig.waiting import eventually

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    [built] = WheelBuilder(str(ROOT)).build(
        directory=str(tmp_path_factory.mktemp("wheel")), versions=["standard"]
    )
    return built


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """A wheel of pure Python is installed by unpacking it. Its dependencies are this environment's."""
    folder = tmp_path_factory.mktemp("installed")
    shutil.unpack_archive(wheel, folder, "zip")
    return folder


@pytest.fixture
def python(installed, tmp_path):
    """Runs in a copy of the examples, and imports the wheel ahead of the checkout."""
    shutil.copytree(ROOT / "examples" / "library", tmp_path, dirs_exist_ok=True)
    variables = {
        "PYTHONPATH": str(installed),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    return UsedHome(tmp_path, sys.executable, **variables)


async def test_the_example_test_passes_against_the_wheel(python, installed):
    where = await python.run("-c", "import voice_agent; print(voice_agent.__file__)")
    assert Path(where.out.strip()).is_relative_to(installed)
    ran = await python.run("-m", "pytest", "-p", "pytest_asyncio.plugin", "test_shop.py")
    assert ran.status == 0, ran.out


async def test_commands_know_the_tools_of_the_example_app(python, database):
    python.variables["DATABASE_URL"] = database.url
    await python.json("shop.py", "grant", "deny", "order_status")
    shown = await python.run("-m", "voice_agent", "policy", "show", VOICE_AGENT_APP="shop.py")
    assert "denied on owner_voice by the grant for order_status" in shown.out
    assert "cancel_order" in shown.out


async def test_the_example_server_registers_with_livekit(python, database, livekit):
    server = python.start("own_server.py", DATABASE_URL=database.url, **livekit)
    try:
        await eventually(lambda: "Ready." in python.output("own_server.py") or server.poll() is not None, 120)
        assert server.poll() is None, python.output("own_server.py")
    finally:
        if server.poll() is None:
            for process in (*psutil.Process(server.pid).children(recursive=True), server):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        server.wait()


def test_the_wheel_carries_every_file_of_the_packages_and_the_livekit_configuration(wheel):
    needed = {
        str(path.relative_to(ROOT))
        for package in ("voice_agent", "telephony", "knowledge", "policy")
        for path in (ROOT / package).rglob("*")
        if path.suffix in (".py", ".sql", ".ogg", ".json", ".yaml", ".toml", ".typed", ".md")
        and "ui" not in path.relative_to(ROOT).parts
    }

    with zipfile.ZipFile(wheel) as archive:
        assert {"voice_agent/docs/how-to/recall.md", "voice_agent/examples/skills/catalog.yaml"} <= set(
            archive.namelist()
        )
        assert "voice_agent/web/static/index.html" in archive.namelist()
        assert not [name for name in archive.namelist() if name.startswith("voice_agent/web/ui/")]
        assert needed <= set(archive.namelist())
        assert archive.read("voice_agent/devstack/livekit.yaml") == (ROOT / "livekit.yaml").read_bytes()
