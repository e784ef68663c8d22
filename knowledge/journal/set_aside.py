"""Spools that could not be landed. They stay in their folder under another ending, until an erasure concerns them."""

import contextlib
import logging
import shutil
from pathlib import Path
from uuid import UUID

from knowledge import notices
from knowledge.database import Database

logger = logging.getLogger(__name__)

_ENDING = ".unreadable"
_NOTICE = "spool_set_aside"


def ids_of(path: Path) -> tuple[UUID, UUID] | None:
    """A spool's account and session. None for a file that is not ours."""
    try:
        account_id, session_id = map(UUID, path.stem.split("_"))
    except ValueError:
        return None
    return account_id, session_id


async def put(database: Database, path: Path, account_id: UUID, session_id: UUID, cause: str) -> None:
    aside = path.with_suffix(_ENDING)
    text = (
        f"The last records of session {session_id} could not be recovered ({cause}). A message, or a caller's "
        f"withdrawal of consent, may be among them. They are kept as spool/{aside.name} in the home. "
        "To try again, end its name in .jsonl."
    )
    async with database.account(account_id) as scope:
        await notices.post(scope, _NOTICE, str(session_id), text, session_id)
    # Another process may have been quicker.
    with contextlib.suppress(FileNotFoundError):
        path.rename(aside)
        logger.error("The spool of session %s is set aside (%s)", session_id, cause)


async def discard_erased(database: Database, folder: Path) -> None:
    """Nothing can be cut out of such a file, so it goes whole with whatever it may tell of."""
    for path in folder.glob(f"*{_ENDING}"):
        if (ids := ids_of(path)) is None:
            continue
        async with database.operator() as scope:
            erased = await scope.value("erasures.was_deleted", *ids) or await scope.value(
                "erasures.may_concern", *ids
            )
        if erased:
            remove(path)
            # The erasure may have been of someone else, and this caller may still wait to be rung back.
            text = (
                f"The last records of session {ids[1]} could not be recovered. A message, or a caller's withdrawal "
                "of consent, may have been among them. Their file has been deleted, since it may have held "
                "something that was erased."
            )
            async with database.account(ids[0]) as scope:
                await notices.reword(scope, _NOTICE, str(ids[1]), text)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
