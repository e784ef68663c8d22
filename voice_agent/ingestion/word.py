"""A Word file, as it reads with its tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from voice_agent.ingestion import amounts
from voice_agent.ingestion.blocks import (
    MINOR,
    Block,
    Heading,
    Paragraph,
    Parsed,
    Row,
    Table,
    with_tabbed_tables,
)

# A text box is stored twice, the second time for older programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), _FALLBACK}
_CHARACTERS = {
    qn("w:tab"): "\t",
    qn("w:ptab"): "\t",
    qn("w:br"): "\n",
    qn("w:cr"): "\n",
    qn("w:noBreakHyphen"): "-",
}
_BESIDE_THE_BODY = (
    RELATIONSHIP_TYPE.FOOTNOTES,
    RELATIONSHIP_TYPE.ENDNOTES,
    RELATIONSHIP_TYPE.HEADER,
    RELATIONSHIP_TYPE.FOOTER,
)
_MOST_SPAN = 63


def read(content: bytes) -> Parsed:
    document = docx.Document(io.BytesIO(content))
    levels = {style.style_id: level for style in document.styles if (level := _level(style)) is not None}
    blocks = list(_blocks(document.element.body, levels))
    # A letterhead holds the address. It is read once, apart from the last section.
    parts = [one.target_part.blob for one in document.part.rels.values() if one.reltype in _BESIDE_THE_BODY]
    lines = [line for blob in parts for line in parse_xml(blob).iter(qn("w:p")) if not _counts_pages(line)]
    blocks += [
        Heading("", -1),
        *map(Paragraph, dict.fromkeys(_text(line).replace("\t", " ") for line in lines)),
    ]
    return Parsed(with_tabbed_tables(blocks))


def _level(style: Any) -> float | None:
    """Word stores the names of its own styles in English, whatever language it shows them in."""
    for _ in range(10):
        if style is None:
            break
        if named := re.fullmatch(r"title|heading (\d)", (style.name or "").lower()):
            return int(named[1] or 0)
        if (outline := _value(style.element, "w:pPr", "w:outlineLvl")) and outline in "012345678":
            return int(outline) + 1
        style = getattr(style, "base_style", None)
    return None


def _blocks(parent: Any, levels: dict[str, float]) -> Iterator[Block]:
    for element in _within(parent, "w:p", "w:tbl"):
        if element.tag == qn("w:p"):
            yield from _paragraph(element, levels)
            for box in _within(element, "w:txbxContent"):
                yield from _blocks(box, levels)
        elif _holds_data(element, rows := _rows(element)):
            yield Table(rows)
        else:
            for cell in _within(element, "w:tc"):
                yield from _blocks(cell, levels)


def _holds_data(table: Any, rows: list[Row]) -> bool:
    """Others only lay out the page."""
    if table.find(f".//{qn('w:tbl')}") is not None or not any(row.cells[1:] for row in rows):
        return False
    return len(rows) > 1 or max(map(len, rows[0].cells)) < 100


def _paragraph(element: Any, levels: dict[str, float]) -> Iterator[Block]:
    if not (text := _text(element)).strip():
        return
    style = _value(element, "w:pPr", "w:pStyle") or ""
    if style in levels:
        yield Heading(text, levels[style])
    elif _is_bold(element) and len(text) <= 100 and not re.search(r"[\d\t\n]|[.!]\s*$", text):
        yield Heading(text, MINOR)
    else:
        in_list = _value(element, "w:pPr", "w:numPr") is not None or style.startswith("List")
        yield from (Paragraph(line, in_list=in_list) for line in text.split("\n"))


def _rows(table: Any) -> list[Row]:
    rows: list[Row] = []
    for line in _within(table, "w:tr"):
        if _value(line, "w:trPr", "w:del") is not None:
            continue
        cells = [""] * min(int(_value(line, "w:trPr", "w:gridBefore") or 0), _MOST_SPAN)
        for cell in _within(line, "w:tc"):
            text = " ".join(_text(paragraph) for paragraph in _within(cell, "w:p"))
            if rows and _value(cell, "w:tcPr", "w:vMerge") in ("", "continue"):
                text = "".join(rows[-1].cells[len(cells) : len(cells) + 1])
            cells += [text] * min(int(_value(cell, "w:tcPr", "w:gridSpan") or 1), _MOST_SPAN)
        rows.append(Row(cells, is_header=_is_on(line, "w:trPr", "w:tblHeader") or _is_bold(line)))
    return rows


def _text(paragraph: Any) -> str:
    return "".join(_run_text(run) for run in _runs(paragraph))


def _run_text(run: Any) -> str:
    text = "".join(
        part.text or "" if part.tag == qn("w:t") else _CHARACTERS.get(part.tag, "") for part in run
    )
    return amounts.raised(text) if _value(run, "w:rPr", "w:vertAlign") == "superscript" else text


def _runs(parent: Any) -> Iterator[Any]:
    """Not those that are hidden or struck out."""
    for run in _within(parent, "w:r"):
        if not any(_is_on(run, "w:rPr", mark) for mark in ("w:vanish", "w:strike", "w:dstrike")):
            yield run


def _is_bold(element: Any) -> bool:
    runs = [run for run in _runs(element) if _run_text(run).strip()]
    return bool(runs) and all(_is_on(run, "w:rPr", "w:b") for run in runs)


def _counts_pages(paragraph: Any) -> bool:
    fields = [one.text or "" for one in paragraph.iter(qn("w:instrText"))]
    fields += [one.get(qn("w:instr"), "") for one in paragraph.iter(qn("w:fldSimple"))]
    return any("PAGE" in field for field in fields) and len(_text(paragraph)) < 25


def _within(parent: Any, *names: str) -> Iterator[Any]:
    """The outermost elements with these names, also inside links, content controls and insertions."""
    wanted = [qn(name) for name in names]
    for child in parent:
        if child.tag in wanted:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *names)


def _is_on(element: Any, properties: str, name: str) -> bool:
    return _value(element, properties, name) not in (None, "0", "false", "off")


def _value(element: Any, properties: str, name: str) -> str | None:
    """Empty for a property that is there without a value."""
    found = element.find(f"{qn(properties)}/{qn(name)}")
    return None if found is None else str(found.get(qn("w:val"), ""))
