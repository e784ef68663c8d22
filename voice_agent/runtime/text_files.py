"""Text files, in whichever encoding and line ending an editor saved them."""

from pathlib import Path

import chardet

from policy.errors import InvalidInputError

# The same bytes are Muńoz in this code page and Muñoz in Windows-1252, and no detector can tell which is meant.
_AMBIGUOUS = "cp1250"
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1251",
    _AMBIGUOUS,
)
_REMEDY = "Save it as UTF-8 text (in a spreadsheet, as CSV UTF-8)."


def read_text(path: Path, most_bytes: int) -> str:
    return decoded(read_bytes(path, most_bytes), path)


def read_bytes(path: Path, most_bytes: int, if_larger: str = "Check the file.") -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.", "Check the file.") from error
    if len(content) > most_bytes:
        raise InvalidInputError(f"{path} is larger than the limit of {most_bytes:,} bytes.", if_larger)
    return content


def decoded(content: bytes, path: Path | str) -> str:
    """`path` names it in an error."""
    return _decode(content, path).replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def _decode(content: bytes, path: Path | str) -> str:
    found = chardet.detect(
        content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1, compat_names=False
    )
    if not (encoding := found["encoding"]):
        raise InvalidInputError(f"{path} is not a text file: it looks like {found['mime_type']}.", _REMEDY)
    if encoding == _AMBIGUOUS and content.decode(encoding, "replace") != content.decode("cp1252", "replace"):
        raise InvalidInputError(
            f"{path} is not Unicode, and its letters could be Central European (Windows-1250) or Western.",
            _REMEDY,
        )
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(f"{path} is {encoding.upper()}, but for line {line}.", _REMEDY) from None
