"""Text files, in whichever encoding and line ending an editor saved them."""

import codecs
from pathlib import Path

from policy.errors import InvalidInputError


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.", "Check the file.") from error
    if len(content) > most_bytes:
        raise InvalidInputError(
            f"{path} is larger than the limit of {most_bytes:,} bytes.", "Check the file."
        )
    return _decode(content).replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def _decode(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    if b"\0" in content[:2]:
        return content.decode("utf-16-be" if content[0] == 0 else "utf-16-le", errors="replace")
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")
