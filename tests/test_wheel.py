import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_the_wheel_carries_every_file_of_the_packages_and_the_livekit_configuration(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    needed = {
        str(path.relative_to(ROOT))
        for package in ("voice_agent", "telephony", "knowledge", "policy")
        for path in (ROOT / package).rglob("*")
        if path.suffix in (".py", ".sql", ".ogg", ".json", ".yaml", ".toml", ".typed", ".md")
        and "ui" not in path.relative_to(ROOT).parts
    }

    with zipfile.ZipFile(wheel) as archive:
        assert {"voice_agent/docs/recall.md", "voice_agent/examples/skills/catalog.yaml"} <= set(
            archive.namelist()
        )
        assert "voice_agent/web/static/index.html" in archive.namelist()
        assert not [name for name in archive.namelist() if name.startswith("voice_agent/web/ui/")]
        assert needed <= set(archive.namelist())
        assert archive.read("voice_agent/devstack/livekit.yaml") == (ROOT / "livekit.yaml").read_bytes()
