import pytest

pytestmark = pytest.mark.slow


async def test_a_document_is_added_opened_to_callers_refreshed_replaced_and_removed(home, agent):
    (prices := home.folder / "prices.csv").write_text("Service,Price\nHaircut,£25\n")
    (newer := home.folder / "newer.md").write_text("A haircut is £30.")

    async def told():
        found = await home.json("document", "search", "How much is a haircut?", "--channel", "phone")
        return [one["text"] for one in found]

    assert "--audience anyone" in (await home.run("document", "add", "prices.csv", "--no-embed")).out
    [listed] = await home.json("document", "list")
    assert (listed["title"], listed["passages"], await told()) == ("prices", 1, [])
    await home.json("document", "edit", "prices", "--audience", "anyone")
    prices.write_text("Service,Price\nHaircut,£27\n")
    await home.json("document", "refresh", "--no-embed")
    assert await told() == ["Service: Haircut; Price: £27"]
    await home.json("document", "replace", listed["id"][:8], newer, "--no-embed")
    shown = await home.json("document", "show", "newer.md")
    assert (shown["id"], shown["audience"], shown["contents"][0]["text"]) == (
        listed["id"],
        "anyone",
        "A haircut is £30.",
    )
    await home.json("document", "remove", listed["id"])
    assert await told() == []


async def test_one_bad_file_in_a_folder_fails_the_command_and_keeps_no_other_out(home, agent):
    (folder := home.folder / "papers").mkdir()
    for name, text in {
        "a.pdf": "No PDF.",
        "b.txt": "We open at nine.",
        ".c.txt": "Hidden.",
        "d.png": "x",
    }.items():
        (folder / name).write_text(text)
    assert "a.pdf is not the .pdf file" in await home.fails("document", "add", folder, "--no-embed")
    assert [one["title"] for one in await home.json("document", "list")] == ["b"]
    too_large = await home.fails("document", "add", folder / "b.txt", VOICE_AGENT_DOCUMENT_BYTES="5")
    assert "larger than the limit of 5 bytes" in too_large
