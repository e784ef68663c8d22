"""A PDF's pages as headings, paragraphs and tables."""

import io
from collections import Counter
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.utils.exceptions import PdfminerException

from policy.errors import InvalidInputError
from voice_agent.ingestion import amounts, tables
from voice_agent.ingestion.blocks import MINOR, Block, Heading, Paragraph, Parsed, Row, Table, encrypted
from voice_agent.ingestion.pdf import columns, margins, marks, ruled_tables, unruled_tables
from voice_agent.ingestion.pdf.ruled_tables import Ruled
from voice_agent.ingestion.pdf.spans import BULLET, Letter, Line, Span, lines_of, spans_of

MOST_PAGES = 500
# A scanner's stamp, such as its name and the date, has fewer.
_FEW_LETTERS = 60
_TITLE_SIZE = 18
_LONG = 60
_OCR = "Run it through text recognition (OCR), or add the file that it was printed from."


def read(content: bytes, *, skip_scans: bool) -> Parsed:
    pages: list[list[Span]] = []
    ruled: list[list[Ruled]] = []
    scans, sideways = [], []
    with _opened(content) as pdf:
        if len(pdf.pages) > MOST_PAGES:
            raise InvalidInputError(
                f"has {len(pdf.pages):,} pages, and the limit is {MOST_PAGES}.", "Split it."
            )
        heights = [page.height for page in pdf.pages]
        for page in pdf.pages:
            letters = [one for one in page.chars if not one["text"].startswith("(cid:")]
            level = [letter for letter in letters if _is_level(letter)]
            if _is_scan(page, letters):
                scans.append(page.page_number)
                level = []
            elif len(letters) - len(level) > _FEW_LETTERS:
                sideways.append(page.page_number)
            if scans and not skip_scans and any(pages):
                break
            level = marks.with_raised_digits(marks.without_struck(level, page))
            pages.append(spans_of(level, ruled_tables.upright_rules(page)))
            ruled.append(list(ruled_tables.of_page(page, pages[-1])))
            page.close()
    if scans and not any(pages):
        raise InvalidInputError("is a scan: its pages are pictures, with no text to read.", _OCR)
    if scans and not skip_scans:
        raise InvalidInputError(
            f"is partly a scan: page {scans[0]} is a picture, with no text to read.",
            "Run it through text recognition (OCR), or leave such pages out (--skip-scans).",
        )
    left_out = {
        "Scanned pages are left out": scans,
        "Text that runs sideways is left out, on pages": sideways,
    }
    warnings = [f"{what}: {', '.join(map(str, numbers))}." for what, numbers in left_out.items() if numbers]
    return Parsed(_blocks(pages, ruled, heights), warnings=warnings)


def _opened(content: bytes) -> Any:
    try:
        return pdfplumber.open(io.BytesIO(content))
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise encrypted() from None
        raise


def _is_level(letter: Letter) -> bool:
    """Not a watermark across the page, or a note up its edge."""
    return bool(letter["upright"] and abs(letter["matrix"][1]) <= 0.1 * abs(letter["matrix"][0]))


def _is_scan(page: Any, letters: list[Letter]) -> bool:
    """Also a page whose letters are outlines, or in a font that does not say which they are."""
    if len(letters) < len(page.chars) / 2:
        return True
    if len(letters) > _FEW_LETTERS or any(letter["size"] >= _TITLE_SIZE for letter in letters):
        return False
    covered = sum(image["width"] * image["height"] for image in page.images) / (page.width * page.height or 1)
    return bool(covered > 0.4 or (not letters and len(page.curves) > 200))


def _blocks(pages: list[list[Span]], ruled: list[list[Ruled]], heights: list[float]) -> list[Block]:
    sizes: Counter[float] = Counter()
    for span in (span for spans in pages for span in spans):
        sizes[span.size] += len(span.text)
    builder = _Builder(max(sizes, key=lambda size: sizes[size], default=10))
    for spans, of_page in zip(pages, ruled, strict=True):
        for table in of_page:
            builder.stand_in(spans, table)
    recurring = margins.take_out(pages, heights, builder.body_size)
    for number, spans in enumerate(pages, 1):
        for part in columns.in_reading_order(spans):
            builder.add(lines_of(part), f"page {number}")
    return [*builder.blocks, Heading("", float("-inf")), *map(Paragraph, recurring)]


