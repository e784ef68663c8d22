"""How an XLSX file shows its cells, which calamine does not say: `25` may be `£25.00`, or in a hidden column."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from posixpath import join, normpath
from typing import NamedTuple

from lxml import etree

from voice_agent.ingestion import amounts

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
# The formats that a file uses without spelling them out. The currency of 5 to 8 is that of whoever opens it.
_BUILT_IN = {"1": "0", "2": "0.00", "3": "0", "4": "0.00", "7": "0.00", "8": "0.00", "9": "0%", "10": "0.00%"}
_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([#0?][#0?,.]*|General)|(.)')
_COLUMNS = 16384


@dataclass
class Display:
    """Rows and columns count from 0."""

    formats: dict[tuple[int, int], str] = field(default_factory=dict)
    # Of the cells in which something is struck out or raised.
    texts: dict[tuple[int, int], str] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)


class _Style(NamedTuple):
    number_format: str = ""
    is_struck: bool = False


def of_sheets(content: bytes) -> dict[str, Display]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:

        def elements(name: str, path: str) -> list[etree._Element]:
            if name not in archive.namelist():
                return []
            return list(
                etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False)).iterfind(path)
            )

        codes = _BUILT_IN | {
            one.get("numFmtId"): one.get("formatCode", "")
            for one in elements("xl/styles.xml", "{*}numFmts/*")
        }
        struck = {str(n) for n, font in enumerate(elements("xl/styles.xml", "{*}fonts/*")) if _strikes(font)}
        styles = {
            str(n): _Style(codes.get(one.get("numFmtId"), ""), one.get("fontId") in struck)
            for n, one in enumerate(elements("xl/styles.xml", "{*}cellXfs/*"))
        }
        strings = {str(n): one for n, one in enumerate(elements("xl/sharedStrings.xml", "{*}si"))}
        files = {
            one.get("Id"): normpath(join("/xl", one.get("Target", ""))).lstrip("/")
            for one in elements("xl/_rels/workbook.xml.rels", "*")
        }
        return {
            sheet.get("name"): _display(elements(files.get(sheet.get(_RELATION), ""), "*/*"), styles, strings)
            for sheet in elements("xl/workbook.xml", "{*}sheets/*")
        }


def formatted(value: float, code: str) -> str:
    """With its decimals, and the currency or unit around it. Thousands are not set apart."""
    plain = f"{value:.15g}"
    parts = list(_PART.finditer(code.split(";")[0]))
    if sum(bool(part[4]) for part in parts) != 1 or any(part[4] and part[4].endswith(",") for part in parts):
        return plain
    number = Decimal(plain) * (100 if any(part[5] == "%" for part in parts) else 1)

    def digits(pattern: str) -> str:
        if pattern == "General" or abs(value) >= 1e15:
            return plain
        whole, _, decimals = pattern.partition(".")
        rounded = number.quantize(Decimal(10) ** -min(len(decimals), 10), ROUND_HALF_UP)
        return f"{rounded:f}".zfill(whole.count("0"))

    return "".join(
        digits(one[4]) if one[4] else one[1] or one[2] or one[3] or one[5] or ""
        for one in parts
        if one[0] != "@"
    )


def _display(
    parts: list[etree._Element], styles: dict[str, _Style], strings: dict[str, etree._Element]
) -> Display:
    display, row = Display(), -1
    for part in parts:
        name, hidden = etree.QName(part).localname, part.get("hidden") in ("1", "true")
        if name == "col" and hidden:
            display.hidden_columns.update(
                range(int(part.get("min")) - 1, min(int(part.get("max")), _COLUMNS))
            )
        elif name == "row":
            row, column = int(part.get("r", row + 2)) - 1, -1
            if hidden:
                display.hidden_rows.add(row)
            for cell in part:
                column = _column(cell.get("r")) if cell.get("r") else column + 1
                style = styles.get(cell.get("s", "0"), _Style())
                if style.number_format:
                    display.formats[row, column] = style.number_format
                string = strings.get(cell.findtext("{*}v")) if cell.get("t") == "s" else cell.find("{*}is")
                runs = [] if string is None else string.findall("{*}r")
                if style.is_struck or any(_strikes(run) or _raises(run) for run in runs):
                    display.texts[row, column] = "".join(_run_text(run, style) for run in runs)
    return display


def _run_text(run: etree._Element, style: _Style) -> str:
    """A run without a font of its own has the cell's."""
    if style.is_struck if run.find("{*}rPr") is None else _strikes(run):
        return ""
    text: str = run.findtext("{*}t", "")
    return amounts.raised(text) if _raises(run) else text


def _strikes(font: etree._Element) -> bool:
    return any(one.get("val") not in ("0", "false") for one in font.iter("{*}strike"))


def _raises(font: etree._Element) -> bool:
    return any(one.get("val") == "superscript" for one in font.iter("{*}vertAlign"))


def _column(reference: str) -> int:
    letters = reference.rstrip("0123456789")[::-1]
    return sum((ord(letter) - ord("A") + 1) * int(26**place) for place, letter in enumerate(letters)) - 1
