import asyncio
from pathlib import Path

from knowledge import documents
from knowledge.documents import Kind
from tests.rig.past import said, talked


async def test_plans_documents_and_history_from_the_command_line(home, database, agent):
    async with database.account(agent.account_id) as scope:
        await talked(scope, agent, said("The dentist is on Friday."))
        exported = documents.as_markdown(agent, await documents.current(scope, agent, Kind.SOUL))
        await documents.save(scope, agent, Kind.SOUL, "Newer.", based_on=0, limit=99)
    (home.folder / "stale.md").write_text(exported.replace("warm", "dry"), "utf-16", newline="\r\n")
    (editor := home.folder / "editor").write_text('#!/bin/sh\necho "Unsaved words" > "$1"\nexit 3\n')
    editor.chmod(0o700)

    note, plan, found, stale, failed = await asyncio.gather(
        home.json("note", "add", "- Milk", "--reason", "Out of it"),
        home.json("plan", "add", "Move", "--step", "Pack", "--priority", "High"),
        home.json("history", "search", "dentist"),
        home.fails("soul", "import", "stale.md"),
        home.fails("note", "upkeep", "edit", VISUAL=str(editor), TMPDIR=str(home.folder)),
    )

    assert (note["text"], note["revision"]) == ("- Milk", 1)
    assert (plan["number"], plan["priority"], plan["steps"][0]["text"]) == (1, "high", "Pack")
    assert [record["text"] for record in found["records"]] == ["The dentist is on Friday."]
    assert "made from revision 0" in stale
    assert Path(failed.rpartition("Your text is in ")[2].rstrip(".")).read_text() == "Unsaved words\n"
