from pathlib import Path

import pytest

from knowledge import skills
from knowledge.skills import Status
from policy.channels import Audience
from policy.errors import RefusedError
from tests.rig.fixtures import new_agent
from voice_agent.skills import files

OUTSIDE = Path(__file__).parents[3] / "shared" / "data" / "skills"


def results(outcomes):
    return [(outcome.result, outcome.reading.slug) for outcome in outcomes]


@pytest.mark.skipif(not OUTSIDE.is_dir(), reason="outside data is absent")
async def test_k4_every_outside_file_imports_and_survives_an_export(shelf, tmp_path):
    outcomes = await shelf.take(OUTSIDE)
    async with shelf.scope() as scope:
        stored = await skills.every(scope)
    for skill in stored:
        files.write_folder(skill, tmp_path / "out")

    assert {outcome.reading.path for outcome in outcomes} == set(OUTSIDE.rglob("SKILL.md"))
    assert {outcome.result for outcome in outcomes} == {"created"}
    assert len(await shelf.listed()) == len(outcomes)
    assert {outcome.result for outcome in await shelf.take(tmp_path / "out")} == {"unchanged"}


async def test_k4_every_path_has_an_outcome_and_a_shared_name_loses_no_skill(shelf, tmp_path, write):
    write(tmp_path / "in/ann/notes", "Ann's.")
    write(tmp_path / "in/bob/notes", "Bob's.")
    write(tmp_path / "in/bad").write_text("---\nname: bad\n")
    (tmp_path / "empty").mkdir()

    outcomes = await shelf.take(tmp_path / "in", tmp_path / "empty", tmp_path / "gone")

    assert results(outcomes) == [
        ("failed", "bad"),
        ("created", "notes"),
        ("created", "notes-2"),
        ("failed", "empty"),
        ("failed", "gone"),
    ]
    assert await shelf.listed() == ["notes", "notes-2"]


async def test_a_file_updates_its_own_copy_and_never_the_owners_edit(shelf, tmp_path, write):
    path = write(tmp_path / "a")
    await shelf.take(path)
    await shelf.change("a", status=Status.ARCHIVED, audience=Audience.ANYONE)
    write(tmp_path / "a", body="Newer.")
    assert results(await shelf.take(path)) == [("updated", "a")]
    skill = await shelf.find("a")
    assert (skill.body, skill.status, skill.audience) == ("Newer.", "archived", "anyone")

    await shelf.change("a", body="Mine.")
    [refused] = await shelf.take(path)
    assert "--replace" in refused.reading.problem
    assert (await shelf.find("a")).body == "Mine."

    await shelf.take(path, replace=True)
    assert (await shelf.find("a")).body == "Newer."
    with pytest.raises(RefusedError, match="meanwhile"):
        async with shelf.scope() as scope:
            await skills.save(scope, skill, skill)


async def test_an_export_carries_a_skill_whole_to_another_account(shelf, database, tmp_path, write):
    path = write(tmp_path / "a", name="Müll: Abfuhr")
    (path.parent / "assets").mkdir()
    (path.parent / "assets/map.png").write_bytes(b"\x89\0\xff")
    await shelf.take(path, category="home", status=Status.DRAFT)
    async with shelf.scope() as scope:
        [skill] = await skills.every(scope)
    other = shelf.of(await new_agent(database))

    await other.take(files.write_folder(skill, tmp_path / "out"))

    copy = await other.find("müll-abfuhr")
    assert (copy.name, copy.category, copy.status) == ("Müll: Abfuhr", "home", "draft")
    assert copy.files == {"assets/map.png": b"\x89\0\xff"}


async def test_a_file_among_downloads_brings_only_what_it_names(shelf, tmp_path, write):
    path = write(tmp_path / "Downloads", body="See [the dates](./dates.md).", name="bins")
    for name in ("dates.md", "payslip.txt"):
        (path.parent / name).write_text(name)

    [outcome] = await shelf.take(path)

    assert list((await shelf.find("bins")).files) == ["dates.md"]
    assert "left out" in outcome.reading.notes[0]
