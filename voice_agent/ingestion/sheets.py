"""Spreadsheets: CSV, and the workbooks of Excel and LibreOffice."""

import io
import re
from collections import Counter
from datetime import date, datetime, time, timedelta
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from knowledge.files import csv_text
from policy.errors import InvalidInputError
from voice_agent.ingestion import column_names, ods_display, xlsx_display
from voice_agent.ingestion.blocks import Block, Heading, Parsed, Row, Table, encrypted
from voice_agent.ingestion.xlsx_display import Display

# In a tie the rarer character wins: a comma is also found within cells.
_DELIMITERS = "\t;|,"
# As a chat program puts around a table.
_FENCE = re.compile(r"^```\w*$", re.M)
_SAMPLE_ROWS = 60
_MOST_CELLS = 2_000_000
_DISPLAYS = {"xlsx": xlsx_display.of_sheets, "ods": ods_display.of_sheets}
# What programs call a sheet that nobody has named.
_UNNAMED = re.compile(r"(?:sheet|tabelle|hoja|feuil(?:le)?|foglio|planilha|folha|blad) ?\d*", re.I)


def read_csv(text: str) -> Parsed:
    lines = [f"{line}\n" for line in _FENCE.sub("", text).split("\n")]
    if declared := re.fullmatch(r'"?sep=([^"])"?[,;\t ]*\n', lines[0], re.I):
        delimiter, lines[0] = declared[1], "\n"
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(lines, candidate))
    rows = []
    for line, cells in csv_text.read(lines, delimiter):
        if cells is None:
            raise InvalidInputError(
                f"has an open quote or an overlong cell in line {line}.", "Correct that row."
            )
        # A spreadsheet's marks for text that is no formula and no number.
        rows.append(
            Row([re.sub(r"^'(?=[=+\-@\d])|^=\"(.*)\"$", r"\1", cell) for cell in cells], f"row {line}")
        )
    return Parsed([Table(rows, is_sheet=True)])


def read_workbook(content: bytes, format: str) -> Parsed:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise encrypted() from None
    except CalamineError:
        raise InvalidInputError(
            "is encrypted or damaged.", "Open it, and save a copy without a password."
        ) from None
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    warnings = [f"The hidden sheet {sheet.name} is left out." for sheet in sheets if sheet.name not in shown]
    displays = _DISPLAYS[format](content)
    blocks: list[Block] = []
    for name in shown:
        display = displays.get(name, Display())
        if display.hidden_rows or display.hidden_columns:
            warnings.append(f"The hidden rows and columns of {name} are left out.")
        has_merges = format != "ods"
        grid = _grid(
            workbook.get_sheet_by_name(name, load_merged_cells=has_merges), display, has_merges=has_merges
        )
        where = f"{name}, " if shown[1:] else ""
        rows = [Row(cells, f"{where}row {number + 1}") for number, cells in grid.items()]
        if shown[1:] and any(any(row.cells) for row in rows):
            blocks.append(Heading("" if _UNNAMED.fullmatch(name) else name, 1))
        blocks.append(Table(rows, is_sheet=True))
    return Parsed(blocks, warnings=warnings)


def _fit(lines: list[str], delimiter: str) -> tuple[int, int]:
    """Higher for the delimiter that gives more known headings, and then more rows of one width."""
    rows = [
        cells for _, cells in islice(csv_text.read(lines, delimiter), _SAMPLE_ROWS) if cells and cells[1:]
    ]
    known = max((sum(map(column_names.is_heading, cells)) for cells in rows), default=0)
    return known if known > 1 else 0, max(Counter(map(len, rows)).values(), default=0)


def _grid(sheet: CalamineSheet, display: Display, *, has_merges: bool) -> dict[int, list[str]]:
    """The rows that can be seen, by their number from 0. A merged cell is repeated in each of its parts."""
    if sheet.height * sheet.width > _MOST_CELLS:
        raise InvalidInputError(f"has a sheet of more than {_MOST_CELLS:,} cells.", "Split it.")
    top, left = sheet.start or (0, 0)
    grid = {
        row: {
            column: display.texts.get((row, column), _shown(value, display.formats.get((row, column), "")))
            for column, value in enumerate(values, left)
        }
        for row, values in enumerate(sheet.to_python(), top)
    }
    for (first_row, first_column), (last_row, last_column) in sheet.merged_cell_ranges if has_merges else ():
        value = grid.get(first_row, {}).get(first_column, "")
        for row in range(max(first_row, top), min(last_row + 1, top + len(grid))):
            grid[row].update({column: value for column in grid[row] if first_column <= column <= last_column})
    return {
        row: [text for column, text in cells.items() if column not in display.hidden_columns]
        for row, cells in grid.items()
        if row not in display.hidden_rows
    }


def _shown(value: object, number_format: str) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return xlsx_display.formatted(value, number_format)
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        case date():
            return value.isoformat()
        case time():
            return f"{value:%H:%M}"
        case timedelta():
            return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    return str(value)
