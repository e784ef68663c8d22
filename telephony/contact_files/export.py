"""Contacts in the forms that `read` takes. PINs and blocks are left out."""

import re
from collections.abc import Sequence

from knowledge.contacts import Contact
from knowledge.files import csv_text


def as_vcards(every: Sequence[Contact]) -> str:
    lines = []
    for contact in every:
        name, note = (re.sub(r"([\\,;])", r"\\\1", text) for text in (contact.name, contact.note))
        lines += ["BEGIN:VCARD", "VERSION:3.0", f"FN:{name}", f"N:;{name};;;"]
        lines += [f"NOTE:{note}"] if note else []
        lines += [*(f"TEL:{number}" for number in contact.numbers), "END:VCARD"]
    return "".join(f"{line}\r\n" for line in lines)


def as_csv(every: Sequence[Contact]) -> str:
    most = max((len(contact.numbers) for contact in every), default=1)
    rows = [[one.name, *one.numbers, *[""] * (most - len(one.numbers)), one.note] for one in every]
    return csv_text.BOM + csv_text.written(
        [["Name", *(f"Phone {n + 1}" for n in range(most)), "Note"], *rows]
    )
