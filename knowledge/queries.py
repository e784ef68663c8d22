"""The named queries of `sql/`: `-- name: add` in `memories.sql` is `memories.add`."""

import re
from functools import cache
from importlib.resources import files

_HEADING = re.compile(r"^-- name: (\w+)\n", re.M)


def query(name: str) -> str:
    file, _, heading = name.partition(".")
    return queries_in(file)[heading]


@cache
def queries_in(file: str) -> dict[str, str]:
    _, *parts = _HEADING.split((files("knowledge") / "sql" / f"{file}.sql").read_text("utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))
