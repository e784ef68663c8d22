"""Tables with lines around their cells, which pdfplumber finds."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from voice_agent.ingestion import amounts
from voice_agent.ingestion.blocks import Row
from voice_agent.ingestion.pdf.spans import Line, Rule, Span, lines_of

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
    found = ruled.debug_tablefinder()
    frames = [_frame(table.bbox, found.edges) for table in found.tables]
    framed = {"explicit_vertical_lines": frames, "explicit_horizontal_lines": frames}
    for table in ruled.find_tables(framed) if frames else ():
        left, top, right, bottom = table.bbox
        level = [span for span in spans if top < span.middle < bottom]
        inside = [span for span in level if is_inside(span, table.bbox)]
        # Its first or last column may have no lines at all.
        beside = [span for span in level if span.overlap(left, right) <= 0 and len(span.text.split()) < 5]
        rows = _rows(table.cells, inside)
        if rows and len(beside) < len(rows) / 2:
            yield Ruled(rows, table.bbox)


def upright_rules(page: Any) -> list[Rule]:
    return [(edge["x0"], edge["top"], edge["bottom"]) for edge in page.filter(_is_a_line).vertical_edges]


def is_inside(span: Span, box: Box) -> bool:
    return box[0] <= (span.left + span.right) / 2 < box[2] and box[1] <= span.middle < box[3]


def _frame(box: Box, edges: list[dict[str, Any]]) -> dict[str, Any]:
    """Around the lines that touch a table's cells. One that has only inner lines would lose its outer cells."""
    left, top, right, bottom = box
    touching = [
        edge
        for edge in edges
        if edge["x0"] <= right + 1
        and edge["x1"] >= left - 1
        and edge["top"] <= bottom + 1
        and edge["bottom"] >= top - 1
    ]
    left, top = (min(edge[side] for edge in touching) for side in ("x0", "top"))
    right, bottom = (max(edge[side] for edge in touching) for side in ("x1", "bottom"))
    sides = {"x0": left, "x1": right, "top": top, "bottom": bottom, "doctop": top, "y0": -bottom, "y1": -top}
    return sides | {"object_type": "rect", "width": right - left, "height": bottom - top}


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
    # How many lines the first cell of each row has.
    names: dict[float, int] = {}
    for cell in sorted(cells):
        lines = lines_of(span for span in spans if is_inside(span, cell))
        # Where only groups of rows have a line between them, figures stand one below the other beside their names.
        figures = sum(amounts.is_figure(line.text) for line in lines)
        holds_rows = figures > 1 and figures == len(lines) == names.get(cell[1])
        names[cell[1]] = names.get(cell[1]) or len(lines)
        columns = [place for place, left in enumerate(lefts) if cell[0] <= left < cell[2]]
        texts = [" ".join(line.text for line in lines)] * len(columns)
        # A header often has no lines between its cells.
        if len(lines) == 1 and len(lines[0].spans) == len(columns) > 1:
            texts = [span.text for span in lines[0].spans]
        elif holds_rows or any(_holds_columns(line) or _sticks_out(line, cell) for line in lines):
            return []
        for row in (place for place, top in enumerate(tops) if cell[1] <= top < cell[3]):
            if not all(line.bold for line in lines):
                plain.add(row)
            for column, text in zip(columns, texts, strict=True):
                grid[row][column] = text
    used = [column for column in range(len(lefts)) if any(row[column] for row in grid)]
    rows = [
        Row([row[n] for n in used], is_header=place not in plain)
        for place, row in enumerate(grid)
        if any(row)
    ]
    return rows if sum(len(set(row.cells) - {""}) > 1 for row in rows) > 1 else []


def _holds_columns(line: Line) -> bool:
    return any(
        other.left - one.right > 2 * one.size and amounts.is_figure(other.text)
        for one, other in pairwise(line.spans)
    )


def _sticks_out(line: Line, cell: Box) -> bool:
    return line.left < cell[0] - line.size or line.right > cell[2] + line.size
