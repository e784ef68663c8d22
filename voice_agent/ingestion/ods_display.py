"""The rows and columns that an ODS file hides, which calamine does not say."""

import io
import zipfile

from lxml import etree

from voice_agent.ingestion.xlsx_display import Display

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# The size of a sheet. A file may say that a row is repeated any number of times.
_ROWS, _COLUMNS = 2**20, 2**14


def of_sheets(content: bytes) -> dict[str, Display]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        root = etree.fromstring(archive.read("content.xml"), etree.XMLParser(resolve_entities=False))
    return {
        sheet.get(f"{_TABLE}name"): Display(
            hidden_rows=_hidden(sheet, "row", _ROWS), hidden_columns=_hidden(sheet, "column", _COLUMNS)
        )
        for sheet in root.iterfind(f"{{*}}body/{{*}}spreadsheet/{_TABLE}table")
    }


def _hidden(sheet: etree._Element, kind: str, most: int) -> set[int]:
    hidden: set[int] = set()
    end = 0
    for one in sheet.iter(f"{_TABLE}table-{kind}"):
        start, end = end, min(most, end + int(one.get(f"{_TABLE}number-{kind}s-repeated", 1)))
        if one.get(f"{_TABLE}visibility", "visible") != "visible":
            hidden.update(range(start, end))
    return hidden
