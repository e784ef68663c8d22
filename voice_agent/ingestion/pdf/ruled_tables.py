"""Tables with lines around their cells, which pdfplumber finds."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from voice_agent.ingestion import amounts
from voice_agent.ingestion.blocks import Row
from voice_agent.ingestion.pdf.spans import Span, lines_of

Box = tuple[float, float, float, float]

# A drawing, and finding cells in it would take minutes.
_MOST_EDGES = 8000


class Ruled(NamedTuple):
    rows: list[Row]
    # Left, top, right and bottom.
    box: Box


def of_page(page: Any, spans: list[Span]) -> Iterator[Ruled]:
    """Only those whose lines tell all their cells apart. The rest are read as if they had none."""
    ruled = page.filter(_is_a_line)
    if len(ruled.edges) > _MOST_EDGES:
        return
    for table in ruled.find_tables():
        left, top, right, bottom = table.bbox
        level = [span for span in spans if top < span.middle < bottom]
        inside = [span for span in level if is_inside(span, table.bbox)]
        # Without a frame, its first and last columns are outside the lines.
        beside = [span for span in level if span.overlap(left, right) <= 0 and len(span.text.split()) < 5]
        rows = _rows(table.cells, inside)
        if rows and len(beside) < len(rows) / 2:
            yield Ruled(rows, table.bbox)


def is_inside(span: Span, box: Box) -> bool:
    return box[0] <= (span.left + span.right) / 2 < box[2] and box[1] <= span.middle < box[3]


def _is_a_line(drawn: dict[str, Any]) -> bool:
    """Not the shading behind a cell or a line of text."""
    if drawn["object_type"] not in ("line", "rect", "curve"):
        return False
    return bool(drawn.get("stroke")) or min(drawn["width"], drawn["height"]) < 3


def _rows(cells: list[Box], spans: list[Span]) -> list[Row]:
    """A cell that spans rows or columns is repeated in each."""
    lefts, tops = (sorted({cell[side] for cell in cells}) for side in (0, 1))
    grid = [[""] * len(lefts) for _ in tops]
    plain = set()
    for cell in cells:
        lines = lines_of(span for span in spans if is_inside(span, cell))
        holds_rows = sum(amounts.is_figure(line.text) and amounts.has_price(line.text) for line in lines) > 2
        holds_columns = any(
            other.left - one.right > 2 * one.size and amounts.is_figure(other.text)
            for line in lines
            for one, other in pairwise(line.spans)
        )
        sticks_out = any(
            line.left < cell[0] - line.size or line.right > cell[2] + line.size for line in lines
        )
        if holds_rows or holds_columns or sticks_out:
            return []
        for row in (place for place, top in enumerate(tops) if cell[1] <= top < cell[3]):
            if not all(line.bold for line in lines):
                plain.add(row)
            for column in (place for place, left in enumerate(lefts) if cell[0] <= left < cell[2]):
                grid[row][column] = " ".join(line.text for line in lines)
    used = [column for column in range(len(lefts)) if any(row[column] for row in grid)]
    rows = [
        Row([row[n] for n in used], is_header=place not in plain)
        for place, row in enumerate(grid)
        if any(row)
    ]
    return rows if sum(len(set(row.cells) - {""}) > 1 for row in rows) > 1 else []
