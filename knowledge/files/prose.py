"""Plain text and Markdown as a list of statements."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_MARKER = re.compile(
    r"(?P<indent>\s*(?:>\s*)*)(?:[-*+\u2022\u2013\u25e6]|(?P<number>\d{1,3})[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?"
)
_SIGNED = re.compile(r"[-+\u2013] \d")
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
    items = _list_items(lines)
    for number, (line, following) in enumerate(zip([*lines, ""], [*lines[1:], "", ""], strict=True), 1):
        marker, title = _MARKER.match(line), _HEADING.fullmatch(line)
        if marker and number not in items and not (marker["indent"] and in_item):
            marker = None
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


def _list_items(lines: Sequence[str]) -> set[int]:
    """The numbers of the lines that stand in a list. Elsewhere "3. May" is a date, and "- 5 degrees" is cold."""
    bullets, plain = set[int](), 0
    runs: list[dict[int, int]] = []
    latest: dict[str, dict[int, int]] = {}
    for number, line in enumerate(lines, 1):
        if not (marker := _MARKER.match(line)):
            plain = number if line[:1].strip() and not _HEADING.fullmatch(line) else plain
        elif not marker["number"]:
            bullets.add(number)
        else:
            run, value = latest.get(marker["indent"], {}), int(marker["number"])
            at, before = next(reversed(run.items()), (0, -2))
            # Markdown lets every item be 1, and a list that has been edited has gaps.
            loosely = at > plain and (value == before == 1 or (len(run) > 1 and value >= before))
            if value != before + 1 and not loosely:
                runs.append(run := {})
                latest[marker["indent"]] = run
            run[number] = value
    if plain and len(bullets) == 1 and _SIGNED.match(lines[min(bullets) - 1]):
        bullets.clear()
    # Two dates may well follow each other.
    return bullets.union(*(run for run in runs if len(run) > (1 if min(run.values()) <= 1 else 2)))
