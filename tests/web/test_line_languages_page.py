import os
from pathlib import Path

import pytest
from playwright.async_api import expect


@pytest.mark.slow
async def test_a_lines_other_languages_are_chosen_in_its_form_and_named_on_its_card(console):
    await console.ask("POST", "/agents/{agent}/lines", {"number": "+12025550177"})
    async with console.page() as page:
        await page.goto("/calls/lines")
        await page.get_by_role("button", name="Edit").first.click()
        for name in ("Spanish", "Dutch"):
            await page.get_by_role("switch", name=name).check()
        if folder := os.environ.get("SCREENSHOTS"):
            await page.screenshot(path=Path(folder, "line-languages.png"))
        await page.get_by_role("button", name="Save").click()

        await expect(page.get_by_text("answers in English, Spanish, or Dutch.")).to_be_visible()
