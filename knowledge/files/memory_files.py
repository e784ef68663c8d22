"""Memories to and from text, Markdown, CSV and JSON."""

import contextlib
import json
import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any
from uuid import UUID

from pydantic import ValidationError

from knowledge.contacts import Contact
from knowledge.files import csv_text, memory_graph, prose, rows
from knowledge.files.rows import Problem, Row
from knowledge.memories import Draft, Kind, Memory, Source, Status
from policy.errors import InvalidInputError

_NAMES = {
    "text": ("text", "memory", "memories", "content", "fact", "facts", "statement", "note", "notes"),
    "kind": ("kind", "type"),
    "sensitivity": ("sensitivity", "sensitive"),
    "contacts": ("contacts", "contact"),
    **{name: (name,) for name in ("status", "audience", "category", "shared", "confidence")},
}
_SENSITIVE = dict.fromkeys(("true", "yes", "1", "x"), "sensitive") | dict.fromkeys(
    ("false", "no", "0"), "normal"
)


class Format(StrEnum):
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "md"
    TEXT = "txt"


def read(
    text: str, suffix: str, limit: int, defaults: dict[str, Any], contacts: Sequence[Contact] = ()
) -> tuple[list[Draft], list[Problem]]:
    """`defaults` are for what a row leaves out."""
    drafts, problems = [], []
    for row in _rows(rows.plain(text), suffix.lower().lstrip(".")):
        if isinstance(row, Problem):
            problems.append(row)
            continue
        try:
            drafts.append(_draft(defaults | row.fields, contacts).checked(limit))
        except InvalidInputError as error:
            problems.append(Problem(row.line, str(error)))
    return drafts, problems


def written(memories: Sequence[Memory], as_format: Format) -> str:
    """Text and Markdown have no place for a status, and so hold only the active ones."""
    if as_format is Format.JSON:
        return (
            json.dumps([one.model_dump(mode="json") for one in memories], indent=2, ensure_ascii=False) + "\n"
        )
    if as_format is Format.CSV:
        fields = (dict(one) | {"contacts": "; ".join(map(str, one.contacts))} for one in memories)
        return csv_text.BOM + csv_text.written([_NAMES, *([one[name] for name in _NAMES] for one in fields)])
    items = [
        (one.kind, f"- {' '.join(one.text.split())}\n") for one in memories if one.status is Status.ACTIVE
    ]
    if as_format is Format.TEXT:
        return "".join(item for _, item in items)
    sections = {kind: "".join(item for of, item in items if of is kind) for kind in Kind}
    return "\n".join(f"## {kind.capitalize()}s\n\n{section}" for kind, section in sections.items() if section)


def _rows(text: str, suffix: str) -> Iterable[Row | Problem]:
    if memory_graph.is_one(text):
        return memory_graph.statements(text)
    if rows.is_json(text) or suffix in ("json", "jsonl", "ndjson"):
        return rows.of_json(text, _NAMES)
    is_sheet = suffix in ("csv", "tsv")
    if suffix not in ("md", "markdown") and (table := rows.of_table(text, _NAMES, in_doubt=not is_sheet)):
        return table
    if is_sheet:
        return _without_header(text)
    markdown = suffix in ("md", "markdown")
    if (
        markdown
        and re.match(r"(?:\s*(?:#.*|\|.*)\n)+\s*\Z", f"{text}\n")
        and (table := rows.of_table(text, _NAMES))
    ):
        return table
    return [
        Row(one.line, {"text": one.text} | _kind_in(one.heading))
        for one in prose.statements(text, markdown=markdown)
    ]


def _without_header(text: str) -> list[Row | Problem]:
    """One column is plain enough. Of several, any could be the text."""
    lines = [line.rstrip(",;\t") for line in text.split("\n") if line.strip(",;\t ")]
    if any(
        all(re.search(rf"{separator}\S", re.sub(r'"[^"]*"', "x", line)) for line in lines)
        for separator in ",;\t"
    ):
        raise InvalidInputError(
            "The file has several columns, and none is headed `text`.",
            "Give the memories' column that heading.",
        )
    return [row._replace(line=row.line - 1) for row in rows.of_table(f"text\n{text}", _NAMES) or ()]


def _kind_in(heading: str) -> dict[str, Kind]:
    return next(({"kind": kind} for kind in Kind if re.fullmatch(rf"\W*{kind}s?\W*", heading, re.I)), {})


def _contact(name: str, contacts: Sequence[Contact]) -> UUID:
    with contextlib.suppress(ValueError):
        return UUID(name)
    if len(found := [one.id for one in contacts if one.name.casefold() == name.casefold()]) != 1:
        raise InvalidInputError(f"{name[:40]!r} is not the whole name of exactly one contact.")
    return found[0]


def _draft(fields: dict[str, Any], contacts: Sequence[Contact]) -> Draft:
    if "text" not in fields:
        raise InvalidInputError("It has no text.")
    for name in ("kind", "status", "sensitivity", "audience", "shared"):
        if isinstance(fields.get(name), str):
            fields[name] = fields[name].strip().lower()
    if "sensitivity" in fields:
        fields["sensitivity"] = _SENSITIVE.get(str(fields["sensitivity"]).lower(), fields["sensitivity"])
    if isinstance(named := fields.get("contacts", []), str):
        named = [name for name in re.split(r"\s*[;,]\s*", named) if name]
    if isinstance(named, list):
        fields["contacts"] = [_contact(str(name), contacts) for name in named]
    if isinstance(given := fields.get("confidence"), str) and (
        number := re.fullmatch(r"(\d*[.,]?\d+)\s*(%?)", given)
    ):
        fields["confidence"] = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
    try:
        return Draft(**fields, source=Source.IMPORT)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].replace("Input should", "it should")
        raise InvalidInputError(
            f"Its {first['loc'][0]} is {str(first['input'])[:40]!r}, and {problem}."
        ) from None
