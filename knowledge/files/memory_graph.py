"""The MCP memory server's `memory.jsonl`: entities with their observations, and the relations between them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from knowledge.files import rows
from knowledge.files.rows import Problem, Row

_NAMES = {
    name.lower(): (name.lower(),)
    for name in ("name", "entityType", "observations", "from", "to", "relationType", "entities", "relations")
}


def is_one(text: str) -> bool:
    if not rows.is_json(text):
        return False
    first = (row for row in islice(_items(text), 5) if isinstance(row, Row))
    return any({"name", "observations"} <= row.fields.keys() or "relationtype" in row.fields for row in first)


def statements(text: str) -> Iterator[Row | Problem]:
    """An observation such as "Speaks Spanish" is given its subject, since each memory is recalled alone."""
    for row in _items(text):
        if isinstance(row, Problem):
            yield row
            continue
        match row.fields:
            case {"from": str(source), "to": str(target), "relationtype": str(relation)}:
                said = " ".join(map(_spaced, (source, relation, target)))
                yield Row(row.line, {"text": said, "kind": "relationship"})
            case {"name": str(name)} if isinstance(observed := row.fields.get("observations", []), list):
                kind = _spaced(str(row.fields.get("entitytype", "")))
                subject = f"{_spaced(name)} ({kind})" if kind else _spaced(name)
                for one in observed:
                    if not isinstance(one, str):
                        yield Problem(row.line, f"An observation of {name[:40]!r} is not text.")
                    elif one.strip():
                        yield Row(row.line, {"text": f"{subject}: {one.strip()}"})
                if not observed:
                    yield Row(row.line, {"text": subject})
            case _:
                yield Problem(row.line, "This is neither an entity with a name nor a whole relation.")


def _items(text: str) -> Iterator[Row | Problem]:
    """The server's tool `read_graph` gives the same items in two lists."""
    for row in rows.of_json(text, _NAMES, unwrap=False):
        if isinstance(row, Row) and isinstance(entities := row.fields.get("entities"), list):
            relations = row.fields.get("relations")
            for item in [*entities, *(relations if isinstance(relations, list) else ())]:
                yield Row(row.line, _lowered(item))
        else:
            yield row


def _lowered(item: Any) -> dict[str, Any]:
    return {name.lower(): value for name, value in item.items()} if isinstance(item, dict) else {}


def _spaced(identifier: str) -> str:
    """Models write John_Smith and works_at."""
    return re.sub(r"[\s_]+", " ", identifier).strip()