class _Builder:
    def __init__(self, body_size: float) -> None:
        self.body_size = body_size
        self.blocks: list[Block] = []
        self._ruled: dict[str, Ruled] = {}

    def stand_in(self, spans: list[Span], table: Ruled) -> None:
        """One span takes the place of a ruled table's, and so finds its place in the reading order."""
        inside = [place for place, span in enumerate(spans) if ruled_tables.is_inside(span, table.box)]
        if not inside:
            return
        left, top, right, _ = table.box
        self._ruled[name := "\0" + chr(0x4E00 + len(self._ruled))] = table
        spans[inside[0]] = Span(name, left, right, top, top + self.body_size, self.body_size, False)
        for place in inside[:0:-1]:
            del spans[place]

    def add(self, lines: list[Line], place: str) -> None:
        """The lines of a page or of one of its columns."""
        start = 0
        for end, line in enumerate(lines):
            if names := [name for name in self._ruled if name in line.text]:
                before, rows = lines[start:end], self._ruled[names[0]].rows
                # A header that is shaded, in place of having lines.
                if (
                    before
                    and len(before[-1].spans) == len(rows[0].cells)
                    and line.top - before[-1].bottom < line.size
                ):
                    rows.insert(0, Row([span.text for span in before[-1].spans], is_header=before.pop().bold))
                self._unruled(before, place)
                for name in names:
                    self._table(self._ruled[name].rows, place)
                    line.text = line.text.replace(name, "")
                self.blocks += [Paragraph(line.text, place)] if line.text.strip() else []
                start = end + 1
        self._unruled(lines[start:], place)

    def _unruled(self, lines: list[Line], place: str) -> None:
        edge = max((line.right for line in lines), default=0)
        at, above = 0, None
        while at < len(lines):
            if count := unruled_tables.length(lines, at):
                part, above = lines[at : at + count], None
                for side in (sides := unruled_tables.as_prose(part)) or ():
                    self._unruled(lines_of(side), place)
                if not sides:
                    self._table(unruled_tables.rows_of(part, unruled_tables.columns_of(part)), place)
            else:
                self._line(lines[at], above, next(iter(lines[at + 1 : at + 2]), None), edge, place)
                above = lines[at]
            at += count or 1

    def _table(self, rows: list[Row], place: str) -> None:
        """One without a header goes on from the last, if only headings or a page's end are between them."""
        for row in rows:
            row.place = place
        table = Table(rows)
        before = next((block for block in reversed(self.blocks) if not isinstance(block, Heading)), None)
        if isinstance(before, Table) and len(before.rows[-1].cells) == len(rows[0].cells):
            header, follows = tables.header_of(before), before is self.blocks[-1]
            is_marked = rows[0].is_header and not all(row.is_header for row in rows[1:])
            if follows and (not is_marked or tables.header_of(table) == header):
                before.rows += rows
                return
            if header and not tables.header_of(table) and _figures(before.rows[-1]) == _figures(rows[0]):
                rows.insert(0, Row(header, place, is_header=True))
        self.blocks.append(table)

    def _line(self, line: Line, above: Line | None, below: Line | None, edge: float, place: str) -> None:
        last = self.blocks[-1] if self.blocks else None
        wrapped = above is not None and _is_wrapped(above, line, edge)
        runs_on = line.text[0].islower() and (above is None or _are_close(above, line, 1.6))
        marker, _, rest = line.text.partition(" ")
        # A whole paragraph in bold or larger letters is no heading.
        is_prose = (
            below is not None
            and len(line.text) > _LONG
            and _are_close(line, below, 1.6)
            and line.bold == below.bold
        ) or (
            isinstance(last, Paragraph)
            and above is not None
            and above.bold == line.bold
            and (wrapped or runs_on)
        )
        if not is_prose and (level := self._level(line)) is not None:
            if isinstance(last, Heading) and last.level == level and above and (wrapped or runs_on):
                last.text += f" {line.text}"
            else:
                self.blocks.append(Heading(line.text, level, place))
        elif (
            rest and BULLET.fullmatch(marker) and not (wrapped and marker in "-\u2013" and rest[0].islower())
        ):
            self.blocks.append(Paragraph(rest if len(marker) == 1 else line.text, place, in_list=True))
        elif isinstance(last, Paragraph) and (runs_on or (wrapped and not _is_item(last.text))):
            hyphenated = (
                last.text.endswith(("-", "\u2010", "\xad")) and last.text[-2:-1].islower() and runs_on
            )
            last.text = last.text[:-1] + line.text if hyphenated else f"{last.text} {line.text}"
        else:
            self.blocks.append(Paragraph(line.text, place))

    def _level(self, line: Line) -> float | None:
        if len(line.text) > 120 or amounts.has_price(line.text) or not any(map(str.isalpha, line.text)):
            return None
        if line.size > 1.12 * self.body_size and not line.text.endswith((".", ",")):
            return -round(line.size)
        return MINOR if line.bold and not line.text.endswith((".", ",", "!")) else None


def _figures(row: Row) -> list[bool]:
    return [amounts.is_figure(cell) for cell in row.cells]


def _is_item(text: str) -> bool:
    """The longest line of a list reaches the edge too, without having been wrapped."""
    return len(text) < 50 and (amounts.has_price(text) or text[-1].isdigit())


def _are_close(above: Line, line: Line, gap: float = 0.75) -> bool:
    return line.top - above.bottom < gap * line.size and abs(line.size - above.size) < 1


def _is_wrapped(above: Line, line: Line, edge: float) -> bool:
    """The line above ended because this one's first word had no room there."""
    word = (line.right - line.left) * (len(line.text.partition(" ")[0]) + 2) / len(line.text)
    return _are_close(above, line) and above.right + word > edge
