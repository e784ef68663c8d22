"""The file in which a session's entries wait until Postgres has confirmed them.

Its process holds a lock on it for as long as it lives. A spool that can be locked is therefore an orphan.
"""

import contextlib
import errno
import fcntl
import logging
import os
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self
from uuid import UUID

from pydantic import ValidationError

from knowledge.journal import reserve
from knowledge.journal.entries import ENTRY, Entry

logger = logging.getLogger(__name__)


class Spool:
    def __init__(self, path: Path, descriptor: int) -> None:
        self._path = path
        self._descriptor = descriptor

    @classmethod
    def create(cls, folder: Path, account_id: UUID, session_id: UUID) -> Self:
        path = _path(folder, account_id, session_id)
        # It gets its name once it is locked, or it could be taken for an orphan.
        draft = path.with_suffix(".new")
        descriptor = os.open(draft, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            draft.rename(path)
        except OSError:
            os.close(descriptor)
            draft.unlink(missing_ok=True)
            raise
        return cls(path, descriptor)

    @classmethod
    @contextlib.contextmanager
    def orphan(cls, path: Path) -> Iterator[Self | None]:
        """The spool if its process is gone, locked while the caller has it."""
        with contextlib.ExitStack() as stack:
            try:
                descriptor = os.open(path, os.O_RDWR)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Its process also gives the lock up when it moves to a file of the reserve.
                is_current = os.path.samestat(os.fstat(descriptor), path.stat())
                found = cls(path, descriptor) if is_current else None
            except (FileNotFoundError, BlockingIOError):
                found = None
            yield found

    def append(self, lines: Sequence[bytes]) -> None:
        """All of them, or none and an OSError."""
        # A line starts with its separator, so one that a crash cut short does not take the next with it.
        data = b"".join(b"\n" + line for line in lines)
        if (written := os.write(self._descriptor, data)) < len(data):
            os.ftruncate(self._descriptor, os.lseek(self._descriptor, -written, os.SEEK_CUR))
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def sync(self) -> None:
        os.fsync(self._descriptor)

    def clear(self) -> None:
        os.ftruncate(self._descriptor, 0)
        os.lseek(self._descriptor, 0, os.SEEK_SET)

    def lines(self) -> list[bytes]:
        # A file of the reserve has zeros where nothing was written yet.
        return list(filter(None, self._path.read_bytes().rstrip(b"\0").split(b"\n")))

    def read(self) -> tuple[list[Entry], int]:
        """The entries, and how many lines were damaged."""
        entries, damaged = [], 0
        for line in self.lines():
            try:
                entries.append(ENTRY.validate_json(line))
            except ValidationError:
                damaged += 1
        return entries, damaged

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

    def release(self) -> None:
        os.close(self._descriptor)


class LiveSpool:
    """A running session's spool. What a full or failing disk does not take waits in memory until it does."""

    def __init__(self, folder: Path, account_id: UUID, session_id: UUID) -> None:
        self._folder, self._account_id, self._session_id = folder, account_id, session_id
        self._file: Spool | None = None
        self._unwritten: deque[bytes] = deque()
        self._warned = self._in_reserve = False
        self.catch_up()

    def add(self, line: bytes) -> None:
        self._unwritten.append(line)
        self.catch_up()

    def catch_up(self) -> bool:
        """Whether all is on disk now."""
        try:
            self._file = self._file or Spool.create(self._folder, self._account_id, self._session_id)
            while self._unwritten:
                self._file.append([self._unwritten[0]])
                self._unwritten.popleft()
        except OSError as error:
            if not self._warned:
                logger.warning(
                    "The spool of session %s cannot be written (%s)", self._session_id, error.strerror
                )
            self._warned = True
            return False
        return True

    def secure(self) -> bool:
        """As `catch_up`, for when Postgres is away too. That is what the reserve is kept for."""
        if not self.catch_up() and not self._in_reserve:
            with contextlib.suppress(OSError):
                written = self._file.lines() if self._file else []
                path = _path(self._folder, self._account_id, self._session_id)
                if (descriptor := reserve.move_to(path)) is not None:
                    self.close(remove=False)
                    self._file, self._in_reserve = Spool(path, descriptor), True
                    self._unwritten.extendleft(reversed(written))
        return self.catch_up()

    def sync(self) -> None:
        with contextlib.suppress(OSError):
            if file := self._file:
                file.sync()

    def clear(self) -> None:
        self._unwritten.clear()
        self._in_reserve = False
        try:
            if self._file:
                self._file.clear()
        except OSError:
            # A disk that copies on write needs room even for that, and withdrawn speech has to go.
            self.close(remove=True)

    def close(self, *, remove: bool) -> None:
        file, self._file = self._file, None
        if file:
            if remove:
                with contextlib.suppress(OSError):
                    file.remove()
            file.release()


def _path(folder: Path, account_id: UUID, session_id: UUID) -> Path:
    return folder / f"{account_id}_{session_id}.jsonl"
