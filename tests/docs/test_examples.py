"""The code and the files that the pages show are run, or read by the product's own parsers."""

import re
import runpy
import tomllib
from zoneinfo import ZoneInfo

import pytest

from knowledge.files import history_files
from tests.rig import docs
from voice_agent.fleet import folders
from voice_agent.runtime import loopback
from voice_agent.runtime.settings import Settings
from voice_agent.scenarios import parser
from voice_agent.skills import skill_md
from voice_agent.skills.folders import ENTRY_POINTS

EXAMPLES = docs.ROOT / "examples" / "library"
HOW_TO = docs.ROOT / "docs" / "how-to"


def each_block(language):
    found = docs.blocks(language)
    assert found
    return pytest.mark.parametrize(("page", "text"), found, ids=[page.stem for page, _ in found])


def run(text, folder):
    (path := folder / "example.py").write_text(text)
    return runpy.run_path(str(path))


@each_block("python")
def test_a_python_block_runs(page, text, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)

    assert {"app", "Role"} & set(run(text, tmp_path))


def test_the_library_page_shows_the_examples_that_run_from_the_wheel():
    examples = {path.read_text().split("\n", 2)[2] for path in EXAMPLES.glob("*.py")}

    assert {text for _, text in docs.blocks("python", [HOW_TO / "library.md"])} == examples


async def test_the_role_is_read_from_the_agents_folder_and_answers(tmp_path):
    [(_, manifest)] = docs.blocks("yaml", [HOW_TO / "agents.md"])
    [(_, code)] = docs.blocks("python", [HOW_TO / "roles.md"])
    (tmp_path / "agent.yml").write_text(manifest)
    (tmp_path / "roles").mkdir()
    (tmp_path / "roles" / "desk.py").write_text(code)

    [folder] = folders.read_all(tmp_path)

    [role] = folder.roles
    assert ([one.name for one in role.commands], role.events) == (["opening_hours"], ["message_taken"])
    assert await run(code, tmp_path)["Desk"](None).opening_hours("Sunday") == "Closed."


@each_block("yaml")
def test_a_yaml_block_is_an_agent_or_a_scenario(page, text, tmp_path):
    (path := tmp_path / "agent.yml").write_text(text)

    if "steps:" in text:
        assert parser.read(path, Settings()).steps
    else:
        assert folders.read_all(path)[0].read.warnings == []


@each_block("json")
def test_a_json_block_can_be_imported_as_history(page, text):
    contents = history_files.read(text, ZoneInfo("UTC"))

    assert (len(contents.turns), contents.problems) == (1, [])


@each_block("markdown")
def test_a_markdown_block_is_a_skill(page, text):
    assert skill_md.parse(text, "bin-day").remarks == []


@each_block("toml")
def test_a_toml_block_names_the_entry_points_of_skills(page, text):
    assert list(tomllib.loads(text)["project"]["entry-points"]) == [ENTRY_POINTS]


async def test_the_tutorials_commands_work_in_order(home):
    # These need a room, a model or a carrier, or show what one of those left behind.
    skipped = (["doctor"], ["talk"], ["call", "simulate"], ["session", "show"], ["line", "check"])
    scripts = docs.blocks("sh", [docs.ROOT / "docs" / "tutorial.md"])

    for words in (words for _, script in scripts for words in docs.commands(script)):
        if not any(words[: len(start)] == start for start in skipped):
            # No test may sign in at the router of whoever runs it.
            nowhere = f"@127.0.0.1:{loopback.free_port()}"
            ran = await home.run(*(re.sub(r"@[\d.]+$", nowhere, word) for word in words), stdin="a-secret\n")
            assert ran.status == 0, (words, ran.err)

    assert [line["options"]["registration"] is None for line in await home.json("line", "list")] == [
        True,
        False,
    ]
    assert {memory["audience"] for memory in await home.json("memory", "list")} == {"owner", "anyone"}
