"""The file in which a session's entries wait until Postgres has confirmed them.

Its process holds a lock on it for as long as it lives. A spool that can be locked is therefore an orphan.
"""

import fcntl
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self
from uuid import UUID

from pydantic import ValidationError

from knowledge.journal.entries import ENTRY, Entry


class Spool:
    def __init__(self, path: Path, descriptor: int) -> None:
        self.account_id, self.session_id = (UUID(part) for part in path.stem.split("_"))
        self._path = path
        self._descriptor = descriptor

    @classmethod
    def create(cls, folder: Path, account_id: UUID, session_id: UUID) -> Self:
        path = folder / f"{account_id}_{session_id}.jsonl"
        # It gets its name once it is locked, or it could be taken for an orphan.
        draft = path.with_suffix(".new")
        descriptor = os.open(draft, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        draft.rename(path)
        return cls(path, descriptor)

    @classmethod
    def orphans(cls, folder: Path) -> Iterator[Self]:
        """Each spool whose process is gone, locked while the caller has it."""
        for path in sorted(folder.glob("*_*.jsonl")):
            try:
                descriptor = os.open(path, os.O_RDWR)
            except FileNotFoundError:
                continue
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                orphan = cls(path, descriptor) if path.exists() else None
            except (BlockingIOError, ValueError):
                orphan = None
            try:
                if orphan:
                    yield orphan
            finally:
                os.close(descriptor)

    def append(self, lines: Sequence[bytes]) -> None:
        # A line starts with its separator, so one that a full disk cut short does not take the next with it.
        os.write(self._descriptor, b"".join(b"\n" + line for line in lines))

    def sync(self) -> None:
        os.fsync(self._descriptor)

    def clear(self) -> None:
        os.ftruncate(self._descriptor, 0)

    def read(self) -> tuple[list[Entry], int]:
        """The entries, and how many lines were damaged."""
        entries, damaged = [], 0
        for line in filter(None, self._path.read_bytes().split(b"\n")):
            try:
                entries.append(ENTRY.validate_json(line))
            except ValidationError:
                damaged += 1
        return entries, damaged

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

    def release(self) -> None:
        os.close(self._descriptor)
