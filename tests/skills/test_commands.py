import asyncio
import json


async def test_skills_are_imported_edited_and_listed_from_the_command_line(home, shelf, tmp_path, write):
    write(tmp_path / "in/bins")
    write(tmp_path / "in/bad").write_text("---\nname: bad\n")
    write(home.root / "skills/worse").write_text("")
    await shelf.add("notes")

    imported, edited, examples = await asyncio.gather(
        home.run("skill", "import", "in", "--json"),
        home.json("skill", "edit", "notes", VISUAL="perl -pi -e s/Steps/Rules/"),
        home.json("skill", "examples", "list", DATABASE_URL="postgresql://nobody@/none?host=/nonexistent"),
    )
    listed = {one["slug"]: one for one in await home.json("skill", "list")}

    assert imported.status == 1
    assert imported.err.startswith("Error: 1 of 2 imported, 1 failed. in/bad/SKILL.md:1: ")
    assert [one["result"] for one in json.loads(imported.out)] == ["failed", "created"]
    assert edited["body"] == "Rules of notes."
    assert examples[0]["group"] == "github"
    assert [
        (listed[slug]["source"], listed[slug]["status"]) for slug in ("bins", "writing-skills", "worse")
    ] == [
        ("user", "active"),
        ("developer", "active"),
        ("developer", "broken"),
    ]
    assert all({"slug", "name", "description", "source", "status"} <= set(one) for one in listed.values())
