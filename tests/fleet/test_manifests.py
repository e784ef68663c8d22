import json

import pytest

from policy.errors import InvalidInputError
from tests.rig.fleet import EXAMPLES
from voice_agent.fleet import folders, manifest
from voice_agent.fleet.role_files import RoleFiles


def read(tmp_path, text):
    (tmp_path / "agent.yml").write_text(text)
    return manifest.read(tmp_path / "agent.yml")


@pytest.mark.parametrize(
    ("more", "line", "said"),
    [
        ("autostart: maybe", 3, "autostart must be true or false"),
        ("roles: chat", 3, "roles must be a list"),
        ("roles:\n  - a\n  - 7", 5, "each of roles must be text"),
        ("rate_limit_max_calls: 1.5", 3, "whole number"),
        ("rate_limit_window: '60'", 3, "must be a number"),
        ("personality:\n  messages: [a]", 4, "personality.messages must be a mapping"),
        ("memory:\n  scope:", 4, "memory.scope cannot be set"),
        ("name: Again", 3, "given twice"),
        ("personality:\n\trules: x", 4, "Indent with spaces"),
        ('description: "open\nroles: []\n', 3, "not YAML"),
        ("models:\n  llm:\n    model: x", 4, "names no provider"),
    ],
)
def test_a_wrong_field_is_refused_with_its_file_and_line(tmp_path, more, line, said):
    with pytest.raises(InvalidInputError, match=f"agent.yml:{line}: .*{said}"):
        read(tmp_path, f"name: A\nid: a\n{more}")


def test_an_unknown_field_warns_and_text_stays_as_it_was_written(tmp_path):
    found = read(tmp_path, "name: A\nid: 007\nauto_start: no\npersonality:\n  messages: {on: 2026-01-02}")

    assert (found.manifest.id, found.manifest.messages) == ("007", {"on": "2026-01-02"})
    assert found.warnings == [
        f"{tmp_path}/agent.yml:3: the field auto_start is unknown, and ignored. Did you mean autostart?"
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows_reads_the_same(tmp_path, encoding):
    clean = EXAMPLES / "receptionist" / "agent.yml"
    (tmp_path / "agent.yaml").write_text(clean.read_text(), encoding, newline="\r\n")

    assert folders.read_all(tmp_path)[0].read.manifest == manifest.read(clean).manifest


def test_a_manifest_pasted_from_a_web_page_reads_the_same(tmp_path):
    clean = (EXAMPLES / "receptionist" / "agent.yml").read_text()
    pasted = "```yaml\n" + clean.replace(" ", "\u00a0") + "```\n"

    assert read(tmp_path, pasted).manifest == read(tmp_path, clean).manifest


def test_a_role_and_what_it_inherits_are_read_without_running_them(tmp_path):
    base = "class Base(Role):\n REQUIRES = ['ai.llm']\n def on_boot(self): ..."
    own = (
        "raise SystemExit\nfrom ._base import Base\nREQUIRES: frozenset[str] = frozenset({'env.CITY'})\n"
        "class Own(Base):\n @command(read_only=True)\n "
        "def find(self, a, n: int | None = 1, *, m: Literal['x']): 'Finds.'"
    )
    role = RoleFiles(tmp_path, {"_base": base, "own": own}).role("own", set())
    [find] = role.commands
    schema = json.loads(find.input_schema)

    assert (role.class_name, role.requires, role.events) == ("Own", ["ai.llm", "env.CITY"], ["boot"])
    assert (find.description, find.risk, schema["required"]) == ("Finds.", "low", ["a", "m"])
    assert schema["properties"]["n"] == {"anyOf": [{"type": "integer"}, {"type": "null"}]}


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("\ndef (", "own.py:2: this is not valid Python"),
        ("\nREQUIRES = needs()", "own.py:2: REQUIRES is read without running"),
        ("class A(Role):\n @command\n def remember(self): ...", "own.py:3: remember is another tool's name"),
        ("class A(Role):\n @command\n def go(self, to: Path): ...", "own.py:3: a model cannot pass Path"),
        ("class A(Role): ...\nclass B(Role): ...", "own.py:2: this is the file's second role"),
    ],
)
def test_a_role_that_cannot_be_read_is_refused_with_its_line(tmp_path, source, said):
    with pytest.raises(InvalidInputError, match=said):
        RoleFiles(tmp_path, {"own": source}).role("own", {"remember"})
