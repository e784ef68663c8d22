"""An account's rows as its owner may take them away: no secrets, no hashes, and no index."""

from collections.abc import AsyncIterator
from typing import Any

from knowledge import tables
from knowledge.database import Scope, reaching_postgres
from knowledge.tables import PATIENCE_SECONDS, Table, quoted

LEFT_OUT = {
    "passages",
    "postings",
    "term_counts",
    "mcp_oauth",
    "dials",
    "line_states",
    "document_indexes",
    "document_entries",
    "document_terms",
}
# Whatever is encrypted, and the hashes of PINs and tickets, are bytes.
_OPAQUE_TYPES = {"bytea", "vector", "halfvec", "bit", "tsvector"}
_DIGESTS = {
    ("memories", "key"),
    ("grants", "seen"),
    ("mcp_servers", "tool_facts"),
    ("mcp_tools", "fingerprint"),
}
# What the operator gave may be in these: commands, code, paths and private addresses.
_OPERATORS = {
    ("agents", "models"),
    ("agent_declarations", "manifest"),
    ("agent_declarations", "sources"),
    ("mcp_servers", "address"),
    ("mcp_servers", "problem"),
    ("reference_documents", "problem"),
    ("reference_documents", "source"),
    ("skills", "copy_of"),
}
_ROWS_AT_ONCE = 500


async def exported(scope: Scope) -> list[Table]:
    return [table for table in await tables.every(scope) if table.of_accounts and table.name not in LEFT_OUT]


async def rows(scope: Scope, table: Table, *, operator: bool) -> AsyncIterator[dict[str, Any]]:
    """In an account's scope, oldest first where a row has a time."""
    hidden = _DIGESTS if operator else _DIGESTS | _OPERATORS
    columns = [
        name
        for name in table.columns
        if table.types[name].rpartition(".")[2] not in _OPAQUE_TYPES and (table.name, name) not in hidden
    ]
    order = [*(name for name in ("created_at", "at") if name in columns), *table.key]
    statement = (
        f"SELECT jsonb_build_array({', '.join(map(quoted, columns))}) FROM {quoted(table.name)}"
        f" WHERE {table.account_column} = current_account() ORDER BY {', '.join(map(quoted, order))}"
    )
    with reaching_postgres():
        await scope.connection.execute(f"DECLARE exported NO SCROLL CURSOR FOR {statement}")
        fetch = f"FETCH {_ROWS_AT_ONCE} FROM exported"
        while batch := await scope.connection.fetch(fetch, timeout=PATIENCE_SECONDS):
            for (values,) in batch:
                row = dict(zip(columns, values, strict=True))
                yield _without_fingerprints(row) if table.name == "policy_snapshots" else row
        await scope.connection.execute("CLOSE exported")


def _without_fingerprints(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_fingerprints(part) for name, part in value.items() if name != "fingerprint"}
    return [_without_fingerprints(part) for part in value] if isinstance(value, list) else value
