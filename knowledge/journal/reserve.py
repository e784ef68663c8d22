"""Empty files that hold room on the disk, for spools to move into when it is full.

A full disk also stops the embedded Postgres. The files are written over in place: room that is freed would go to
whatever filled the disk, or to the share that a file system keeps for root.
"""

import contextlib
import fcntl
import os
from pathlib import Path

# Four times a worker's usual ceiling of sessions, and each holds some hours of talk.
_FILES = 32
_BYTES = 1024 * 1024


def fill(spool_folder: Path) -> None:
    """Makes those that are missing, as far as there is room."""
    folder = _beside(spool_folder)
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
        for name in set(map(str, range(_FILES))) - {one.name for one in folder.iterdir()}:
            # Nobody may take it before it is whole, and other processes fill the folder too.
            draft = folder / f"{name}.{os.getpid()}"
            try:
                draft.touch(0o600)
                draft.write_bytes(bytes(_BYTES))
                os.link(draft, folder / name)
            finally:
                draft.unlink(missing_ok=True)


def move_to(path: Path) -> int | None:
    """Puts one in the place of this spool, and returns its locked descriptor. None if there is none left."""
    for number in range(_FILES):
        spare = _beside(path.parent) / str(number)
        with contextlib.suppress(OSError), contextlib.ExitStack() as unless_taken:
            descriptor = os.open(spare, os.O_RDWR)
            unless_taken.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            spare.rename(path)
            unless_taken.pop_all()
            return descriptor
    return None


def _beside(spool_folder: Path) -> Path:
    return spool_folder.with_name(f"{spool_folder.name}-reserve")
