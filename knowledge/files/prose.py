"""Plain text and Markdown as a list of statements."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MARKER = re.compile(r"\s*(?:>\s*)*(?:[-*+\u2022\u2013\u25e6]|\d{1,3}[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?")
_HEADING = re.compile(r" {0,3}#{1,6}(?:\s+(.*?))?[\s#]*")
_RULE = re.compile(r"\s*([-=*_])(?:\s*\1){2,}\s*")
_ASIDE = re.compile(r"\A\s*---\n(?:[\w-]+:.*\n(?:[ \t-].+\n)*)+---\n|<!--(?s:.*?)-->")


class Statement(NamedTuple):
    line: int
    text: str
    # The heading that it stands under.
    heading: str


def statements(text: str, *, markdown: bool) -> Iterator[Statement]:
    """One for each list item. Otherwise one a line, or in Markdown one a paragraph if its lines run on."""
    lines = _ASIDE.sub(lambda aside: "\n" * aside[0].count("\n"), text).split("\n")
    heading, start, in_item = "", 0, False
    parts: list[str] = []
    for number, (line, following) in enumerate(zip([*lines, ""], [*lines[1:], "", ""], strict=True), 1):
        marker, title = _MARKER.match(line), _HEADING.fullmatch(line)
        underlined = not (marker or parts) and re.fullmatch(
            r"={3,}|-{3,}" if markdown else "={3,}", following.strip()
        )
        breaks = not line.strip() or title or underlined or _RULE.fullmatch(line)
        runs_on = (in_item and line[:1].isspace()) or (
            markdown and parts and not re.search(r"[.!?:]\W*$", parts[-1]) and line[:1].islower()
        )
        if parts and (breaks or marker or not runs_on):
            if joined := " ".join(parts).strip():
                yield Statement(
                    start, re.sub(r"\*\*(.+?)\*\*", r"\1", joined) if markdown else joined, heading
                )
            parts = []
        if title or (underlined and line.strip()):
            heading = (title[1] or "") if title else line.strip()
        elif not breaks:
            if not parts:
                start, in_item = number, bool(marker)
            parts.append(line[marker.end() if marker else 0 :].strip())
