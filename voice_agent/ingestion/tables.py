"""Makes a passage of each row of a table, with its columns' headings."""

from collections.abc import Iterator
from itertools import pairwise, zip_longest
from typing import NamedTuple

from knowledge.files.passages import Passage
from policy.errors import InvalidInputError
from voice_agent.ingestion import amounts, column_names
from voice_agent.ingestion.blocks import Row, Table, clean

_TITLE_ROWS = 10
_SECTION_CHARACTERS = 60


class _Questions(NamedTuple):
    """The columns of a sheet of questions and answers."""

    question: int | None
    answer: int
    topic: int | None = None
    id: int | None = None


def passages(table: Table, warnings: list[str]) -> Iterator[Passage]:
    """Their topic is what the table itself says of it."""
    rows = [Row([clean(cell) for cell in row.cells], row.place, row.is_header) for row in table.rows]
    rows = [row for row in rows if any(row.cells)]
    header, above, below = _with_header(rows, table.is_sheet)
    columns = _question_columns(header, below)
    for row in above:
        # The title of a sheet of questions answers none.
        if not (_is_section(text := _labelled([], row.cells)) and columns):
            yield Passage(text=text, place=row.place)
    if columns:
        yield from _answers(header, below, columns, warnings)
    else:
        question = column_names.column_of("question", header)
        if question is not None and any(row.cells[question:] and "?" in row.cells[question] for row in below):
            warnings.append(
                "A table of questions has no column named answer, so it is read as a plain table."
            )
        yield from _rows(header, below)


def header_of(table: Table) -> list[str]:
    return _with_header(table.rows, table.is_sheet)[0]


def _with_header(rows: list[Row], is_sheet: bool) -> tuple[list[str], list[Row], list[Row]]:
    """The header, the rows above it and the rows below."""
    wide = [place for place, row in enumerate(rows[:_TITLE_ROWS]) if len(_filled(row)) > 1]
    if not wide:
        return [], [], rows
    marked = wide[0] if rows[wide[0]].is_header and not all(row.is_header for row in rows) else None
    named = next((place for place in wide if _names_columns(rows[place])), None)
    if marked is not None and not any(map(amounts.has_price, rows[marked].cells)):
        first = last = marked
        while rows[last + 1 :] and rows[last + 1].is_header and len(_filled(rows[last + 1])) > 1:
            last += 1
    elif named is not None and (is_sheet or named == wide[0]):
        first = last = named
    elif _reads_as_header(rows[wide[0]], rows[wide[0] + 1 :], is_sheet):
        first = last = wide[0]
    else:
        return [], [], rows
    if rows[last + 2 :] and _completes_header(rows[last], rows[last + 1]):
        last += 1
    stacked = zip_longest(*(row.cells for row in rows[first : last + 1]), fillvalue="")
    header = [" ".join(dict.fromkeys(filter(None, parts))).rstrip(":") for parts in stacked]
    repeated = [row.cells for row in rows[first : last + 1]]
    if not (below := [row for row in rows[last + 1 :] if row.cells not in repeated]) and not is_sheet:
        return [], [], rows
    return header, rows[:first], below


def _completes_header(header: Row, row: Row) -> bool:
    """With units, or with the names of the columns under a heading that spans several."""
    if any(map(amounts.is_figure, row.cells)):
        return False
    are_units = not row.cells[0] and all(len(cell) <= 3 or cell[0] in "([" for cell in row.cells)
    spans = any(one and one == other for one, other in pairwise(header.cells))
    return (are_units and not _has_digit(row)) or (
        spans and row.cells[0] in ("", header.cells[0]) and row.cells != header.cells
    )


def _names_columns(row: Row) -> bool:
    filled = _filled(row)
    known = sum(map(column_names.is_heading, filled))
    return known > 1 and 2 * known >= len(filled) and not any(map(amounts.is_figure, filled))


def _reads_as_header(row: Row, below: list[Row], is_sheet: bool) -> bool:
    filled = _filled(row)
    if not below or any(
        amounts.has_price(cell) or cell.endswith(("?", "!")) or len(cell) > 60 for cell in filled
    ):
        return False
    if column_names.is_weekday(filled[0]) and not column_names.is_weekday(filled[1]):
        return False
    # `30 min` can head a column of prices, and `30` can hardly.
    figures = [cell for cell in filled if amounts.is_figure(cell)]
    if figures:
        corner = column_names.is_heading(row.cells[0]) or (not row.cells[0] and bool(below[0].cells[0]))
        return corner and len(filled) > 1 + bool(row.cells[0])
    over_figures = any(amounts.is_figure(cell) for one in below[:3] for cell in one.cells)
    if len(filled) == 2 and not is_sheet:
        return column_names.is_heading(filled[1]) or not row.cells[0]
    return is_sheet or over_figures or any(map(column_names.is_heading, filled))


