"""Tells a page's columns of text from the columns of a table.

Both are text side by side. But a table is drawn row by row, and a column of text to its end, after which the drawing
jumps up and to the right.
"""

from itertools import takewhile
from statistics import median

from voice_agent.ingestion import amounts
from voice_agent.ingestion.pdf.spans import Span, lines_of


def in_reading_order(spans: list[Span]) -> list[list[Span]]:
    """The parts of the page, each of which is read from the top down."""
    for place in range(1, len(spans)):
        last, first = spans[place - 1], spans[place]
        if first.left < last.right or last.top - first.top < 1.8 * first.size:
            continue
        left, right = _sides(spans, place)
        if left and _are_columns(left, right):
            return [part for area in _areas(spans, left, right) for part in in_reading_order(area)]
    return [spans] if spans else []


def _sides(spans: list[Span], jump: int) -> tuple[list[Span], list[Span]]:
    """What was drawn on the left before the jump, and on the right after it."""
    first = spans[jump]
    ceiling = first.top - 1.5 * first.size
    left = list(
        takewhile(lambda span: span.top > ceiling and span.right <= first.left, spans[jump - 1 :: -1])
    )
    edge = max((span.right for span in left), default=0)
    return left, list(takewhile(lambda span: span.left >= edge, spans[jump:]))


def _are_columns(left: list[Span], right: list[Span]) -> bool:
    left_lines, right_lines = lines_of(left), lines_of(right)
    if len(left_lines) < 3 or (len(right_lines) < 2 and len(left_lines) < 8):
        return False
    # A table whose columns are text boxes: names on the left, and what belongs to each on its line.
    if sum(amounts.is_figure(span.text) for span in right) > 0.6 * len(right):
        return False
    beside = sum(any(abs(one.top - other.top) < 2 for other in right_lines) for one in left_lines)
    names = len(left) == len(left_lines) and median(len(span.text.split()) for span in left) <= 3
    are_items = sum(amounts.has_price(span.text) for span in left) > len(left) / 2
    has_figures = sum(amounts.is_figure(span.text) for span in right) >= len(right_lines) / 2
    return not (names and has_figures and not are_items and beside >= 0.8 * len(left_lines))


def _areas(spans: list[Span], left: list[Span], right: list[Span]) -> list[list[Span]]:
    """Above the columns, each of the two, and below them."""
    gutter = min(span.left for span in right) - 0.01
    top, bottom = min(span.top for span in left + right), max(span.bottom for span in left + right)
    areas: list[list[Span]] = [[], [], [], []]
    for span in spans:
        areas[
            0 if span.middle < top else 3 if span.middle > bottom else 1 if span.left < gutter else 2
        ].append(span)
    return areas
