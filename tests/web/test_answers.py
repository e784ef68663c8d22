import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.web.sample_data.answers import populate


@pytest.mark.slow
async def test_an_answer_that_is_given_in_the_console_leaves_the_list_and_is_found_for_a_caller(console):
    await populate(console)
    async with console.page() as page:
        await page.goto("/knowledge/questions")
        await (
            page.get_by_role("listitem")
            .filter(has_text="2 times")
            .get_by_role("button", name="Answer")
            .click()
        )
        await page.get_by_label("Your answer").fill("We sell gift vouchers at the desk.")
        await page.get_by_role("button", name="Save answer").click()
        await expect(page.get_by_text("2 times")).to_have_count(0)
        await page.get_by_role("button", name="Dismiss").click()
        await expect(page.get_by_text("No unanswered questions")).to_be_visible()

        await page.goto("/knowledge/documents")
        await page.get_by_label("Question", exact=True).fill("Do you sell gift vouchers?")
        await page.get_by_role("button", name="Search", exact=True).click()
        await expect(page.get_by_role("row").filter(has_text="Answers it")).to_contain_text("at the desk")
        if folder := os.environ.get("SCREENSHOTS"):
            await page.screenshot(path=Path(folder, "document-search.png"), full_page=True)
