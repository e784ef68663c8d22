"""The deletions that a restore undoes. The function `is_undoable` in the migrations says which may be."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from knowledge.database import Scope
from knowledge.erasures import marks
from knowledge.erasures.log import DELETED, PERSON_ERASED, Erasure
from knowledge.queries import query
from knowledge.tables import Table, patiently, quoted

# Where erasing a person would have looked, and the column by which other tables' rows are parts of a row there.
_SEARCHED = {
    "agents": "agent_id",
    "agent_assets": None,
    "bookings": None,
    "call_lists": "list_id",
    "contacts": "contact_id",
    "contact_numbers": None,
    "inbox_notes": None,
    "memories": None,
    "plans": "plan_id",
    "pronunciations": None,
    "schedules": None,
    "sessions": "session_id",
}
_OF_WORDS = ("text", "text[]", "jsonb")
# A chat counts once, and a line's number with the line.
_COUNTED = {"sessions": "held.chat_id IS NULL", "assigned_numbers": "false"}


class Undone(NamedTuple):
    # How many rows are back, by table.
    counts: dict[str, int]
    line_numbers: list[str]
    contacts_without_pin: list[str]


async def not_to_undo(scope: Scope, since: Sequence[Erasure], known: Mapping[str, Table]) -> set[UUID]:
    """The ids of undoable entries that would undo an erasure or a revocation too."""
    taken_back = [one for one in since if one.target == "assigned_numbers" and not one.is_undoable]
    lines = {row[0] for row in await patiently(scope, query("erasures.lines_of_numbers"), taken_back)}
    final = {one.id for one in since if one.target == "lines" and one.key in lines}
    calls = [one for one in since if one.target == "calls" and one.detail.get("consent_status") == "erased"]
    booked = {row[0] for row in await patiently(scope, query("erasures.bookings_of_calls"), calls)}
    final |= {one.id for one in since if one.target == "bookings" and one.key in booked}
    erased: dict[str, set[str]] = defaultdict(set)
    asked: dict[str, dict[UUID, Erasure]] = defaultdict(dict)
    for entry in reversed(since):
        if entry.kind == PERSON_ERASED:
            erased[entry.account] |= set(entry.detail["marks"])
        elif entry.is_undoable and entry.target in _SEARCHED and entry.account in erased:
            asked[entry.target][entry.id] = entry
    for target, entries in asked.items():
        for statement in _searches(known[target], known.values()):
            for entry_id, account_id, text in await patiently(scope, statement, list(entries.values())):
                if marks.in_text(account_id, text) & erased[entries[entry_id].account]:
                    final.add(entry_id)
    return final


async def finish(scope: Scope, undone: Sequence[Erasure], known: Mapping[str, Table]) -> Undone:
    """After all else. What is back neither rings anyone nor lets them in, since the deletion may have been meant."""
    by_table: dict[str, list[Erasure]] = defaultdict(list)
    for entry in undone:
        if entry.kind == DELETED:
            by_table[entry.target].append(entry)
    counts = {}
    for target, entries in sorted(by_table.items()):
        statement = (
            f"SELECT count(*) FROM {quoted(target)} AS held WHERE {_COUNTED.get(target, 'true')}"
            f" AND {logged_key(known[target])} IN (SELECT key FROM jsonb_to_recordset($1) AS entry (key text))"
        )
        [(counts[target],)] = await patiently(scope, statement, entries)
    await patiently(scope, query("erasures.pause_schedules"), by_table["schedules"])
    lines = await patiently(scope, query("erasures.line_numbers"), by_table["lines"])
    contacts = await patiently(scope, query("erasures.take_pins"), by_table["contacts"])
    return Undone(
        {target: count for target, count in counts.items() if count},
        [row["number"] for row in lines],
        sorted(row["name"] for row in contacts),
    )


def logged_key(table: Table) -> str:
    """How the log names the row `held`: each part as the trigger wrote it, which is JSON's way."""
    parts = ", ".join(f"to_jsonb(held.{quoted(column)}) #>> '{{}}'" for column in table.key)
    return f"key_digest({parts})"


def _searches(table: Table, every: Iterable[Table]) -> list[str]:
    """For the words of each entry's row, and of its parts."""
    rows = (
        f"FROM jsonb_to_recordset($1) AS entry (id uuid, key text) JOIN {quoted(table.name)} AS held"
        f" ON entry.key = {logged_key(table)}"
    )
    column = _SEARCHED[table.name]
    return [
        f"SELECT entry.id, held.account_id, {_words('held', table)} {rows}",
        *(
            f"SELECT entry.id, held.account_id, {_words('part', part)} {rows}"
            f" JOIN {quoted(part.name)} AS part ON part.{column} = held.id"
            for part in every
            # A table that is searched has entries of its own.
            if column in part.columns and (part.name not in _SEARCHED or table.name != "agents")
        ),
    ]


def _words(alias: str, table: Table) -> str:
    columns = [f"{alias}.{quoted(name)}::text" for name in table.columns if table.types[name] in _OF_WORDS]
    return f"concat_ws('; ', '', {', '.join(columns) or 'NULL'})"
