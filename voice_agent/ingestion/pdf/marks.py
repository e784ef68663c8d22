"""Letters that are struck out or raised, which a PDF shows only by where it draws lines and letters."""

from bisect import bisect
from typing import Any

from voice_agent.ingestion import amounts
from voice_agent.ingestion.pdf.spans import STRUCK, Letter

# In points. A thicker bar is a background.
_THIN = 2.5


def without_struck(letters: list[Letter], page: Any) -> list[Letter]:
    """A line strikes out the letters through whose middle it runs, if it begins and ends with them."""
    by_height = sorted(letters, key=_middle)
    middles = [_middle(letter) for letter in by_height]
    struck: set[int] = set()
    for line in (*page.lines, *page.rects):
        if line["height"] > _THIN or line["width"] < _THIN:
            continue
        level = _middle(line)
        crossed = [
            letter
            for letter in by_height[bisect(middles, level - 2 * _THIN) : bisect(middles, level + 2 * _THIN)]
            if abs(_middle(letter) - level) < 0.2 * letter["size"]
            and line["x0"] < (letter["x0"] + letter["x1"]) / 2 < line["x1"]
        ]
        if sum(letter["width"] for letter in crossed) > 0.75 * line["width"]:
            struck.update(id(letter) for letter in crossed if letter["text"].strip())
    return [letter | {"text": STRUCK} if id(letter) in struck else letter for letter in letters]


def with_raised_digits(letters: list[Letter]) -> list[Letter]:
    """Each is put on the line of the letter that it follows, so that the two stay in one span."""
    result: list[Letter] = []
    for letter in letters:
        if result and letter["text"].isdecimal() and _is_raised(letter, last := result[-1]):
            line = {key: last[key] for key in ("top", "bottom", "size")}
            result.append(letter | line | {"text": amounts.raised(letter["text"])})
        else:
            result.append(letter)
    return result


def _is_raised(letter: Letter, last: Letter) -> bool:
    size = last["size"]
    return bool(
        letter["size"] < 0.9 * size
        and 0.2 * size < last["bottom"] - letter["bottom"] < 0.8 * size
        and abs(letter["x0"] - last["x1"]) < 0.2 * size
    )


def _middle(drawn: dict[str, Any]) -> float:
    return float(drawn["top"] + drawn["bottom"]) / 2
