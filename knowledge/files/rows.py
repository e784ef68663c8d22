"""JSON, JSON Lines and CSV as rows with named fields, each with its line."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from knowledge.files import csv_text
from policy.errors import InvalidInputError

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"(?:[\s,\x1e]|^[ \t]*(?://|#).*)*", re.M)
_NEXT_ROW = re.compile(r"^[ \t]*\{", re.M)
_WRAPPED = re.compile(r'"(?:memories|results|items|data|rows|turns|messages)"\s*:\s*\[', re.I)
_FILLED_LIST = re.compile(r'\[\s*[{"]')
_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20
# Some editors and spreadsheets start or end a file with them.
_NO_CONTENT = re.compile(r"(?m)^```\w*$|\x1b\[[\d;]*m|[\0\x1a]+\Z")

# For each field, the names that it goes by, in lower case and without separators.
Names = Mapping[str, Sequence[str]]


class Problem(NamedTuple):
    line: int
    message: str


class Row(NamedTuple):
    line: int
    fields: dict[str, Any]


def plain(text: str) -> str:
    """Refuses what is no text file."""
    text = _NO_CONTENT.sub("", text)
    if not text.strip():
        raise InvalidInputError("The file is empty.", "Check the file.")
    if (
        text.startswith(("PK\x03\x04", "\xd0\xcf\x11\xe0", "%PDF", "{\\rtf", "\x1f"))
        or text.count("\0", 0, 4096) > 2
    ):
        raise InvalidInputError(
            "The file is a workbook, a document or an archive, and not text.",
            "Save it as CSV or as plain text.",
        )
    return text.replace("\0", "")


def is_json(text: str) -> bool:
    start = _after_gap(text, 0)
    return bool(re.match(r'\{\s*["\'}]|\[\s*(?:[{"]|\]\s*$)', text[start : start + 200]))


def of_json(text: str, names: Names, *, unwrap: bool = True) -> Iterator[Row | Problem]:
    """Objects one after another, in a list, or with `unwrap` in a list inside one object. A string is a row's text."""
    at, closing = _after_gap(text, 0), False
    if text.startswith("[", at):
        at, closing = at + 1, True
    elif unwrap and (wrapped := _WRAPPED.search(text)) and _wraps(text, at, names):
        at, closing = wrapped.end(), True
    line, counted, start = 1, 0, at
    while (at := _after_gap(text, at)) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        if closing and text[at] == "]":
            if other := _FILLED_LIST.search(text, 0, start - 1) or _FILLED_LIST.search(text, at):
                line = text.count("\n", 0, other.start()) + 1
                yield Problem(
                    line, "A second list begins here, and is not read. Put it in a file of its own."
                )
            elif text[at + 1 :].lstrip().startswith("{"):
                yield Problem(line, "More follows the end of the list. Put it in a file of its own.")
            return
        try:
            value, at = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            yield Problem(
                line, f"This is not valid JSON ({getattr(error, 'msg', 'it is too large or deep')})."
            )
            if (following := _NEXT_ROW.search(text, text.find("\n", at) + 1 or len(text))) is None:
                return
            at = following.start()
        else:
            if isinstance(value, dict):
                yield Row(line, _named(value, names))
            else:
                yield (
                    Row(line, {"text": value})
                    if isinstance(value, str)
                    else Problem(line, "This is not an object.")
                )
    if closing:
        yield Problem(line, "The list has no end: the file may be cut off.")


def of_table(text: str, names: Names, *, in_doubt: bool = False) -> Iterator[Row | Problem] | None:
    """None if no header near the top has a column for the text. `in_doubt`, it takes two known columns."""
    lines = [f"{line}\n" for line in text.split("\n")]
    headers = []
    for delimiter in _DELIMITERS:
        widest = 0
        for line, cells in islice(_cells(lines, delimiter), _TITLE_ROWS):
            known = _named(dict.fromkeys(cells or (), "x"), names)
            if cells and (len(known) > 1 or (known and not in_doubt and _heads(cells, widest))):
                headers.append((len(known), -line, delimiter, cells, "text" in known))
            widest = max(widest, sum(map(bool, cells or ())))
    if not headers:
        return None
    _, line, delimiter, header, has_text = max(headers, key=lambda found: (found[0], found[4], found[1]))
    return _below(header, -line, lines, delimiter, names) if has_text else None


def _heads(cells: list[str], widest_above: int) -> bool:
    """For a row with one known name. A row of data may have such a cell too, but no table stands above a header."""
    filled = [cell.lower() for cell in cells if cell]
    reads_as_data = any(cell.endswith((".", "!", "?")) or len(cell.split()) > 3 for cell in filled)
    return widest_above <= 1 and not reads_as_data and not (filled[1:] and {"fact", "note"} & set(filled))


def _below(
    header: list[str], after: int, lines: list[str], delimiter: str, names: Names
) -> Iterator[Row | Problem]:
    for line, cells in _cells(lines, delimiter, after):
        if cells is None:
            yield Problem(line, "A quote is not closed, or a cell is too long.")
        elif len(header) == 1 and len(cells) > 1:
            yield Row(line, {"text": lines[line - 1].strip().rstrip(delimiter)})
        elif any(cells[len(header) :]):
            yield Problem(line, "It has more cells than the header. Quote any cell that holds the separator.")
        # Joined exports repeat their header, and a Markdown table underlines it.
        elif cells != header and not re.fullmatch(r"[-: ]*", "".join(cells)):
            # A spreadsheet's mark for text that is no formula.
            cells = [re.sub(r"^'(?='*[=+\-@])", "", cell) for cell in cells]
            yield Row(line, _named(dict(zip(header, cells, strict=False)), names))


def _cells(lines: list[str], delimiter: str, start: int = 0) -> Iterator[tuple[int, list[str] | None]]:
    """The rows that hold anything."""
    for line, cells in csv_text.read(lines, delimiter, start):
        if cells is None or any(cells := [cell.strip() for cell in cells]):
            yield line, cells


def _named(given: Mapping[str, Any], names: Names) -> dict[str, Any]:
    """Without the fields that are empty."""
    by_name = {
        re.sub(r"[\W_]", "", name).lower(): value for name, value in given.items() if value not in ("", None)
    }
    return {
        field: by_name[name]
        for field, aliases in names.items()
        if (name := next((alias for alias in aliases if alias in by_name), None))
    }


def _wraps(text: str, at: int, names: Names) -> bool:
    try:
        value, end = _DECODER.raw_decode(text, at)
    except (ValueError, RecursionError):
        return bool(_WRAPPED.match(text, _after_gap(text, at + 1)))
    return isinstance(value, dict) and "text" not in _named(value, names) and not text[end:].strip()


def _after_gap(text: str, at: int) -> int:
    gap = _BETWEEN.match(text, at)
    return gap.end() if gap else at
