"""The backup that a timer makes: it rotates the earlier ones, and tells the operator if it fails."""

import contextlib
import hashlib
import os
import re
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from knowledge import accounts, notices
from knowledge.database import Database
from knowledge.erasures import log
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.devstack import locks, stack
from voice_agent.devstack.database import opened
from voice_agent.runtime.home import Home
from voice_agent.runtime.settings import Settings
from voice_agent.services.backups import archive
from voice_agent.services.backups.backup import back_up

_UNFINISHED = "It was stopped before it had finished."


class Attempt(BaseModel, frozen=True):
    at: datetime
    # One of these two.
    path: Path | None = None
    problem: str | None = None
    removed: list[Path] = []


def tag_of(home: Home) -> str:
    """Tells the homes of a machine apart, also one that was restored from another."""
    return hashlib.sha256(os.fsencode(home.root.resolve())).hexdigest()[:8]


def last_attempt(home: Home) -> Attempt | None:
    try:
        return Attempt.model_validate_json(_record(home).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def files_in(folder: Path, home: Home) -> list[Path]:
    """Those named as this home's daily backups are, newest first."""
    name = re.compile(rf"voice-agent-daily-{tag_of(home)}-\d{{8}}-\d{{6}}\.zip")
    found = [path for path in folder.glob("*.zip") if name.fullmatch(path.name) and not path.is_symlink()]
    return sorted(found, reverse=True)


async def make(settings: Settings, folder: Path, keep: int) -> Attempt:
    home = settings.home
    # systemd ends whatever a unit leaves behind, so a Postgres that this starts must not become the stack's.
    async with locks.held(stack.backup_lock(home), "another backup"), stack.postgres_left_as_found(settings):
        before, now = last_attempt(home), datetime.now(UTC)
        try:
            _note(home, Attempt(at=now, problem=_UNFINISHED))
            async with opened(settings) as database:
                # That one may have been killed, or have had no Postgres to tell.
                await _report(database, before)
                return _note(home, await _back_up(database, settings, folder, keep, now))
        except Exception as error:
            failed = Attempt(at=now, problem=_cause(error))
            # The disk may be full, or Postgres may be what failed. Neither is to hide the cause.
            with contextlib.suppress(OSError):
                _note(home, failed)
            with contextlib.suppress(Exception):
                async with opened(settings) as database:
                    await _report(database, failed)
            raise


async def _back_up(database: Database, settings: Settings, folder: Path, keep: int, now: datetime) -> Attempt:
    # It is not made again: it may be on a disk that is not mounted.
    if not folder.is_dir():
        raise UnavailableError(
            f"There is no folder {folder}.",
            "Mount its disk or make it, or choose another with `voice-agent service install --backups`.",
        )
    path = folder / f"voice-agent-daily-{tag_of(settings.home)}-{now:%Y%m%d-%H%M%S}.zip"
    await back_up(database, settings, path)
    (folder / "erasures").mkdir(mode=0o700, exist_ok=True)
    await log.copy(database, folder / "erasures")
    return Attempt(at=now, path=path, removed=rotate(path, settings.home, keep))


def rotate(made: Path, home: Home, keep: int) -> list[Path]:
    """Keeps the newest of each of `keep` days, so that many backups in one day do not push the others out.

    Those of a database that the home had earlier stay, as does whatever cannot be read as a backup.
    """
    new = archive.manifest_of(made)
    assert new is not None
    days, removed = {new.made_at.astimezone().date()}, []
    for path in files_in(made.parent, home):
        old = archive.manifest_of(path)
        # One that is not older shows that the clock was wrong, then or now.
        if old is None or old.installation != new.installation or old.made_at >= new.made_at:
            continue
        if (day := old.made_at.astimezone().date()) not in days and len(days) < keep:
            days.add(day)
        else:
            path.unlink()
            removed.append(path)
    return removed


async def _report(database: Database, attempt: Attempt | None) -> None:
    """Once for each day."""
    if attempt is None or attempt.problem is None:
        return
    day = f"{attempt.at.astimezone():%Y-%m-%d}"
    text = f"The daily backup of {day} failed. {attempt.problem} See `voice-agent service status`."
    for account in await accounts.every(database):
        async with database.account(account.id) as scope:
            if await accounts.is_operator(scope):
                await notices.post(scope, notices.BACKUP_FAILED, day, text)


def _cause(error: Exception) -> str:
    if isinstance(error, VoiceAgentError):
        return str(error)
    # Another error's text may quote a row.
    return f"{error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__}."


def _record(home: Home) -> Path:
    return home.run / "last-backup"


def _note(home: Home, attempt: Attempt) -> Attempt:
    _record(home).write_text(attempt.model_dump_json())
    return attempt
