"""Address books as phones and spreadsheets export them: vCard or CSV, told apart by content."""

import re

import phonenumbers

from policy.errors import InvalidInputError
from telephony.contact_files import sheets, vcards
from telephony.contact_files.contents import Card, Contents, Problem, gather

__all__ = ["Card", "Contents", "Problem", "plain_text", "read"]

_EXPORT = "Export the contacts as vCard or CSV."


def read(text: str, region: str | None) -> Contents:
    """`region`, such as `DE`, is the country in which a number without a country code is read."""
    region = (region or "").strip().upper() or None
    if region and region not in phonenumbers.SUPPORTED_REGIONS:
        raise InvalidInputError(
            f"{region!r} is not a country.", "Give the country (--region) as two letters, like US, GB or DE."
        )
    text = plain_text(text)
    if vcards.found_in(text):
        return gather(vcards.entries(text), region)
    layout, rows = sheets.table(text)
    return gather((entry for entry, _ in rows), region, layout.remarks)


def plain_text(text: str) -> str:
    # Padding, the end-of-file mark of DOS, and what pasting from a chat or a terminal adds are no content.
    text = re.sub(r"(?m)^```\w*$|\x1b\[[\d;]*m", "", text.rstrip("\0\x1a"))
    _refuse_other_formats(text)
    return text


def _refuse_other_formats(text: str) -> None:
    if not text.strip():
        raise InvalidInputError("The file is empty.", _EXPORT)
    # The second is how an .xls file starts, once it has been decoded as cp1252.
    if text.startswith(("PK\x03\x04", "\xd0\xcf\x11\xe0")):
        raise InvalidInputError(
            "The file is a workbook (.xlsx, .xls, .ods) or a zip archive.",
            "Save the sheet as CSV, or unpack the archive, and give that file.",
        )
    if text.count("\0", 0, 4096) > 2 or text.startswith("%PDF"):
        raise InvalidInputError("The file is not text, so it is neither vCard nor CSV.", _EXPORT)
    if text.lstrip().startswith(("{", "[{", "[\n", '["', "<")):
        raise InvalidInputError("The file looks like JSON, XML or HTML, not vCard or CSV.", _EXPORT)
