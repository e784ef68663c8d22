"""The skills under a path, however its owner has arranged them."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from policy.errors import InvalidInputError
from voice_agent.runtime.text_files import read_text
from voice_agent.skills import files, front_matter
from voice_agent.skills.files import Reading

_MOST_FOLDERS = 20_000


def readings(root: Path, most_bytes: int) -> Iterator[Reading]:
    """Each SKILL.md at any depth, the nearest first, and Markdown with front matter directly in the folder."""
    if not os.path.isdir(root):  # noqa: PTH112 (Path.is_dir raises where a parent is closed)
        yield files.read(root, most_bytes)
        return
    waiting, seen = deque([root]), set[str]()
    while waiting:
        folder = waiting.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        if len(seen) > _MOST_FOLDERS:
            yield Reading(root, problem=f"{root} holds over {_MOST_FOLDERS:,} folders. Name a smaller one.")
            return
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            inner = [entry for entry in entries if entry.name not in files.LITTER and entry.is_dir()]
        except OSError as error:
            yield files.unopened(folder, error)
            continue
        waiting += [Path(entry) for entry in inner]
        paths = [Path(entry) for entry in entries if files.is_main(entry.name)]
        if folder == root and not paths:
            paths = [path for path in map(Path, entries) if _is_loose_skill(path, most_bytes)]
        yield from (files.read(path, most_bytes) for path in paths)


def skipped(root: Path, found: list[Reading]) -> list[Reading]:
    """What lies directly in a folder of skills, may have been meant as one, and gave none."""
    used = {reading.path.relative_to(root).parts[:1] for reading in found}
    if () in used or any(files.is_main(name) for (name,) in used):
        return []
    return [
        Reading(path, problem=f"{path} is no skill. A skill is a folder with a {files.MAIN} in it.")
        for path in sorted(root.iterdir())
        if (path.name,) not in used and path.name not in files.LITTER and not path.name.startswith(".")
        if _is_markdown(path) or path.is_symlink() or path.is_dir() or path.suffix in (".zip", ".skill")
    ]


def _is_markdown(path: Path) -> bool:
    return path.suffix.lower() == ".md" and path.stem.lower() != "readme" and not path.name.startswith(".")


def _is_loose_skill(path: Path, most_bytes: int) -> bool:
    try:
        return _is_markdown(path) and path.is_file() and front_matter.opens(read_text(path, most_bytes))
    except (InvalidInputError, OSError):
        return True  # reading it as a skill reports why it cannot be read
