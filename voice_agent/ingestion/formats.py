"""Finds out what a file is, and reads it. An error's cause goes on from the file's name: "is empty."."""

import contextlib
import io
import re
import zipfile
from pathlib import PurePosixPath

from policy.errors import InvalidInputError
from voice_agent.ingestion import chunking, html, plain_text, sheets, word
from voice_agent.ingestion.blocks import Heading, Parsed, clean, encrypted
from voice_agent.ingestion.pdf import reader as pdf
from voice_agent.ingestion.reader_process import Reading, Request
from voice_agent.runtime.text_files import decoded

MOST_PASSAGES = 50_000
_MOST_CHARACTERS = 20_000_000
_UNPACKED_BYTES = 200 * 1024 * 1024
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# What a terminal or a fixed-width export leaves behind.
_NO_TEXT = re.compile(r"\x1b\[[\d;]*m|[\0\x1a]")
_KNOWN = "Save it as PDF, Word (.docx), Markdown, text, HTML or a spreadsheet."
_BY_ENDING = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
}
_BY_MEDIA_TYPE = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "markdown",
    "text/csv": "csv",
    "text/tab-separated-values": "csv",
}
_BY_MEMBER = {
    "word/document.xml": "docx",
    "word/document2.xml": "docx",
    "xl/workbook.xml": "xlsx",
}


def read(request: Request, content: bytes) -> Reading:
    format, parsed = _parsed(request, content)
    passages = chunking.passages(parsed)
    size = sum(
        len(one.text) + len(one.topic) + len(one.question) + len(one.source_id or "") for one in passages
    )
    if len(passages) > MOST_PASSAGES or size > _MOST_CHARACTERS:
        raise InvalidInputError(
            f"is over the limit of {MOST_PASSAGES:,} passages or {_MOST_CHARACTERS:,} characters.",
            "Split it.",
        )
    first = parsed.blocks[0] if parsed.blocks and format not in ("xlsx", "ods") else None
    heading = clean(first.text) if isinstance(first, Heading) else ""
    title = parsed.title or heading or PurePosixPath(request.name).stem
    return Reading(
        title=title, format=format, passages=passages, warnings=parsed.warnings[:20], links=parsed.links
    )


def _parsed(request: Request, content: bytes) -> tuple[str, Parsed]:
    if not content.strip():
        raise InvalidInputError("is empty.", "Check the file.")
    if re.search(rb"(?:\A|\n)\W*%PDF-\d", content[:1024]):
        return "pdf", pdf.read(content, skip_scans=request.skip_scans)
    if content.startswith(_OLD_OFFICE):
        raise _old_office(content)
    if content.startswith(b"PK\x03\x04"):
        format = _zipped(content)
        if format == "docx":
            return format, word.read(content)
        return format, sheets.read_workbook(content, format)
    ending = PurePosixPath(request.name).suffix.lower()
    if content.startswith(b"{\\rtf"):
        raise InvalidInputError("is an RTF file, which cannot be read.", _KNOWN)
    if ending in (".pdf", ".docx", ".xlsx", ".ods") and not request.media_type:
        raise InvalidInputError(f"is not the {ending} file that its name says.", "Save or download it again.")
    text = _text(request, content)
    format = _BY_MEDIA_TYPE.get(request.media_type) or _BY_ENDING.get(ending, "")
    if format == "html" or (
        not format and re.match(r"\s*(?:<\?xml.*?>\s*)?<(?:!doctype html|html)", text, re.I)
    ):
        return "html", html.read(text)
    if format == "csv" or (not format and re.match(r"[^\t\n]+\t[^\n]*\n[^\t\n]+\t", text)):
        return "csv", sheets.read_csv(text)
    if format == "markdown" or plain_text.looks_like_markdown(text):
        return "markdown", plain_text.read_markdown(text)
    return "text", plain_text.read_text(text)


def _text(request: Request, content: bytes) -> str:
    declared = re.search(rb"<meta[^>]{0,100}charset=[\"']?([\w-]+)", content[:2048], re.I)
    if charset := request.charset or (declared[1].decode() if declared else ""):
        # As browsers do, since such pages are full of Windows' quotes and euro signs.
        charset = "cp1252" if charset.lower() in ("iso-8859-1", "latin1") else charset
        with contextlib.suppress(LookupError, UnicodeError):
            content = content.decode(charset).encode("utf-8-sig")
    try:
        return _NO_TEXT.sub("", decoded(content, ""))
    except InvalidInputError as error:
        remedy = _KNOWN if "not a text file" in error.cause else error.remedy
        raise InvalidInputError(error.cause.strip(), remedy) from None


def _zipped(content: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        names = set(archive.namelist())
        if sum(member.file_size for member in members) > _UNPACKED_BYTES:
            raise InvalidInputError(
                f"would unpack to more than the limit of {_UNPACKED_BYTES:,} bytes.",
                "Check the file, or split it.",
            )
        if any(member.flag_bits & 1 for member in members) or (
            "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml")
        ):
            raise encrypted()
        if "word/document.xml" in names and b"purl.oclc.org/ooxml" in archive.read("_rels/.rels"):
            raise InvalidInputError(
                "is in Word's Strict format.", "Save it as an ordinary Word document or as PDF."
            )
        if "mimetype" in names and b"opendocument.spreadsheet" in archive.read("mimetype"):
            return "ods"
    if "xl/workbook.bin" in names:
        raise _binary_workbook("xlsb")
    if format := next((format for name, format in _BY_MEMBER.items() if name in names), None):
        return format
    raise InvalidInputError("is an archive or a kind of document that cannot be read.", _KNOWN)


def _old_office(content: bytes) -> InvalidInputError:
    """Why it is refused, by the names of its streams. An encrypted file of today's Office has this shape too."""

    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in content

    if has("EncryptedPackage"):
        return encrypted()
    if has("WordDocument"):
        return InvalidInputError("is in Word's old format (.doc).", "Open it, and save it as .docx or PDF.")
    if has("Workbook") or has("Book"):
        return _binary_workbook("xls")
    return InvalidInputError("is in an old format of Office.", _KNOWN)


def _binary_workbook(ending: str) -> InvalidInputError:
    """calamine reads its cells, but does not say which are hidden, and callers would be told those too."""
    return InvalidInputError(
        f"is in Excel's binary format (.{ending}), whose hidden rows cannot be told from the others.",
        "Open it, and save it as .xlsx.",
    )
