"""Programs from conda-forge, installed into the cache without root."""

import shutil
import stat
from collections.abc import Sequence
from pathlib import Path

from policy.errors import UnavailableError
from voice_agent.devstack import locks
from voice_agent.runtime.progress import say, step

_COMPLETE = ".complete"


def prefix(cache: Path, name: str) -> Path:
    return cache / "programs" / name


def is_installed(cache: Path, name: str) -> bool:
    return (prefix(cache, name) / _COMPLETE).exists()


async def install(cache: Path, name: str, specs: Sequence[str], otherwise: str) -> Path:
    """The folder with `bin` in it. After an interruption, packages that had arrived are not fetched again."""
    target = prefix(cache, name)
    if is_installed(cache, name):
        return target
    async with locks.installing(cache, name):
        if not is_installed(cache, name):
            downloads = target.with_name(f"{name}.downloads")
            shutil.rmtree(target, ignore_errors=True)
            try:
                with step(f"installing {name}"):
                    await _fetch(name, specs, target, downloads)
            except Exception as error:  # rattler's errors share no base class
                raise UnavailableError(
                    f"{name} could not be installed from conda-forge ({str(error)[:300]}).",
                    f"Check the network and the disk and try again, or {otherwise}.",
                ) from error
            _open_to_all(target)
            (target / _COMPLETE).touch()
            shutil.rmtree(downloads, ignore_errors=True)
    return target


async def _fetch(name: str, specs: Sequence[str], target: Path, downloads: Path) -> None:
    import rattler  # noqa: PLC0415

    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    say(f"Downloading {name}: {len(records)} packages, {megabytes:.0f} MB, into {target}.")
    await rattler.install(records, target, cache_dir=downloads / "packages", show_progress=False)


def _open_to_all(folder: Path) -> None:
    """Postgres may run as another user. The umask is not widened, since other tasks are writing private files."""
    for path in (folder, *folder.rglob("*")):
        if not stat.S_ISLNK(mode := path.lstat().st_mode):
            path.chmod(stat.S_IMODE(mode) | (0o055 if mode & stat.S_IXUSR else 0o044))
