"""The copy of the table `erasures` that outlives the database: one file for each installation.

A later release must read it: add fields with defaults, and rename none.
"""

import asyncio
import fcntl
import logging
import os
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, ValidationError

from knowledge.database import Database, DatabaseAwayError, Scope

logger = logging.getLogger(__name__)

DELETED = "deleted"
# Stands for whatever a restore without a log could not know.
GAP = "gap"
PERSON_ERASED = "person_erased"
_EVERY_SECONDS = 2
# It is dated again this often, so that a restore can tell an old copy from one of a quiet home.
_DATED_EVERY = timedelta(minutes=10)


class Erasure(BaseModel, frozen=True):
    id: UUID
    at: AwareDatetime
    account: str
    kind: str
    target: str
    key: str
    detail: dict[str, Any]

    @property
    def is_undoable(self) -> bool:
        """An ordinary deletion. No entry of an earlier release is, since it may have been made for a caller."""
        return self.detail.get("undoable") is True


class _Heading(BaseModel, frozen=True):
    installation: UUID
    # Of the table, when it was copied.
    state: str
    entries: int
    # Of the lines that follow.
    size: int
    # When it was last known to be complete.
    at: AwareDatetime | None = None


class Log(NamedTuple):
    # None if the file does not say.
    installation: UUID | None
    entries: list[Erasure]
    whole: bool
    at: datetime | None = None


def path_in(folder: Path, installation: UUID) -> Path:
    return folder / f"{installation}.jsonl"


def read(path: Path) -> Log:
    """Whatever can be read of it."""
    lines = path.read_bytes().splitlines()
    heading, entries = _heading(b"".join(lines[:1])), []
    for line in lines:
        try:
            entries.append(Erasure.model_validate_json(line))
        except ValidationError:
            continue
    if heading is None:
        return Log(None, entries, whole=False)
    return Log(heading.installation, entries, whole=len(entries) >= heading.entries, at=heading.at)


def merged(entries: Iterable[Erasure]) -> list[Erasure]:
    """Each once, oldest first. Of a deleted account, only its deletion stays."""
    distinct = {entry.id: entry for entry in entries}.values()
    gone = {entry.account for entry in distinct if entry.target == "accounts"}
    kept = [entry for entry in distinct if entry.target == "accounts" or entry.account not in gone]
    return sorted(kept, key=_when)


async def copy(database: Database, folder: Path) -> Path:
    """Bring the file up to date. While nothing has changed, that costs one query and one line read."""
    async with database.operator() as scope:
        [(installation, state)] = await scope.records("erasures.state")
        path = path_in(folder, installation)
        if _is_current(path, state):
            return path
        known = (await asyncio.to_thread(read, path)).entries if path.exists() else []
        new = await scope.records("erasures.without", [entry.id for entry in known])
    added = (Erasure.model_validate(dict(record)) for record in new)
    await asyncio.to_thread(_write, path, installation, state, [*known, *added])
    return path


async def keep_copying(database: Database, folder: Path) -> NoReturn:
    failing = False
    while True:
        try:
            await copy(database, folder)
            failing = False
        except DatabaseAwayError:
            logger.debug("The erasure log waits for Postgres")
        except Exception:
            if not failing:
                logger.exception("The erasure log could not be written")
            failing = True
        await asyncio.sleep(_EVERY_SECONDS)


async def account_was_deleted(scope: Scope, account_id: UUID) -> bool:
    """For the operator, as is `note_gap`."""
    return bool(await scope.value("erasures.was_deleted", account_id, None))


async def mark_as_erasure(scope: Scope) -> None:
    """No restore undoes what the rest of this transaction deletes."""
    await scope.run("erasures.mark")


async def note_gap(scope: Scope) -> None:
    """Record that erasures up to now may be missing from the log."""
    await scope.run("erasures.note_gap")


def _when(entry: Erasure) -> tuple[datetime, UUID]:
    return entry.at, entry.id


def _heading(line: bytes) -> _Heading | None:
    try:
        return _Heading.model_validate_json(line)
    except ValidationError:
        return None


def _is_current(path: Path, state: str) -> bool:
    try:
        with path.open("rb") as file:
            heading = _heading(file.readline(1000))
            rest = os.fstat(file.fileno()).st_size - file.tell()
    except FileNotFoundError:
        return False
    if heading is None or heading.at is None or datetime.now(UTC) - heading.at > _DATED_EVERY:
        return False
    return (heading.state, heading.size) == (state, rest)


def _write(path: Path, installation: UUID, state: str, entries: list[Erasure]) -> None:
    folder = os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        # Another process may have added to it meanwhile.
        entries = merged([*(read(path).entries if path.exists() else ()), *entries])
        lines = "".join(f"{entry.model_dump_json()}\n" for entry in entries).encode()
        heading = _Heading(
            installation=installation,
            state=state,
            entries=len(entries),
            size=len(lines),
            at=datetime.now(UTC),
        )
        draft = path.with_suffix(".new")
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(f"{heading.model_dump_json()}\n".encode() + lines)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        os.fsync(folder)
    finally:
        os.close(folder)
