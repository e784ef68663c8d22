import pytest
from playwright.async_api import expect

from tests.rig.waiting import eventually

NOTE = "/agents/{agent}/documents/note"
AUTOSAVE = "**/note/autosave"


@pytest.mark.slow
async def test_the_note_autosaves_and_a_conflict_with_a_change_made_elsewhere_loses_nothing(console):
    async def saved(text):
        async def holds():
            return (await console.ask("GET", NOTE))["text"] == text

        await eventually(holds, 60)

    async def conflict(mine, theirs):
        """The connection is down while the owner types and someone else saves."""
        await page.route(AUTOSAVE, lambda route: route.abort())
        await note.fill(mine)
        await console.ask("PUT", NOTE, {"text": theirs, "based_on": None})
        await expect(page.get_by_role("region", name="Conflict")).to_be_visible()
        await page.unroute(AUTOSAVE)

    async with console.page("/agent/note") as page:
        note = page.get_by_role("textbox", name="Note", exact=True)
        await note.fill("Milk\nBread\n")
        await page.get_by_role("link", name="Fleet").click()
        await saved("Milk\nBread")
        await page.get_by_role("link", name="Note", exact=True).click()

        await conflict("Milk\nBread\nCoffee", "Bread\nCandles")
        await page.reload()
        await expect(note).to_have_value("Milk\nBread\nCoffee")
        await expect(page.get_by_role("region", name="Conflict").locator("ins")).to_have_text(
            ["Coffee", "Candles"]
        )
        await page.get_by_role("button", name="Merge both").click()
        await saved("Bread\nCandles\nCoffee")
        await expect(page.get_by_text("Saved", exact=True)).to_be_visible()

        await conflict("Only mine", "Only theirs")
        await page.get_by_role("button", name="Take the other").click()
        await expect(note).to_have_value("Only theirs")
        await page.get_by_role("button", name="Bring it back").click()
        await saved("Only mine")

    latest = (await console.ask("GET", NOTE))["revision"]
    assert (await console.ask("GET", f"{NOTE}/revisions/{latest}"))["before"] == "Only theirs"


@pytest.mark.parametrize("later", ["Milk", "Milk\nBread", "Milk\nEgg", "Milk\nEggs 12"])
async def test_a_short_line_that_is_typed_and_then_deleted_or_replaced_is_in_a_revision(console, later):
    for revision, text in enumerate(("Milk", "Milk\nEggs 6", later)):
        body = {"text": text, "based_on": revision, "continues": True}
        await console.ask("POST", "/agents/{agent}/note/autosave", body)

    assert (await console.ask("GET", f"{NOTE}/revisions/3"))["before"] == "Milk\nEggs 6"


async def test_an_autosave_may_follow_an_unanswered_one_but_not_a_change_made_elsewhere(console):
    path, last = "/agents/{agent}/note/autosave", {"text": "Milk\nEggs", "based_on": 0, "follows": "Milk\n"}
    await console.ask("POST", path, {"text": "Milk\n", "based_on": 0})
    assert (await console.ask("POST", path, last))["text"] == "Milk\nEggs"
    assert (await console.fails("POST", path, last | {"text": "Milk\nTea"}))["code"] == "conflict"


@pytest.mark.slow
async def test_the_last_typing_is_saved_as_the_page_closes_and_each_text_that_is_set_aside_stays(console):
    async def saved():
        return (await console.ask("GET", NOTE))["text"] == "Milk and eggs"

    async with console.page("/agent/soul") as page:
        soul = page.get_by_role("textbox", name="Soul", exact=True)
        for text in ("Be brief.", "Be kind."):
            await soul.fill(text)
            await page.get_by_role("button", name="Discard").click()
        await page.reload()
        back = page.get_by_role("button", name="Bring it back")
        await back.nth(1).click()
        await expect(soul).to_have_value("Be brief.")
        await back.click()
        await expect(soul).to_have_value("Be kind.")

        await page.get_by_role("link", name="Note", exact=True).click()
        await page.get_by_role("textbox", name="Note", exact=True).fill("Milk and eggs")
        await page.close(run_before_unload=True)
        await eventually(saved)
