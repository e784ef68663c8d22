"""The scenario files among what was named on the command line."""

from collections.abc import Iterator
from pathlib import Path

from policy.errors import NotFoundError

_SUFFIXES = (".yaml", ".yml")


def files_in(path: Path) -> list[Path]:
    """A file is itself. Of a folder, every YAML file in it or under it that is not an agent's manifest."""
    if not path.is_dir():
        return [path]
    if found := list(_under(path)):
        return found
    raise NotFoundError(f"There is no scenario in {path} or under it.", "A scenario's name ends in .yaml.")


def _under(folder: Path) -> Iterator[Path]:
    for one in sorted(folder.iterdir()):
        if one.name.startswith((".", "__")):
            continue
        if one.is_dir():
            yield from () if one.is_symlink() else _under(one)
        elif one.suffix.lower() in _SUFFIXES and one.stem.lower() != "agent":
            yield one
