"""An account as files that need no program: every table as JSON, and what people read as Markdown."""

import asyncio
import io
import json
import os
import shutil
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from knowledge import agents, documents, plans, skills, tables
from knowledge.accounts import Account
from knowledge.agents import Agent
from knowledge.database import Database, Scope
from knowledge.snapshots import export, readable
from knowledge.tables import Table
from policy.errors import InvalidInputError, RefusedError
from voice_agent.runtime import user_paths
from voice_agent.services import export_pages
from voice_agent.skills.files import write_folder

# Of up to four bytes each, within a file name's 255.
_NAME_CHARACTERS = 50
# Each holds a connection, and the whole archive in memory.
_being_zipped: set[UUID] = set()


class Exported(BaseModel, frozen=True):
    path: Path
    # By table.
    rows: dict[str, int]


def destination(given: Path | None) -> Path:
    """Never a folder that has files, so that the same command works again tomorrow."""
    now = f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
    dated = f"voice-agent-export-{now}"
    folder = Path(os.path.realpath(user_paths.expanded(given or dated)))
    # Not inside an earlier export, which may be another account's and be handed over as a whole.
    if (folder / "data" / "accounts.json").is_file():
        folder = folder.with_name(f"{folder.name}-{now}")
    elif folder.is_dir() and any(folder.iterdir()):
        folder /= dated
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidInputError(
            f"{folder} exists, and is not an empty folder.", "Name a new or an empty one."
        )
    return folder


async def export_account(database: Database, account: Account, folder: Path) -> Exported:
    """From one moment. The files appear when all are written, and only their owner can read them."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        # Inside it, since it may be the current folder or a mounted disk, which cannot be replaced.
        with tempfile.TemporaryDirectory(dir=folder, prefix=".part-") as draft:
            async with database.account(account.id) as scope:
                await tables.freeze(scope)
                rows = await _write_account(scope, account, Path(draft), operator=True)
            for part in list(Path(draft).iterdir()):
                shutil.move(part, folder)
    except OSError as error:
        raise InvalidInputError(
            f"The export {folder} was not made: {error.strerror}.",
            "Check the permissions and the free space, or choose another place.",
        ) from None
    return Exported(path=folder, rows=rows)


async def zipped(database: Database, account: Account, scratch: Path) -> bytes:
    """The same files as one archive, for an owner who is not the operator. Nothing of them stays in `scratch`."""
    if account.id in _being_zipped:
        raise RefusedError("An export of this account is being made.", "Wait for it.")
    folder = Path(tempfile.mkdtemp(dir=scratch))
    _being_zipped.add(account.id)
    try:
        async with database.account(account.id) as scope:
            await tables.freeze(scope)
            await _write_account(scope, account, folder, operator=False)
        return await asyncio.to_thread(_zip, folder)
    finally:
        _being_zipped.remove(account.id)
        await asyncio.to_thread(shutil.rmtree, folder)


def _zip(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
    return content.getvalue()


async def _write_account(scope: Scope, account: Account, folder: Path, *, operator: bool) -> dict[str, int]:
    (folder / "data").mkdir()
    rows = {
        table.name: await _write_table(
            scope, table, folder / "data" / f"{table.name}.json", operator=operator
        )
        for table in await readable.exported(scope)
    }
    zone, homes = ZoneInfo(account.time_zone), dict[str, str]()
    for agent in await agents.every(scope):
        name = skills.slug_of(agent.name)[:_NAME_CHARACTERS]
        name = name if name and name not in homes else f"{name or 'agent'}-{agent.id.hex}"
        homes[name] = agent.name
        await _write_agent(scope, agent, folder / "agents" / name, zone)
    for skill in await skills.every(scope):
        write_folder(skill, folder / "skills")
    _write(folder / "README.md", export_pages.contents(account.name, datetime.now(zone), homes, rows))
    return rows


async def _write_table(scope: Scope, table: Table, path: Path, *, operator: bool) -> int:
    count = 0
    with path.open("w", encoding="utf-8") as file:
        file.write("[")
        async for row in readable.rows(scope, table, operator=operator):
            file.write(f"{',' if count else ''}\n{json.dumps(row, ensure_ascii=False)}")
            count += 1
        file.write("\n]\n")
    return count


async def _write_agent(scope: Scope, agent: Agent, folder: Path, zone: ZoneInfo) -> None:
    for kind in documents.Kind:
        if text := (await documents.current(scope, agent, kind)).text:
            _write(folder / f"{kind}.md", text)
    if memories := await export.memories(scope, agent.id):
        _write(folder / "memories.md", export_pages.memories(memories, zone))
    if found := await plans.every(scope, agent.id):
        _write(folder / "plans.md", export_pages.plans(found))
    for session in await export.conversations(scope, agent.id):
        spoken = await export.turns(scope, session.id)
        name = f"{session.started_at.astimezone(zone):%Y-%m-%d-%H%M}-{session.id}.md"
        _write(folder / "conversations" / name, export_pages.conversation(agent.name, session, spoken, zone))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n", encoding="utf-8")