def _question_columns(header: list[str], rows: list[Row]) -> _Questions | None:
    """By their names, or else by the question marks."""
    question, answer, topic, id_ = (column_names.column_of(role, header) for role in _Questions._fields)
    # `Q` and `A`, but not among the months of a wide table.
    if question is not None and answer is not None and (len(header[answer]) > 2 or len(header) < 5):
        return _Questions(question, answer, topic, id_)
    if answer is not None and len(header[answer]) > 2 and {*range(len(header))} <= {answer, topic, id_}:
        return _Questions(None, answer, topic, id_)
    columns = list(zip_longest(*(row.cells for row in rows[:200]), fillvalue=""))
    asking = [n for n, cells in enumerate(columns) if 2 * sum(c.endswith("?") for c in cells) > len(cells)]
    rest = [n for n, cells in enumerate(columns) if any(cells) and n not in (*asking[:1], topic, id_)]
    return _Questions(asking[0], rest[0], topic, id_) if asking and len(rest) == 1 else None


def _answers(
    header: list[str], rows: list[Row], columns: _Questions, warnings: list[str]
) -> Iterator[Passage]:
    if unused := [name for place, name in enumerate(header) if name and place not in columns]:
        warnings.append(f"Beside questions and answers, these columns are not read: {', '.join(unused)}.")
    section, unanswered = "", []
    for row in rows:
        _must_fit(header, row)
        question, answer, topic, id_ = ("" if n is None else "".join(row.cells[n : n + 1]) for n in columns)
        if len(filled := _filled(row)) == 1 and (not answer or answer == question) and _is_section(filled[0]):
            section = filled[0]
        elif answer:
            yield Passage(
                text=answer, topic=topic or section, question=question, source_id=id_ or None, place=row.place
            )
        else:
            unanswered.append(row.place or repr(question[:40]))
    if unanswered:
        warnings.append(f"Rows without an answer are left out: {len(unanswered):,}, from {unanswered[0]} on.")


def _rows(header: list[str], rows: list[Row]) -> Iterator[Passage]:
    section = ""
    for row, following in zip_longest(rows, rows[1:]):
        filled = _filled(row)
        if len(filled) == 1:
            if following and len(_filled(following)) > 1 and _is_section(filled[0]):
                section = filled[0].rstrip(":")
            else:
                yield Passage(text=filled[0], place=row.place)
        elif following and (_names_columns(row) or (header and row.is_header and not _has_digit(row))):
            header = row.cells
        else:
            _must_fit(header, row)
            # Other names for it, such as `No.`, head something that a caller may ask for.
            id_ = next((n for n, name in enumerate(header) if name.casefold() == "id"), None)
            source_id = None if id_ is None else "".join(row.cells[id_ : id_ + 1]) or None
            yield Passage(
                text=_labelled(header, row.cells), topic=section, source_id=source_id, place=row.place
            )


def _labelled(header: list[str], cells: list[str]) -> str:
    if header:
        pairs = dict.fromkeys(zip_longest(header, cells, fillvalue=""))
        return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
    first, *rest = [cell for place, cell in enumerate(cells) if cell and (place != 1 or cell != cells[0])]
    return f"{first.rstrip(':')}: {'; '.join(rest)}" if rest and len(set(cells) - {""}) > 1 else first


def _must_fit(header: list[str], row: Row) -> None:
    """In a CSV file, a separator would otherwise cut a price or an answer in half."""
    if header and row.place.startswith("row") and any(row.cells[len(header) :]):
        raise InvalidInputError(
            f"has more cells in {row.place} than in its header.", "Quote any cell that holds the separator."
        )


def _is_section(text: str) -> bool:
    return (
        len(text) <= _SECTION_CHARACTERS
        and not text.endswith((".", "?", "!"))
        and not amounts.has_price(text)
    )


def _has_digit(row: Row) -> bool:
    return any(character.isdigit() for cell in row.cells for character in cell)


def _filled(row: Row) -> list[str]:
    """A cell that spans the whole row counts once."""
    filled = [cell for cell in row.cells if cell]
    return filled[:1] if len(set(filled)) == 1 else filled
