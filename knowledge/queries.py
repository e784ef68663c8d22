"""The named queries of `sql/`: `-- name: add` in `memories.sql` is `memories.add`."""

import re
from functools import cache
from importlib.resources import files

from knowledge import functions

_HEADING = re.compile(r"^-- name: (\w+)\n", re.M)


def query(name: str) -> str:
    file, _, heading = name.partition(".")
    return queries_in(file)[heading]


@cache
def queries_in(file: str) -> dict[str, str]:
    text = (files("knowledge") / "sql" / f"{file}.sql").read_text("utf-8")
    _, *parts = _HEADING.split(functions.with_installed_names(text))
    return dict(zip(parts[::2], parts[1::2], strict=True))
