"""Intake and returning callers in the console."""

import pytest
from playwright.async_api import expect

from knowledge import lines, remembered
from tests.web.sample_data.calls import populate


@pytest.mark.slow
async def test_fields_are_edited_and_a_caller_is_forgotten_in_the_console(console):
    made, _ = await populate(console)

    async with console.page(f"/inbox/{made['item_id']}") as page:
        await expect(page.get_by_text("1980-05-03", exact=True)).to_be_visible()
        await page.goto("/calls/intake")
        await page.get_by_role("button", name="Remove urgency").click()
        await expect(page.get_by_role("button", name="Remove urgency")).to_be_hidden()
        await page.get_by_role("button", name="Edit birth_date").click()
        await page.get_by_label("Type").select_option("choice")
        await page.get_by_label("Field name").fill("cover")
        for choices, shown in (
            ("public", "needs 2 to 9 different choices"),
            ("public, private", "public, private ·"),
        ):
            await page.get_by_label("Choices").fill(choices)
            await page.get_by_role("button", name="Save").click()
            await expect(page.get_by_text(shown)).to_be_visible()
        await page.get_by_role("button", name="Ask for cover earlier").click()
        await expect(page.get_by_role("button", name="Ask for name earlier")).to_be_enabled()

        await page.get_by_role("link", name="Returning").click()
        await page.get_by_role("button", name="Forget Maya").click()
        await page.get_by_role("button", name="Forget", exact=True).click()
        await expect(page.get_by_text("Nobody is remembered")).to_be_visible()

    async with console.scope() as scope:
        fields = (await lines.get(scope, made["line_id"])).options.intake.fields
        assert await remembered.page(scope) == []
    assert [(one.name, one.choices) for one in fields] == [("cover", ("public", "private")), ("name", ())]
