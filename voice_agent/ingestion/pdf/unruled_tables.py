"""Tables that only the alignment of their text shows."""

from collections import Counter
from itertools import pairwise
from statistics import median

from voice_agent.ingestion import amounts
from voice_agent.ingestion.blocks import Row
from voice_agent.ingestion.pdf.spans import Line, Span

# Its left and right edge.
Column = tuple[float, float]

# In points: gaps that differ by less are the same.
_SAME_GAP = 1.0


def length(lines: list[Line], start: int) -> int:
    """How many lines, from this one on, are one table."""
    if (first := _first_tabular(lines, start)) is None:
        return 0
    end, widest = first + 1, lines[first]
    for place in range(first + 1, len(lines)):
        line, above = lines[place], lines[place - 1]
        if line.top - above.bottom > 3 * line.size:
            break
        if not _is_tabular(lines, place):
            crossed = sum(span.overlap(line.left, line.right) > 0 for span in widest.spans)
            is_heading = line.size > 1.1 * widest.size or (line.bold and not above.bold)
            if crossed > 1 or is_heading or (line.top - above.bottom > 1.5 * line.size):
                break
        elif line.bold and not above.bold and line.top - above.bottom > line.size and not _has_figure(line):
            break
        widest = max(line, widest, key=lambda one: len(one.spans))
        end = place + 1
    tabular = sum(_is_tabular(lines, place) for place in range(start, end))
    return end - start if tabular > 1 or amounts.is_figure(lines[first].spans[-1].text) else 0


def columns_of(lines: list[Line]) -> list[Column]:
    """From the fullest rows, since a header may be centred over figures that are set to the right."""
    counts = Counter(len(line.spans) for line in lines)
    most = max((count for count in counts if counts[count] > 1 or count == len(lines[0].spans)), default=1)
    full = [line.spans for line in lines if len(line.spans) == most]
    columns = [(min(s.left for s in spans), max(s.right for s in spans)) for spans in zip(*full, strict=True)]
    for span in (span for line in lines if len(line.spans) != most for span in line.spans):
        if all(span.overlap(*column) < -span.size for column in columns):
            columns.append((span.left, span.right))
    return sorted(columns)


def rows_of(lines: list[Line], columns: list[Column]) -> list[Row]:
    placed = [_placed(line, columns) for line in lines]
    starts = [0, *_row_starts(lines, placed), len(lines)]
    return [
        Row(
            [" ".join(cells[n] for cells in placed[start:end] if n in cells) for n in range(len(columns))],
            is_header=all(line.bold for line in lines[start:end]),
        )
        for start, end in pairwise(starts)
    ]


def as_prose(lines: list[Line]) -> list[list[Span]] | None:
    """The two columns, if these are columns of text that were drawn line by line across the page."""
    pairs = [line.spans for line in lines if len(line.spans) == 2]
    sides = list(zip(*pairs, strict=True))
    if len(pairs) < 5 or len(pairs) < 0.7 * len(lines) or not all(map(_runs_on, sides)):
        return None
    gutter = min(span.left for span in sides[1])
    spans = [span for line in lines for span in line.spans]
    return [[span for span in spans if span.left < gutter], [span for span in spans if span.left >= gutter]]


def _runs_on(spans: tuple[Span, ...]) -> bool:
    wordy = median(len(span.text.split()) for span in spans) >= 5
    return wordy and sum(span.text[0].islower() for span in spans) > 0.55 * len(spans)


def _first_tabular(lines: list[Line], start: int) -> int | None:
    """A table may begin with the first lines of a tall cell, beside which the others are centred."""
    for place in range(start, min(start + 4, len(lines))):
        line, top = lines[place], lines[start]
        if place > start and line.top - lines[place - 1].bottom > 0.6 * line.size:
            break
        if _is_tabular(lines, place):
            below = [span for span in line.spans if span.overlap(top.left, top.right) > 0]
            return place if place == start or (len(below) == 1 and below[0].text[0].islower()) else None
    return None


def _is_tabular(lines: list[Line], place: int) -> bool:
    """It has several cells, or stands half a line above or below another cell."""
    line = lines[place]
    return len(line.spans) > 1 or any(
        min(line.bottom, other.bottom) - max(line.top, other.top) > 0.1 * line.size
        and all(span.overlap(line.left, line.right) < 0 for span in other.spans)
        for other in lines[max(place - 1, 0) : place + 2]
    )


def _has_figure(line: Line) -> bool:
    return any(amounts.is_figure(span.text) for span in line.spans)


def _placed(line: Line, columns: list[Column]) -> dict[int, str]:
    if len(line.spans) == len(columns):
        return {place: span.text for place, span in enumerate(line.spans)}
    cells: dict[int, str] = {}
    for span in line.spans:
        overlaps = [span.overlap(*column) for column in columns]
        place = overlaps.index(max(overlaps))
        cells[place] = f"{cells.get(place, '')} {span.text}".lstrip()
    return cells


def _row_starts(lines: list[Line], placed: list[dict[int, str]]) -> list[int]:
    """Each row has one line with its figure. The lines between two of those are parted at the widest gap."""
    figures = Counter(n for cells in placed for n, text in cells.items() if n and amounts.is_figure(text))
    opens = [0 in cells and not cells[0][0].islower() and cells[0][0] != "(" for cells in placed]
    key = max(figures, key=lambda column: (figures[column], column), default=None)
    anchors = [
        place
        for place, cells in enumerate(placed)
        if (opens[place] and len(cells) > 1)
        or (key in cells and (amounts.is_figure(cells[key]) or place == 0))
    ]
    gaps = [0.0, *(below.top - above.bottom for above, below in pairwise(lines))]
    starts = []
    for above, below in pairwise(anchors):
        between = range(above + 1, below + 1)
        widest = max(gaps[place] for place in between)
        # Two lines that overlap belong to cells of one row.
        if widest > -0.2 * lines[below].size:
            tied = [place for place in between if gaps[place] > widest - _SAME_GAP]
            starts += [place for place in tied if opens[place]] or tied[-1:]
    usual = min((gaps[place] for place in starts), default=0.0)
    after = range(anchors[-1] + 1 if anchors else 1, len(lines))
    return starts + [place for place in after if opens[place] and gaps[place] > usual - _SAME_GAP]
