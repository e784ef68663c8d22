"""Changing part of a text without touching the rest."""

import re
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from policy.errors import InvalidInputError

# Pairs of lines. Past it a change counts as one hunk, which errs towards refusing.
_MOST_COMPARED = 25_000_000


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: list[str]


def replaced(text: str, old: str, new: str) -> str:
    """`old` must stand in the text exactly once, however it is spaced. Without it, `new` is added at the end."""
    if not old.strip():
        if not new.strip():
            raise InvalidInputError("The edit is empty.", "Give the words to replace, or the words to add.")
        return f"{text}\n{new}"
    found = list(re.finditer(r"\s+".join(map(re.escape, old.split())), text))
    if not found:
        raise InvalidInputError(
            "The words to replace are not in the text, which may have changed.",
            "Read it, and quote them exactly.",
        )
    if len(found) > 1:
        raise InvalidInputError(
            f"The words to replace occur {len(found)} times.", "Quote more of what is around them."
        )
    head, tail = text[: found[0].start()], text[found[0].end() :]
    if not new.strip() and head[-1:] in ("", "\n"):
        # A line that is removed leaves no gap.
        tail = tail.removeprefix("\n")
    return head + new.strip() + tail


def reverted(before: str, after: str, now: str) -> str | None:
    """The text with the change from `before` to `after` taken out; None if later work is on or beside its lines."""
    if now == after:
        return before
    lines = after.split("\n")
    back, later = _hunks(lines, before), _hunks(lines, now)
    if any(one.start <= other.end and other.start <= one.end for one in back for other in later):
        return None
    for hunk in sorted(back + later, reverse=True):
        lines[hunk.start : hunk.end] = hunk.lines
    return "\n".join(lines)


def _hunks(lines: list[str], text: str) -> list[_Hunk]:
    wanted = text.split("\n")
    # The matcher is slow on lines that repeat, so it gets only what lies between the first difference and the last.
    head = _shared(lines, wanted)
    tail = _shared(lines[head:][::-1], wanted[head:][::-1])
    lines, wanted = lines[head : len(lines) - tail], wanted[head : len(wanted) - tail]
    if len(lines) * len(wanted) > _MOST_COMPARED:
        return [_Hunk(head, head + len(lines), wanted)]
    return [
        _Hunk(head + start, head + end, wanted[first:last])
        for operation, start, end, first, last in SequenceMatcher(None, lines, wanted).get_opcodes()
        if operation != "equal"
    ]


def _shared(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(str.__eq__, one, other)))


def only_adds(before: str, after: str) -> bool:
    """Whether `after` has all of `before`, but for a letter or two that were corrected within a word."""
    start = _in_common(before, after)
    removed = before[start : len(before) - _in_common(before[start:][::-1], after[start:][::-1])]
    within_a_word = before[start - 1 : start].isalpha() and removed.isalpha()
    return not removed or (within_a_word and len(removed) <= 2 and len(after) >= len(before))


def _in_common(one: str, other: str) -> int:
    differing = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
