"""The files that the console hands out, as a browser saves them."""

import io
import zipfile

import pytest
from playwright.async_api import expect

from knowledge import chats, imports
from tests.rig.browsers import downloaded
from tests.rig.recall import remember

pytestmark = pytest.mark.slow

OLD, NEW, PRIVATE = "The gate code is 4711.", "The gate code is 1234.", "I take insulin."
BIRTHDAY = "3. May is my birthday"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def test_memories_that_are_exported_deleted_and_imported_keep_their_corrections_and_stay_sensitive(
    console,
):
    await remember(console.database, console.agent, PRIVATE, sensitivity="sensitive")
    await remember(console.database, console.agent, BIRTHDAY)
    old = await remember(console.database, console.agent, OLD)

    async def import_afresh(suffix, count):
        await button(page, "Delete all").click()
        await button(page, "Delete all memories").click()
        await expect(page.get_by_text("No memories yet")).to_be_visible()
        file = {"name": f"memories.{suffix}", "mimeType": "text/plain", "buffer": files[suffix]}
        await page.locator("input[type=file]").set_input_files(file)
        await button(dialog, "Import").click()
        await expect(button(dialog, "Done")).to_be_visible()
        async with console.scope() as scope:
            await imports.store_next(scope, console.agent)
        await expect(dialog).to_contain_text(f"Imported {count} memories")
        await button(dialog, "Done").click()
        await expect(rows).to_have_count(3)
        assert set(await rows.get_by_role("link").all_inner_texts()) == {NEW, PRIVATE, BIRTHDAY}
        await expect(rows.filter(has_text="Sensitive")).to_contain_text(PRIVATE)

    async with console.page(f"/knowledge/memories?memory={old.id}") as page:
        dialog = page.get_by_role("dialog")
        rows = page.get_by_role("list", name="Memories").get_by_role("listitem")
        await button(page, "Correct").click()
        await page.get_by_label("What holds now").fill(NEW)
        await button(page, "Replace").click()
        await expect(button(page, "Undo correction")).to_be_visible()
        await button(dialog, "Close").click()
        files = {}
        for suffix in ("md", "json", "csv"):
            await page.get_by_label("Format of the export").select_option(suffix)
            files[suffix] = await downloaded(page.get_by_role("link", name="Export as"))

        # Markdown holds only the active ones.
        await import_afresh("md", 3)
        for suffix in ("json", "csv"):
            await import_afresh(suffix, 4)
            await page.get_by_role("link", name=NEW).click()
            await button(page, "Undo correction").click()
            await expect(dialog).to_contain_text(OLD)
            await button(dialog, "Close").click()
            await expect(rows.filter(has_text="gate code")).to_contain_text(OLD)


async def test_the_accounts_export_has_each_chat_as_one_file_in_order(console):
    console.models.replies += ["Reply one.", "Reply elsewhere.", "Reply two."]
    first, second = await console.chat(), await console.chat()
    async with console.runner():
        await first.say("Message one.")
        await second.say("Message elsewhere.")
        await first.say("Message two.")
    async with console.scope() as scope:
        await chats.send(scope, console.agent, first.id, "Unanswered.", 60)

    async with console.page("/settings/account") as page:
        saved = await downloaded(button(page, "Download the export"))

    with zipfile.ZipFile(io.BytesIO(saved)) as archive:
        texts = [archive.read(name).decode() for name in archive.namelist() if "/conversations/2" in name]
    assert sorted(
        [part.partition("): ")[2].strip() for part in text.split("\n\n") if part.startswith("**")]
        for text in texts
    ) == [
        ["Message elsewhere.", "Reply elsewhere."],
        ["Message one.", "Reply one.", "Message two.", "Reply two.", "Unanswered."],
    ]
