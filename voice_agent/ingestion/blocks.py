"""The parts that a document of any format consists of."""

import re
import unicodedata
from dataclasses import dataclass, field

from policy.errors import InvalidInputError
from voice_agent.ingestion import amounts

_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ud800-\uf8ff\ufeff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# Below any heading that a document has marked as one.
MINOR = 100.0


@dataclass
class Heading:
    text: str
    # It ends the sections whose level is the same or higher.
    level: float
    place: str = ""


@dataclass
class Paragraph:
    text: str
    place: str = ""
    in_list: bool = False


@dataclass
class Row:
    cells: list[str]
    place: str = ""
    # The document marks it as the columns' headings.
    is_header: bool = False


@dataclass
class Table:
    rows: list[Row]
    # A spreadsheet begins with a header unless it shows otherwise; a table in a text often has none.
    is_sheet: bool = False


Block = Heading | Paragraph | Table


@dataclass
class Parsed:
    blocks: list[Block]
    title: str = ""
    warnings: list[str] = field(default_factory=list)
    # Of a web page, as they are written in it.
    links: list[str] = field(default_factory=list)


def encrypted() -> InvalidInputError:
    return InvalidInputError("is encrypted.", "Open it with its password, and save a copy without one.")


def clean(text: str) -> str:
    """On one line, without what cannot be seen or spoken."""
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _INVISIBLE.sub("", text))
    return amounts.with_plain_cents(" ".join(unicodedata.normalize("NFC", text).split()))


def with_tabbed_tables(blocks: list[Block]) -> list[Block]:
    """Paragraphs whose parts are set apart by tabs or a row of dots are the rows of a table."""
    result: list[Block] = []
    table = None
    for block in blocks:
        cells = (
            re.split(r"(?:\t|\.{4,}|…{2,})[\s.…]*", block.text.strip())
            if isinstance(block, Paragraph)
            else []
        )
        # A list's number is followed by a tab too.
        if len(cells) < 2 or re.fullmatch(r"\W*(?:\d{1,2}|\w)?\W+", cells[0]):
            table = None
            result.append(block)
        elif table:
            table.rows.append(Row(cells))
        else:
            result.append(table := Table([Row(cells)]))
    return result
