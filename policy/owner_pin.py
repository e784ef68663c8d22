"""What may be the owner's PIN."""

import re
from collections.abc import Iterable
from itertools import pairwise

# Shorter than a telephone number, which callers must still be able to key in.
SHORTEST, LONGEST = 6, 8
# Rows, columns and diagonals of a keypad, in either direction.
_STROKES = {
    stroke[::way]
    for stroke in ("123", "456", "789", "147", "258", "369", "159", "357", "580")
    for way in (1, -1)
}


def why_not(pin: str, known_numbers: Iterable[str]) -> str | None:
    """Why a stranger would try it early. `known_numbers` are those that such a stranger has."""
    if not re.fullmatch(f"[0-9]{{{SHORTEST},{LONGEST}}}", pin):
        return f"A PIN has {SHORTEST} to {LONGEST} digits."
    steps = {(int(after) - int(before)) % 10 for before, after in pairwise(pin)}
    if len(set(pin)) < 3 or len(steps) == 1:
        return "That PIN only counts or repeats digits."
    half = len(pin) // 2
    if (
        re.fullmatch(r"(.{3,4})\1.{0,2}|(?:(.)\2)+", pin)
        or pin == pin[::-1]
        or {pin[:half], pin[half:]} <= _STROKES
    ):
        return "That PIN is a simple pattern."
    if any(pin in number for number in known_numbers):
        return "That PIN is a part of one of your telephone numbers."
    return None


def could_be_meant(digits: str) -> bool:
    """Also with a digit too few or too many, or keyed twice over."""
    once = twice[1] if (twice := re.fullmatch(r"(.{6,})\1", digits)) else digits
    return SHORTEST - 1 <= len(once) <= LONGEST + 1
