"""A home in one file, from one moment of its database."""

import json
import os
import tempfile
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from knowledge import accounts, jobs, schema, tables
from knowledge.database import Database
from knowledge.erasures import log
from knowledge.snapshots import table_dump
from policy.errors import InvalidInputError
from voice_agent.runtime import addresses, user_paths
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings
from voice_agent.services.backups import archive, secret_key, variables
from voice_agent.services.backups.archive import Manifest, StoredFile, StoredTable

SKILLS = "skills"


class Backup(BaseModel, frozen=True):
    path: Path
    bytes: int
    made_at: datetime
    accounts: list[str]
    rows: int
    skill_files: int
    key_included: bool
    # Where the home keeps it.
    key: str
    variables_left_out: list[str]
    files_left_out: list[str]
    erasure_log: Path


def destination(given: str | Path | None, *, overwrite: bool = False) -> Path:
    """A name without an extension is a folder's, unless it is to be overwritten."""
    path = user_paths.expanded(given or ".").absolute()
    if path.is_dir() or str(given).endswith("/") or not (path.suffix or overwrite):
        make_folder(path)
        return _unused_name(path, datetime.now(UTC))
    make_folder(path.parent)
    if path.exists() and not path.is_file():
        raise InvalidInputError(f"{path} is not a plain file.", "Name a file or a folder.")
    if os.path.lexists(path) and not overwrite:
        raise InvalidInputError(f"{path} exists already.", "Choose another name, or say --overwrite.")
    return path


def make_folder(folder: Path) -> None:
    """If a backup has the folder's name, as `backup FOLDER` once left it, that becomes its first file."""
    try:
        is_plain_file = folder.is_file() and not folder.is_symlink()
        if is_plain_file and not folder.suffix and (held := archive.manifest_of(folder)):
            draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix=f"{folder.name}-"))
            moved = folder.rename(draft / _name_at(held.made_at))
            draft.rename(folder)
            say(f"{folder} was a backup. It is now a folder, which has that backup as {moved.name}.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        cause = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
        raise InvalidInputError(
            f"The folder {folder} cannot be made: {cause}.", "Choose another place."
        ) from None


def _unused_name(folder: Path, moment: datetime) -> Path:
    while os.path.lexists(path := folder / _name_at(moment)):
        moment += timedelta(seconds=1)
    return path


def _name_at(moment: datetime) -> str:
    return f"voice-agent-{moment.astimezone(UTC):%Y%m%d-%H%M%S}.zip"


async def back_up(database: Database, settings: Settings, path: Path, *, with_keys: bool = False) -> Backup:
    key, env = addresses.secret_key(settings), variables.for_backup(settings.home, with_keys)
    skill_files, files_left_out = _files_under(settings.home.root / SKILLS)
    try:
        with archive.writing(path) as writer:
            async with database.operator() as scope:
                await tables.freeze(scope)
                schema_version, made_at = await schema.version(scope), datetime.now(UTC)
                installation = await schema.installation_id(scope)
                names = await accounts.names(scope)
                stored = {}
                for table in await tables.every(scope):
                    with writer.member(archive.member_of(table.name)) as write:
                        rows = await table_dump.dump(scope, table, write)
                    stored[table.name] = StoredTable(columns=table.columns, rows=rows)
                # Not the queue's own tables, whose shape is its library's to change.
                queued = await jobs.waiting(scope)
            writer.add(archive.JOBS, "".join(f"{job.model_dump_json()}\n" for job in queued))
            writer.add(archive.VARIABLES, json.dumps(env.taken))
            if with_keys:
                writer.add(archive.SECRET_KEY, key)
                for second in addresses.second_secret_keys(settings):
                    writer.add(archive.SECOND_SECRET_KEY, second)
            manifest = Manifest(
                format=archive.FORMAT,
                schema_version=schema_version,
                release=version("voice-agent"),
                made_at=made_at,
                installation=installation,
                accounts=names,
                tables=stored,
                skill_files=[
                    _add_file(writer, settings.home.root / SKILLS, file, f"files/{number}")
                    for number, file in enumerate(skill_files)
                ],
                key_check=secret_key.check_of(key, installation),
                variables_left_out=env.left_out,
                digests=writer.digests,
            )
            writer.add(archive.MANIFEST, manifest.model_dump_json(indent=2))
    except OSError as error:
        read = f" ({error.filename})" if error.filename and ".part" not in str(error.filename) else ""
        raise InvalidInputError(
            f"The backup {path} was not made: {error.strerror}{read}.",
            "Check the permissions and the free space, or choose another place.",
        ) from None
    return Backup(
        path=path,
        bytes=path.stat().st_size,
        made_at=made_at,
        accounts=names,
        rows=sum(table.rows for table in stored.values()),
        skill_files=len(skill_files),
        key_included=with_keys,
        key=secret_key.place(settings),
        variables_left_out=env.left_out,
        files_left_out=[os.fsencode(file).decode(errors="replace") for file in files_left_out],
        erasure_log=log.path_in(settings.home.erasures, installation),
    )


def _files_under(folder: Path) -> tuple[list[Path], list[Path]]:
    """The plain files, and what is left out: a link may lead to anything on the machine."""
    plain, other = [], []
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            other.append(path)
        elif path.is_dir():
            below, left_out = _files_under(path)
            plain += below
            other += left_out
        else:
            plain.append(path)
    return plain, other


def _add_file(writer: archive.Writer, folder: Path, path: Path, member: str) -> StoredFile:
    with path.open("rb") as file, writer.member(member) as write:
        while chunk := file.read(1024 * 1024):
            write(chunk)
    return StoredFile.of(path.relative_to(folder), member, bool(path.stat().st_mode & 0o100))
