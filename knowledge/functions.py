"""The functions of `sql/functions/`, one to a file, which `migrate` installs whenever their text is new.

A function keeps its plans on the server. A plain query is planned each time, as no connection keeps a prepared
statement, and that adds 8 to 15 ms to a search.

Each is installed under a name that ends in a digest of its text, so two releases that share a database during an
upgrade each call their own. Nothing tells when the last process of a release has gone, so only a restore drops any.
"""

import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

FOLDER = files("knowledge") / "sql" / "functions"
# Matches the installed names of every release.
INSTALLED_NAME = r"^voice_agent_\w+_[0-9a-f]{12}$"


class Function(NamedTuple):
    # As its file and the named queries have it.
    name: str
    sql: str

    @property
    def installed_name(self) -> str:
        return f"voice_agent_{self.name}_{hashlib.sha256(self.sql.encode()).hexdigest()[:12]}"


@cache
def every() -> list[Function]:
    scripts = [path for path in FOLDER.iterdir() if path.name.endswith(".sql")]
    return sorted(Function(path.name.removesuffix(".sql"), path.read_text("utf-8")) for path in scripts)


def with_installed_names(sql: str) -> str:
    for function in every():
        if function.name in sql:
            sql = re.sub(rf"\b{function.name}(?=\()", function.installed_name, sql)
    return sql
