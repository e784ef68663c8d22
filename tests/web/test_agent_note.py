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
