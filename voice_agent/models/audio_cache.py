"""The audio of lines that are the same in every session, kept in the home so that they start at once.

Only what the owner configured or the product wrote is kept: nothing that anyone said, and nothing of one call.
"""

import contextlib
import hashlib
import tempfile
import time
from pathlib import Path

# A provider may change the voice behind a name.
_KEPT_SECONDS = 7 * 86400


class AudioCache:
    def __init__(self, folder: Path, voice: str) -> None:
        """`voice` is all that decides how a line sounds."""
        self._folder = folder
        self._voice = voice

    def read(self, line: str) -> bytes | None:
        with contextlib.suppress(OSError):
            if _is_fresh(path := self._path(line)):
                return path.read_bytes()
        return None

    def write(self, line: str, samples: bytes) -> None:
        """A full disk only makes the next session slower."""
        with contextlib.suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for path in self._folder.iterdir():
                if not _is_fresh(path):
                    path.unlink(missing_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder) as draft:
                draft.write(samples)
                draft.flush()
                self._path(line).hardlink_to(draft.name)

    def _path(self, line: str) -> Path:
        return self._folder / f"{hashlib.sha256(f'{self._voice} {line}'.encode()).hexdigest()}.pcm"


def _is_fresh(path: Path) -> bool:
    return time.time() - path.stat().st_mtime < _KEPT_SECONDS
