"""Finds the headers and footers that recur on a PDF's pages."""

import re
from collections import defaultdict
from collections.abc import Iterator

from voice_agent.ingestion.pdf.spans import Line, Span, lines_of

_MARGIN = 0.13
_LINES = 3
_PAGE_NUMBER_CHARACTERS = 20


def take_out(pages: list[list[Span]], heights: list[float], body_size: float) -> list[str]:
    """Returns each text once, without page numbers: a letterhead may be all that has the address."""
    found: dict[tuple[str, int | None, int], list[tuple[int, Line]]] = defaultdict(list)
    for number, (spans, height) in enumerate(zip(pages, heights, strict=True)):
        for line in _in_margins(lines_of(spans), height):
            level = round(line.top / 10)
            found[line.text, None, level].append((number, line))
            # Only a number that counts with the pages may differ, or one price would pass for another.
            for digits in re.finditer(r"(?<![$€£\d.,])\d{1,4}(?![\d.,]| ?€)", line.text):
                rest = f"{line.text[: digits.start()]}\0{line.text[digits.end() :]}"
                found[rest, int(digits[0]) - number, level].append((number, line))
    kept: dict[str, None] = {}
    for (_, offset, _), lines in found.items():
        if len({number for number, _ in lines}) < 2:
            continue
        for place, (number, line) in enumerate(lines):
            # It may be the title.
            if offset is None and place == 0 and line.size > body_size:
                continue
            pages[number] = [span for span in pages[number] if not line.top <= span.middle <= line.bottom]
        if offset is not None or lines[0][1].size <= body_size:
            always = [span.text for span in lines[0][1].spans]
            kept[
                " ".join(
                    text for text in always if text in lines[1][1].text or len(text) > _PAGE_NUMBER_CHARACTERS
                )
            ] = None
    return list(kept)


def _in_margins(lines: list[Line], height: float) -> Iterator[Line]:
    yield from _set_apart(lines, [line.bottom < _MARGIN * height for line in lines])
    yield from _set_apart(lines[::-1], [line.top > (1 - _MARGIN) * height for line in lines[::-1]])


def _set_apart(lines: list[Line], in_margin: list[bool]) -> list[Line]:
    """The lines at the page's edge, up to a gap. A table's repeated header has rows like itself next to it."""
    for count in range(min(_LINES, sum(in_margin)), 0, -1):
        last, rest = lines[count - 1], lines[count:]
        if not rest:
            return lines[:count]
        gap = max(rest[0].top - last.bottom, last.top - rest[0].bottom)
        is_row = (
            1 < len(last.spans) == len(rest[0].spans) and gap < 2.5 * last.size and last.size >= rest[0].size
        )
        if gap > 0.9 * last.size and not is_row:
            return lines[:count]
    return []
