"""Editing a text in the user's own editor."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from policy.errors import InvalidInputError, VoiceAgentError


@contextmanager
def draft(name: str, text: str) -> Iterator[Path]:
    """The file as the editor left it. If the block fails, the file is kept and the error says where."""
    editor = program()
    path = Path(tempfile.mkdtemp(prefix="voice-agent-")) / name
    path.write_text(text, "utf-8")
    try:
        # Standard output may be promised to JSON.
        if status := subprocess.run([*editor, path], stdout=sys.stderr, check=False).returncode:
            raise InvalidInputError(f"The editor ended with status {status}.", "Nothing was saved.")
        yield path
    except VoiceAgentError as error:
        raise type(error)(error.cause, f"{error.remedy} Your text is in {path}.") from None
    shutil.rmtree(path.parent)


def program() -> list[str]:
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not chosen and sys.stdin.isatty():
        chosen = next(filter(shutil.which, ("editor", "nano", "vi")), None)
    try:
        words = shlex.split(chosen or "")
    except ValueError:
        words = []
    if not words or not shutil.which(words[0]):
        raise InvalidInputError(
            f"The editor {chosen!r} cannot be run." if chosen else "There is no editor to open.",
            "Set EDITOR, or use the commands export and import.",
        )
    return words
