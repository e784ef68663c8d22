"""Notifications and cost in the console."""

import pytest
from playwright.async_api import expect

from tests.rig.notifications import mail_server


@pytest.mark.slow
async def test_a_destination_a_cap_and_a_price_are_set_in_the_console(console, internet):
    async with mail_server() as mail, console.page("/settings/notifications") as page:
        await page.get_by_role("button", name="Add a destination").click()
        await page.get_by_label("Your email address").fill("sam@example.com")
        for host, shown in (("both.test", "only public ones"), ("127.0.0.1", "sa…@example.com")):
            await page.get_by_label("Mail server").fill(f"{host}:{mail.port}")
            await page.get_by_role("button", name="Add", exact=True).click()
            await expect(page.get_by_text(shown)).to_be_visible()
        await page.get_by_role("button", name="Send a test to email").click()
        await expect(page.get_by_text("The test was sent.")).to_be_visible()
        await page.get_by_role("button", name="Change email").click()
        await page.get_by_label("Daily digest at").fill("18:00")
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_text("Digest at 18:00")).to_be_visible()

        await page.get_by_role("link", name="Cost").click()
        month = page.get_by_label("Month", exact=True)
        await month.clear()
        await expect(month).to_have_value("")
        # Firefox has a plain box here, and what is no month must not replace the page with an error.
        await month.press_sequentially("2026-13")
        await page.get_by_label("Cap in US dollars").fill("25")
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_text("of 25")).to_be_visible()
        await page.get_by_role("button", name="Add a price").click()
        await page.get_by_label("For", exact=True).fill("carrier/inbound")
        await page.get_by_label("US dollars per minute").fill("0.0085")
        await page.get_by_role("dialog").get_by_role("button", name="Save").click()
        await expect(page.get_by_text("$0.0085 per minute")).to_be_visible()
        await page.get_by_role("button", name="Add a price").click()
        await page.get_by_label("For", exact=True).fill("carrier/inbound")
        await expect(page.get_by_text("There is already a price")).to_be_visible()
        await page.get_by_role("button", name="Cancel").click()
        await page.get_by_role("button", name="Remove the price of carrier/inbound").click()
        await expect(page.get_by_text("You have given none.")).to_be_visible()

    assert mail.recipients == ["sam@example.com"]
