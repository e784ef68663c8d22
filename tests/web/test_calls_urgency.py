"""What is urgent, in the console."""

import pytest
from playwright.async_api import expect

from knowledge import lines
from tests.web.sample_data.calls import populate


@pytest.mark.slow
async def test_rules_for_what_is_urgent_are_edited_in_the_console(console):
    made, _ = await populate(console)

    async with console.page("/calls/urgency") as page:
        word = page.get_by_placeholder("A word or a phrase").first
        for typed, shown in (("leak, flood", "is not one word or phrase"), ("No Heating", "no heating")):
            await word.fill(typed)
            await word.press("Enter")
            await expect(page.get_by_text(shown)).to_be_visible()
        answer = page.get_by_role("switch", name="urgency: today")
        await answer.click()
        await expect(answer).to_be_checked()

    async with console.scope() as scope:
        rules = (await lines.get(scope, made["line_id"])).options.urgency
    assert (rules.words, [one.value for one in rules.answers]) == (("chest pain", "no heating"), ["today"])
