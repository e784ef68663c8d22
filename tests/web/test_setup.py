"""The console's first screen."""

import pytest
from playwright.async_api import expect

from knowledge import lines
from tests.rig.phone import unused_number
from voice_agent.services import line_numbers

pytestmark = pytest.mark.slow


async def test_a_new_owner_is_asked_for_their_business_and_then_offered_a_test_call(console, tmp_path):
    number = unused_number()
    await line_numbers.assign(console.database, console.agent.account_id, number)
    async with console.page("/") as page:
        await page.get_by_role("textbox", name="Name").fill("Oak Street Salon")
        await page.get_by_role("textbox", name="Phone number").fill(number)
        await page.get_by_role("textbox", name="Opening hours").fill("whenever")
        await page.get_by_role("button", name="Continue").click()
        await expect(page.get_by_role("alert")).to_contain_text("whenever")
        await page.get_by_role("textbox", name="Opening hours").fill("Tue-Sat 9-18")
        await page.get_by_role("button", name="Continue").click()
        await expect(page.get_by_role("heading", name="2. What it knows")).to_be_visible()
        await expect(page.get_by_role("main").locator("ul")).to_have_count(0)
        (prices := tmp_path / "prices.md").write_text("# Prices\n\nA haircut costs 30 dollars.")
        await page.locator("input[type=file]").set_input_files(prices)
        await page.get_by_role("button", name="Add", exact=True).click()
        await expect(page.get_by_role("main").get_by_role("listitem")).to_have_text("Prices")
        await page.get_by_role("button", name="Make a test call").click()
        await expect(page.get_by_role("button", name="As a caller")).to_have_attribute("aria-pressed", "true")

    async with console.scope() as scope:
        [line] = await lines.every(scope)
    assert (line.options.owner_name, line.options.consent) == ("Oak Street Salon", "ask")
    assert [service.name for service in line.options.booking.services] == ["Appointment"]


async def test_an_owner_who_skips_the_set_up_is_not_asked_again(console):
    async with console.page("/") as page:
        await page.get_by_role("button", name="Skip").click()
        await page.goto("/")

        await expect(page.get_by_role("heading", level=1)).to_have_text("Inbox")
