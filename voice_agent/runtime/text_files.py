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
    return _decode(content, path).replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def _decode(content: bytes, path: Path) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    if b"\0" in content[:2]:
        return content.decode("utf-16-be" if content[0] == 0 else "utf-16-le", errors="replace")
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        # Read as Windows-1252, damaged UTF-8 would have every other accent garbled.
        read = content.decode(errors="replace")
        damaged = read.count("\ufffd")
        if len(read) - len(read.encode("ascii", "ignore")) - damaged >= damaged:
            line = content.count(b"\n", 0, error.start) + 1
            raise InvalidInputError(f"{path} is UTF-8, but for line {line}.", "Mend that line.") from None
        return content.decode("cp1252", errors="replace")
