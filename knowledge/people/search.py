"""Finds a person's name and number in rows that are not theirs, and cuts them out."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple
from uuid import UUID

from knowledge import tables
from knowledge.database import Scope
from knowledge.people.places import Extent, Place
from knowledge.tables import Table, patiently, quoted
from policy.mentions import Finder, Span

Spans = Callable[[str], list[Span]]

# As `with_cuts` takes a text apart. A key of JSON is matched only to be passed over.
_STRINGS = re.compile(r'("(?:[^"\\]|\\.)*")(:)?')
_WORDY = ("text", "text[]", "jsonb")


class Piece(NamedTuple):
    column: str
    text: str
    is_json: bool


class Row(NamedTuple):
    place: Place
    # As the log of erasures names it.
    key: str
    subject: str
    session_id: UUID | None
    pieces: list[Piece]


class Cut(NamedTuple):
    row: Row
    spans: Spans


class Search:
    def __init__(self, scope: Scope, known: Iterable[Table]) -> None:
        self._scope = scope
        self._tables = {table.name: table for table in known if table.of_accounts}

    @classmethod
    async def of(cls, scope: Scope) -> "Search":
        return cls(scope, await tables.every(scope))

    async def rows(self, place: Place, pattern: str, subjects: Sequence[str] = ()) -> list[Row]:
        """Those that have the pattern somewhere, and those of `subjects` whatever they have."""
        table = self._tables[place.table]
        key = ", ".join(f"to_jsonb(held.{quoted(part)}) #>> '{{}}'" for part in table.key)
        texts = [_as_text(table, column) for column in place.columns]
        records = await patiently(
            self._scope,
            f"SELECT key_digest({key}), ({place.subject})::text, {place.session}::uuid, {', '.join(texts)}"
            f" FROM {quoted(table.name)} AS held WHERE held.{table.account_column} = current_account()"
            f" AND (($1 <> '' AND concat_ws(chr(10), {', '.join(texts)}) ~ $1)"
            f" OR {f'({place.subject})::text' if subjects else 'NULL'} = ANY($2::text[])) AND {place.only}",
            pattern,
            subjects,
        )
        return [
            Row(place, key, subject, session_id, list(_pieces(table, place.columns, values)))
            for key, subject, session_id, *values in records
        ]

    async def tables_naming(self, finder: Finder, among: Collection[str]) -> list[str]:
        """In any column at all."""
        found = []
        for name in among:
            columns = tuple(one for one, kind in self._tables[name].types.items() if kind in _WORDY)
            rows = await self.rows(Place(name, columns, Extent.NAME, subject="NULL"), finder.certain_pattern)
            if any(finder.spans(piece.text, certain=True) for row in rows for piece in row.pieces):
                found.append(name)
        return found


async def cut(scope: Scope, cuts: Iterable[Cut]) -> None:
    """It is logged, so that a restore does the same."""
    details: dict[tuple[str, str], dict[str, Any]] = {}
    deleted = set()
    for row, spans in cuts:
        name, extent = (row.place.table, row.key), row.place.extent
        for piece in row.pieces:
            if not (found := spans(piece.text)):
                continue
            detail = details.setdefault(name, {})
            if extent is Extent.ROW:
                deleted.add(name)
            elif extent is Extent.COLUMN:
                detail[piece.column] = True
            else:
                whole = [(int(piece.is_json), len(piece.text) - piece.is_json)]
                digest = hashlib.sha256(piece.text.encode()).hexdigest()[:4]
                detail.setdefault(piece.column, {})[f"{len(piece.text)} {digest}"] = (
                    whole if extent is Extent.PIECE else found[::-1]
                )
    for table, names in groupby(sorted(details), lambda name: name[0]):
        entries = [{"key": name[1], "detail": {} if name in deleted else details[name]} for name in names]
        await patiently(scope, "SELECT erase_in_rows($1, $2)", table, entries)


def _as_text(table: Table, column: str) -> str:
    name = f"held.{quoted(column)}"
    return name if table.types[column] == "text" else f"to_jsonb({name})::text"


def _pieces(table: Table, columns: Sequence[str], values: Sequence[str | None]) -> Iterator[Piece]:
    for column, value in zip(columns, values, strict=True):
        if table.types[column] == "text":
            yield from (Piece(column, line, False) for line in (value or "").split("\n") if line)
        else:
            yield from (Piece(column, one[1], True) for one in _STRINGS.finditer(value or "") if not one[2])
