"""The backup file: a zip, whose manifest has the digest of every other member.

Every later release must open it: add fields with defaults, rename none, and raise FORMAT only for a change that an
earlier release would misread.
"""

import hashlib
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Annotated
from urllib.parse import quote, unquote_to_bytes
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field, field_validator

from knowledge.migrate import migrations
from policy.errors import InvalidInputError, RefusedError

FORMAT = 1
MANIFEST = "manifest.json"
JOBS = "jobs.jsonl"
VARIABLES = "variables.json"
SECRET_KEY = "secret-key"
# Only of a home that is changing its key.
SECOND_SECRET_KEY = "second-secret-key"
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)

_Name = Annotated[str, Field(pattern=r"^\w+$")]


class StoredTable(BaseModel, frozen=True):
    columns: list[_Name]
    rows: int


class StoredFile(BaseModel, frozen=True):
    # Within the home's skills folder. Percent-encoded, since a file's name need not be UTF-8.
    path: str
    member: str
    executable: bool

    @classmethod
    def of(cls, relative: Path, member: str, executable: bool) -> "StoredFile":
        return cls(path=quote(os.fsencode(relative)), member=member, executable=executable)

    @property
    def relative(self) -> Path:
        return Path(os.fsdecode(unquote_to_bytes(self.path)))

    @field_validator("path")
    @classmethod
    def _stays_inside(cls, path: str) -> str:
        plain = PurePosixPath(os.fsdecode(unquote_to_bytes(path)))
        if plain.is_absolute() or not plain.parts or ".." in plain.parts or "\0" in str(plain):
            raise ValueError("it leads out of its folder")
        return path


class Manifest(BaseModel, frozen=True):
    format: int
    schema_version: int = Field(ge=1)
    release: str
    made_at: AwareDatetime
    installation: UUID
    accounts: list[str]
    tables: dict[_Name, StoredTable]
    skill_files: list[StoredFile]
    # Tells whether a secret key is the backup's, and gives nothing of it away.
    key_check: str
    variables_left_out: list[str]
    digests: dict[str, str]

    @property
    def has_key(self) -> bool:
        return SECRET_KEY in self.digests


def member_of(table: str) -> str:
    return f"tables/{table}.tsv"


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.digests: dict[str, str] = {}

    @contextmanager
    def member(self, name: str) -> Iterator[Callable[[bytes], None]]:
        digest = hashlib.sha256()
        with self._archive.open(name, "w", force_zip64=True) as file:

            def write(part: bytes) -> None:
                digest.update(part)
                file.write(part)

            yield write
        self.digests[name] = digest.hexdigest()

    def add(self, name: str, content: str) -> None:
        with self.member(name) as write:
            write(content.encode())


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """The file gets its name once it is whole and has been read back. Only its owner can read it."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".voice-agent-", suffix=".part")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            # The fastest level: vectors are most of a large backup, and hardly shrink at any.
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                yield Writer(archive)
            file.flush()
            os.fsync(file.fileno())
        with reading(draft):
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Reader:
    def __init__(self, archive: zipfile.ZipFile, manifest: Manifest) -> None:
        self._archive = archive
        self.manifest = manifest

    def open(self, member: str) -> IO[bytes]:
        return self._archive.open(member)

    def rows_of(self, table: str) -> IO[bytes]:
        return self.open(member_of(table))

    def text(self, member: str) -> str:
        return self._archive.read(member).decode()


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    """It is checked to its last byte first."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InvalidInputError(
            f"{path} cannot be read: {error.strerror}.", "Give a file that `voice-agent backup` made."
        ) from None
    with file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = _manifest(archive, path)
            _check(archive, manifest)
        except _UNREADABLE:
            raise InvalidInputError(
                f"{path} is damaged or is not a backup, and nothing was changed.",
                "Use another copy, or an earlier backup.",
            ) from None
        yield Reader(archive, manifest)


def manifest_of(path: Path) -> Manifest | None:
    """None unless it is a backup that this release knows. The rest of the file is not checked."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _manifest(archive, path)
    except (*_UNREADABLE, RefusedError):
        return None


def _manifest(archive: zipfile.ZipFile, path: Path) -> Manifest:
    fields = json.loads(archive.read(MANIFEST))
    # Before the rest is read, which a later format may have changed.
    for name, newest in (("format", FORMAT), ("schema_version", migrations()[-1].version)):
        if isinstance(fields, dict) and isinstance(found := fields.get(name), int) and found > newest:
            raise RefusedError(
                f"{path} is from a newer release ({name.replace('_', ' ')} {found}; this one knows {newest}).",
                "Upgrade voice-agent.",
            )
    return Manifest.model_validate(fields)


def _check(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    needed = {
        JOBS,
        VARIABLES,
        *map(member_of, manifest.tables),
        *(one.member for one in manifest.skill_files),
    }
    for name in needed | set(manifest.digests):
        digest = hashlib.sha256()
        with archive.open(name) as member:
            while chunk := member.read(1024 * 1024):
                digest.update(chunk)
        if digest.hexdigest() != manifest.digests[name]:
            raise ValueError(name)
