"""One skill as a folder: its SKILL.md, and the files beside it."""

import io
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from knowledge.skills import Document, slug_of
from knowledge.text import storable
from policy.errors import InvalidInputError
from voice_agent.runtime.text_files import read_text
from voice_agent.skills import skill_md
from voice_agent.skills.front_matter import UnreadableError

MAIN = "SKILL.md"
# What tools leave in a folder, and no author meant to be part of it.
LITTER = frozenset({".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__", "__MACOSX"})
_STANDARD_FOLDERS = ("scripts/", "references/", "assets/")
_MOST_FILES = 500
_FOLDER_TIMES_FILE = 16


class Reading(NamedTuple):
    """A file's skill, or else its problem. The problem and each note name the file."""

    path: Path
    document: Document | None = None
    problem: str | None = None
    notes: tuple[str, ...] = ()
    # Its path is then only a name, and it came without the files beside it.
    uploaded: bool = False

    @property
    def slug(self) -> str:
        return self.document.slug if self.document else slug_of(name_from(self.path))


def is_main(name: str) -> bool:
    """Notepad adds .txt."""
    return bool(re.fullmatch(r"skill\.(md|markdown)(\.txt)?", name, re.I))


def name_from(path: Path) -> str:
    return Path(os.path.normpath(path.absolute())).parent.name if is_main(path.name) else path.stem


def read(path: Path, most_bytes: int) -> Reading:
    """The SKILL.md alone."""
    try:
        # Opening a pipe would wait for ever.
        if path.exists() and not path.is_file():
            return Reading(path, problem=f"{path} is not a regular file. Replace it with one.")
        if path.stat().st_size > most_bytes:
            limit = f"the file is over the limit of {most_bytes:,} bytes"
            raise UnreadableError(1, limit, "Shorten it, or raise VOICE_AGENT_SKILL_BYTES.")
        document, remarks = skill_md.parse(read_text(path, most_bytes), name_from(path))
    except UnreadableError as error:
        return Reading(path, problem=f"{path}:{error.line}: {error.cause}. {error.remedy}")
    except InvalidInputError as error:
        return Reading(path, problem=str(error))
    except OSError as error:
        return unopened(path, error)
    return Reading(path, document, notes=tuple(f"{path}:{line}: {said}." for line, said in remarks))


def unopened(path: Path, error: OSError) -> Reading:
    return Reading(path, problem=f"{path} cannot be read: {error.strerror}. Check its path and permissions.")


def with_files(reading: Reading, most_bytes: int, *, only_its_own: bool = False) -> Reading:
    """With the other files of its folder, and a note of each that is left out.

    `only_its_own` is for a SKILL.md that may lie among strangers, as in a folder of downloads.
    """
    if reading.document is None or not is_main(reading.path.name):
        return reading
    folder, notes = reading.path.parent, list(reading.notes)
    files: dict[str, bytes] = {}
    room = most_bytes * _FOLDER_TIMES_FILE
    for path in _beside(reading.path, notes, reading.document.body if only_its_own else None):
        try:
            # A link could bring any file of this machine into a conversation.
            if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
                notes.append(f"{path} is left out: it is not a file within the skill's folder.")
            elif (size := path.stat().st_size) > most_bytes:
                notes.append(f"{path} is left out: it is over the limit of {most_bytes:,} bytes.")
            elif size > room or len(files) == _MOST_FILES:
                limit = f"{_MOST_FILES} files and {most_bytes * _FOLDER_TIMES_FILE:,} bytes"
                notes.append(f"{path} and the files after it are left out: a skill holds {limit}.")
                break
            else:
                files[storable(path.relative_to(folder).as_posix())] = path.read_bytes()
                room -= size
        except OSError as error:
            notes.append(f"{path} is left out: {error.strerror}.")
    return reading._replace(document=reading.document.model_copy(update={"files": files}), notes=tuple(notes))


def _beside(main: Path, notes: list[str], named_in: str | None) -> list[Path]:
    def is_named(name: str) -> bool:
        return name in _STANDARD_FOLDERS or bool(re.search(rf"(?<![\w-]){re.escape(name)}", named_in or ""))

    def unlisted(error: OSError) -> None:
        notes.append(f"{error.filename} is left out: {error.strerror}.")

    found = []
    for at, folders, names in os.walk(main.parent, onerror=unlisted):
        here = Path(at)
        if here != main.parent and any(map(is_main, names)):
            folders.clear()  # another skill
            continue
        folders[:] = sorted(name for name in folders if name not in LITTER and not name.startswith("."))
        names = [name for name in names if not (name.startswith(".") or is_main(name))]
        if here == main.parent and named_in is not None:
            present = len(folders) + len(names)
            folders[:] = [name for name in folders if is_named(f"{name}/")]
            names = [name for name in names if "." in name and is_named(name)]
            if len(folders) + len(names) < present:
                notes.append(
                    f"{main}: files that it does not name are left out. Name its folder to take all."
                )
        links = [name for name in folders if (here / name).is_symlink()]
        found += [here / name for name in sorted(names + links)]
        if len(found) > _MOST_FILES * 2:
            notes.append(f"The folders after {here} are left out: the skill has too many files.")
            break
    return found


def write_folder(skill: Document, parent: Path) -> Path:
    """Make `parent/SLUG`, whole or not at all. What is there already is never overwritten."""
    folder = free_folder(skill, parent)
    parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=parent, prefix=".skill-")).resolve()
    try:
        for name, content in {**skill.files, MAIN: skill_md.render(skill).encode()}.items():
            path = (draft / name).resolve()
            if not path.is_relative_to(draft):
                raise InvalidInputError(
                    f"The file {name!r} of {skill.slug} lies outside its folder.", "Import the skill again."
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            if content.startswith(b"#!"):
                path.chmod(0o700)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def zipped(skills: Iterable[Document]) -> bytes:
    """The folders that `write_folder` would make."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for skill in skills:
            for name, content in {**skill.files, MAIN: skill_md.render(skill).encode()}.items():
                archive.writestr(f"{skill.slug}/{name}", content)
    return packed.getvalue()


def free_folder(skill: Document, parent: Path) -> Path:
    folder = parent / (slug_of(skill.slug) or "skill")
    if os.path.lexists(folder):
        raise InvalidInputError(f"{folder} exists already.", "Move it away, or export to another folder.")
    return folder
