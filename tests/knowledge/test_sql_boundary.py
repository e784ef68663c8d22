"""Only `knowledge` talks to Postgres. The other packages call its typed functions."""

import ast
from pathlib import Path

import pytest

from knowledge.queries import queries_in

ROOT = Path(__file__).parents[2]
QUERIES = {
    f"{path.stem}.{name}" for path in ROOT.glob("knowledge/sql/*.sql") for name in queries_in(path.stem)
}
ON_A_SCOPE = {"run", "value", "all", "first", "one", "records", "connection"}
RAW = {"in_one_round_trip", "outside_a_transaction", "patiently", "fetchval", "fetchrow", "executemany"}


def is_sql(node):
    match node:
        case ast.Constant(value=str(text)):
            return text in QUERIES
        case ast.Attribute(value=ast.Name(id="scope" | "transaction"), attr=name) if name in ON_A_SCOPE:
            return True
        case ast.Attribute(value=ast.Attribute(attr="connection"), attr="execute" | "fetch" | "cursor"):
            return True
        case ast.Attribute(value=ast.Name(id="asyncpg"), attr=name):
            return not name.endswith("Error")
        case ast.Attribute(value=ast.Name(id="tables"), attr="execute"):
            return True
        case ast.Attribute(attr=name) | ast.Name(id=name):
            return name in RAW
        case ast.ImportFrom(module="asyncpg", names=names):
            return not all(one.name.endswith("Error") for one in names)
        case ast.ImportFrom(module=module):
            return module == "knowledge.queries"
    return False


def lines_with_sql(source):
    return sorted({node.lineno for node in ast.walk(ast.parse(source)) if is_sql(node)})


def test_no_package_but_knowledge_runs_sql():
    found = [
        f"{path.relative_to(ROOT)}:{line}"
        for package in ("voice_agent", "telephony", "policy")
        for path in (ROOT / package).rglob("*.py")
        if "node_modules" not in path.parts
        for line in lines_with_sql(path.read_text("utf-8"))
    ]

    assert found == [], "Put each in a typed function of a `knowledge` module."


@pytest.mark.parametrize(
    "source",
    [
        "other.run('calls.lock')",
        "scope.records(f'metrics.{name}')",
        "scope.connection",
        "self._scope.connection.execute('SELECT 1')",
        "database.outside_a_transaction('VACUUM')",
        "asyncpg.connect(url)",
        "from knowledge.queries import query",
    ],
)
def test_each_way_to_run_sql_is_noticed(source):
    assert lines_with_sql(source) == [1]
