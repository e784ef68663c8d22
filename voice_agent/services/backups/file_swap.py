"""A restore's files: written beside the home's own, and exchanged for them only if the database commits."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO


class Staging:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._drafts: dict[Path, Path] = {}
        self._moves: list[tuple[Path, Path]] = []
        # What was in the way, under its new name.
        self.set_aside: list[Path] = []

    def draft_of(self, target: Path) -> Path:
        """Where to put the file or folder that is to become the target."""
        return self._drafts.setdefault(target, self._folder / str(len(self._drafts)))

    def write(self, path: Path, content: IO[bytes], *, executable: bool = False) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o700 if executable else 0o600)
        with os.fdopen(descriptor, "wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(descriptor)

    def swap(self) -> None:
        """Nothing is deleted: what differs from its replacement is kept beside it."""
        stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
        for target, draft in self._drafts.items():
            if os.path.lexists(target):
                if _contents(target) == _contents(draft):
                    continue
                self._move(target, aside := target.with_name(f"{target.name}.before-{stamp}"))
                self.set_aside.append(aside)
            self._move(draft, target)

    def undo(self) -> None:
        for source, target in reversed(self._moves):
            shutil.move(target, source)

    def _move(self, source: Path, target: Path) -> None:
        shutil.move(source, target)
        self._moves.append((source, target))


@contextmanager
def staged(root: Path) -> Iterator[Staging]:
    # Those of a restore that was killed may hold a key.
    for abandoned in root.glob(".restoring-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=root, prefix=".restoring-") as folder:
        staging = Staging(Path(folder))
        try:
            yield staging
        except BaseException:
            staging.undo()
            raise


def _contents(path: Path) -> dict[Path, bytes]:
    files = path.rglob("*") if path.is_dir() else [path]
    return {file.relative_to(path): file.read_bytes() for file in files if file.is_file()}
