"""livekit-server: where its program comes from, and how it is configured for one home."""

import asyncio
import os
import shutil
import socket
from pathlib import Path

import yaml

from policy.errors import UnavailableError
from voice_agent.devstack import livekit_build, livekit_release, locks
from voice_agent.devstack.livekit_release import VERSION
from voice_agent.runtime import addresses, loopback
from voice_agent.runtime.home import Home
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings


def found(cache: Path) -> Path | None:
    if on_path := shutil.which("livekit-server"):
        return Path(on_path).absolute()
    return _installed_at(cache) if _installed_at(cache).exists() else None


async def install(settings: Settings) -> Path:
    """The program on PATH, else the published one, else one that is built here."""
    cache = settings.cache
    if program := found(cache):
        return program
    async with locks.installing(cache, "livekit-server"):
        if program := found(cache):
            return program
        program = _installed_at(cache)
        draft = program.with_name(f"{program.name}.new")
        try:
            draft.write_bytes(await livekit_release.download(settings.livekit_download_url))
        except UnavailableError as error:
            say(f"The published livekit-server was not downloaded. {error}")
            draft = await livekit_build.build(cache, VERSION)
        draft.chmod(0o755)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.rename(program)
    say(f"Installed livekit-server ({program.stat().st_size / 1e6:.0f} MB).")
    await asyncio.to_thread(livekit_build.clean, cache)
    return program


def write_config(home: Home) -> tuple[Path, int]:
    """The committed configuration, with free ports in place of taken ones. Returns it and the main port."""
    packaged = Path(__file__).with_name("livekit.yaml")
    source = packaged if packaged.exists() else Path(__file__).parents[2] / "livekit.yaml"
    config = yaml.safe_load(source.read_text("utf-8"))
    config["port"] = loopback.free_port(config["port"])
    config["rtc"]["udp_port"] = loopback.free_port(config["rtc"]["udp_port"], socket.SOCK_DGRAM)
    config["redis"] = addresses.local_redis(home)
    path = home.run / "livekit.yaml"
    path.write_text(yaml.safe_dump(config))
    return path, config["port"]


def _installed_at(cache: Path) -> Path:
    return cache / "programs" / f"livekit-server-{VERSION}"
