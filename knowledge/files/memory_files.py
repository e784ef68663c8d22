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
from knowledge.memories import FromFile, Kind, Memory, Source, Status
from policy.errors import InvalidInputError

_NAMES = {
    "text": ("text", "memory", "memories", "content", "fact", "facts", "statement", "note", "notes"),
    "kind": ("kind", "type"),
    "sensitivity": ("sensitivity", "sensitive"),
    "contacts": ("contacts", "contact"),
    **{name: (name,) for name in ("status", "audience", "category", "shared", "confidence")},
    **{name: (name,) for name in ("id", "supersedes", "chain")},
}
# What text and Markdown say after a memory, as JSON, unless it is the default.
_DETAILS = {"kind", "sensitivity", "audience", "contacts", "category", "shared", "confidence", "chain"}
# What reading a list item would change.
_NOT_READ_BACK = re.compile(r'\*\*|<!--|^\[|^[- ]+$|[^\S ]|  |\{"|\x1b')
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
) -> tuple[list[FromFile], list[Problem]]:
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
    return _with_chains(drafts), problems


def written(memories: Sequence[Memory], as_format: Format) -> str:
    """Text and Markdown have no place for a status, and so hold only the active ones."""
    if as_format is Format.JSON:
        return (
            json.dumps([one.model_dump(mode="json") for one in memories], indent=2, ensure_ascii=False) + "\n"
        )
    if as_format is Format.CSV:
        fields = (dict(one) | {"contacts": "; ".join(map(str, one.contacts))} for one in memories)
        return csv_text.BOM + csv_text.written([_NAMES, *([one[name] for name in _NAMES] for one in fields)])
    told = _DETAILS if as_format is Format.TEXT else _DETAILS - {"kind"}
    items = [(one.kind, _item(one, told)) for one in memories if one.status is Status.ACTIVE]
    if as_format is Format.TEXT:
        return "".join(item for _, item in items)
    sections = {kind: "".join(item for of, item in items if of is kind) for kind in Kind}
    return "\n".join(f"## {kind.capitalize()}s\n\n{section}" for kind, section in sections.items() if section)


def _item(memory: Memory, told: set[str]) -> str:
    details, text = memory.model_dump(mode="json", include=told, exclude_defaults=True), memory.text
    if "sensitivity" in details:
        # So that the audience chosen for an import does not apply to it.
        details["audience"] = memory.audience
    if _NOT_READ_BACK.search(text):
        details["text"], text = text, _shown(text)
    if not details:
        return f"- {text}\n"
    inside = json.dumps(details, ensure_ascii=False)[1:]
    return f"- {text} {{" + re.sub(r"[*<{]", lambda mark: f"\\u{ord(mark[0]):04x}", inside) + "\n"


def _shown(text: str) -> str:
    return " ".join(re.sub(r"[*<\[\]\x1b]", " ", text).split())


def _with_details(statement: str) -> dict[str, Any]:
    text, brace, rest = statement.rpartition('{"')
    try:
        details = json.loads(brace + rest) if brace else None
    except (ValueError, RecursionError):
        details = None
    if not details or not details.keys() <= _DETAILS | {"text"}:
        return {"text": statement}
    # The exact text holds unless the one before it has been edited.
    exact = str(details.get("text", ""))
    return {**details, "text": exact if _shown(exact) == text.strip() else text}


def _with_chains(drafts: Sequence[FromFile]) -> list[FromFile]:
    """Earlier releases wrote only what each memory corrected, oldest first."""
    chains: dict[UUID | None, UUID] = {}
    for one in drafts:
        if one.file_id and one.supersedes:
            chains[one.file_id] = chains.setdefault(one.supersedes, one.chain or one.supersedes)
    return [
        one.model_copy(update={"chain": chains[one.file_id]})
        if not one.chain and one.file_id in chains
        else one
        for one in drafts
    ]


def _rows(text: str, suffix: str) -> Iterable[Row | Problem]:
    if memory_graph.is_one(text):
        return memory_graph.statements(text)
    if rows.is_json(text) or suffix in ("json", "jsonl", "ndjson"):
        return rows.of_json(text, _NAMES)
    is_sheet = suffix in ("csv", "tsv")
    is_prose = suffix in ("md", "markdown") or (not is_sheet and not re.search(r"(?m)^(?!- |$)", text))
    if not is_prose and (table := rows.of_table(text, _NAMES, in_doubt=not is_sheet)):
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
        Row(one.line, {**_kind_in(one.heading), **_with_details(one.text)})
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


def _draft(fields: dict[str, Any], contacts: Sequence[Contact]) -> FromFile:
    if "text" not in fields:
        raise InvalidInputError("It has no text.")
    for name in ("kind", "status", "sensitivity", "audience", "shared"):
        if isinstance(fields.get(name), str):
            fields[name] = fields[name].strip().lower()
    # Other programs have ids of their own kind, which say nothing here.
    for name, field in (("id", "file_id"), ("supersedes", "supersedes"), ("chain", "chain")):
        with contextlib.suppress(ValueError):
            fields[field] = UUID(str(fields.pop(name, "")))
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
        return FromFile(**fields, source=Source.IMPORT)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].replace("Input should", "it should")
        raise InvalidInputError(
            f"Its {first['loc'][0]} is {str(first['input'])[:40]!r}, and {problem}."
        ) from None
