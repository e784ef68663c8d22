"""Joins a page's letters into spans, and those into lines. Distances are in units of the font's size."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

Letter = dict[str, Any]
# An upright line that is drawn on the page: its place from the left, its top and its bottom.
Rule = tuple[float, float, float]

# In place of a letter that is struck out. It keeps the layout as it is, and `clean` takes it away.
STRUCK = "\u200b"

_BOLD = re.compile(r"bold|black|heavy|demi|cmbx|-medi", re.I)
_LEADER = re.compile(r"(?:[.·_] ?){4,}|…{2,}")
BULLET = re.compile(r"[-*\u2022\u2013\u25aa\u25cf\u25e6\ue000-\uf8ff]|\(?(?:\d{1,2}|[a-z])[.)]")
# What belongs to the span after it, however far away that is.
_PREFIX = re.compile(rf"{BULLET.pattern}|[$£]")


@dataclass
class Span:
    """Words on one line with no wide gap between them: a line of prose, or of a table's cell."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float
    bold: bool

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def overlap(self, left: float, right: float) -> float:
        """Negative for the distance between them."""
        return min(self.right, right) - max(self.left, left)


@dataclass
class Line:
    spans: list[Span]

    def __post_init__(self) -> None:
        self.text = " ".join(span.text for span in self.spans)
        self.left, self.right = self.spans[0].left, self.spans[-1].right
        longest = max(self.spans, key=lambda span: len(span.text))
        self.top, self.bottom, self.size = longest.top, longest.bottom, longest.size
        self.bold = all(span.bold for span in self.spans)


def spans_of(letters: list[Letter], rules: list[Rule]) -> list[Span]:
    """In the order in which they were drawn, which is mostly the order in which they are read."""
    # TeX draws no spaces. Where a program does, even a small gap without one is a cell's edge.
    draws_spaces = sum(letter["text"].isspace() for letter in letters) > 0.03 * len(letters)
    return [span for run in _runs(letters, sorted(rules), draws_spaces) for span in _without_leaders(run)]


def lines_of(spans: Iterable[Span]) -> list[Line]:
    """From the top down."""
    groups: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: span.middle):
        if groups and span.middle - groups[-1][0].middle < 0.4 * max(span.size, groups[-1][0].size):
            groups[-1].append(span)
        else:
            groups.append([span])
    return [Line(_rejoined(sorted(group, key=lambda span: span.left))) for group in groups]


def _runs(letters: list[Letter], rules: list[Rule], draws_spaces: bool) -> Iterator[list[tuple[str, Letter]]]:
    """Each letter with the space, if any, before it."""
    run: list[tuple[str, Letter]] = []
    seen = set()
    spaces, last_gap = 0, 0.0
    for letter in letters:
        if not letter["text"].strip():
            spaces += 1
            continue
        # Bold is sometimes made by drawing a letter twice.
        if (spot := (letter["text"], round(letter["x0"]), round(letter["top"]))) in seen:
            continue
        seen.add(spot)
        space = ""
        if run:
            last = run[-1][1]
            size = max(letter["size"], last["size"], 1)
            gap = (letter["x0"] - last["x1"]) / size
            spaced_out = (
                gap < 0.6 and letter["text"].isalpha() and (len(run) == 1 or abs(gap - last_gap) < 0.03)
            )
            widest = 0.22 if draws_spaces and not spaces and not spaced_out else 1.0
            if (
                abs(letter["bottom"] - last["bottom"]) > 0.5 * size
                or not -0.8 < gap < widest
                or (spaces > 2 and gap > 0.7)
                or (gap > 0.1 and _is_ruled_off(last, letter, rules))
            ):
                yield run
                run = []
            elif (spaces and gap > 0.05) or (gap > 0.15 and not (draws_spaces and spaced_out)):
                space = " "
            last_gap = last_gap if spaces else gap
        run.append((space, letter))
        spaces = 0
    if run:
        yield run


def _is_ruled_off(last: Letter, letter: Letter, rules: list[Rule]) -> bool:
    between = rules[bisect(rules, (last["x1"] - 0.5,)) : bisect(rules, (letter["x0"] + 0.5,))]
    return any(top <= letter["top"] + 1 and letter["bottom"] - 1 <= bottom for _, top, bottom in between)


def _without_leaders(run: list[tuple[str, Letter]]) -> Iterator[Span]:
    """A row of dots leads from one cell to the next."""
    text = "".join(space + letter["text"] for space, letter in run)
    owners = [letter for space, letter in run for _ in space + letter["text"]]
    edges = [0, *(edge for found in _LEADER.finditer(text) for edge in found.span()), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if words := text[start:end].strip():
            letters = owners[start:end]
            usual = sorted(letters, key=lambda letter: letter["size"])[len(letters) // 2]
            worded = [one for one in letters if one["text"].isalnum() or one["text"] == STRUCK]
            bold = all(_BOLD.search(str(one["fontname"])) for one in worded)
            box = letters[0]["x0"], letters[-1]["x1"], usual["top"], usual["bottom"]
            yield Span(words, *box, max(round(usual["size"], 1), 1), bold)


def _rejoined(spans: list[Span]) -> list[Span]:
    """What was drawn out of order, or stands apart though it is no cell."""
    joined = spans[:1]
    for span in spans[1:]:
        last = joined[-1]
        gap = (span.left - last.right) / span.size
        is_prefix = last.text in "$£" or (len(joined) == 1 and gap < 3 and _PREFIX.fullmatch(last.text))
        if gap < 0.2 or is_prefix or (span.text == "€" and last.text[-1].isdigit()):
            text = last.text + ("" if gap < 0.1 or last.text in "$£" else " ") + span.text
            main = max(last, span, key=lambda one: len(one.text))
            joined[-1] = Span(text, last.left, span.right, main.top, main.bottom, main.size, main.bold)
        else:
            joined.append(span)
    return joined
