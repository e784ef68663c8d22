"""The console's first screen."""

import pytest
from playwright.async_api import expect

from knowledge import accounts, agents, lines
from tests.rig.phone import unused_number
from voice_agent.services import line_numbers

SALON = {"template": "front_desk", "name": "Salon", "number": "+12025550100", "hours": "Mon-Fri 9-17"}


@pytest.mark.slow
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


@pytest.mark.slow
async def test_an_owner_who_skips_the_set_up_is_not_asked_again(console):
    async with console.page("/") as page:
        await page.get_by_role("button", name="Skip").click()
        await page.goto("/")

        await expect(page.get_by_role("heading", level=1)).to_have_text("Inbox")


async def test_setting_up_one_agent_leaves_the_line_of_another_alone(console):
    await console.ask("POST", "/agents/{agent}/setup", SALON)
    before = await console.ask("GET", "/lines")
    async with console.scope() as scope:
        second = await agents.add(scope, "Second")

    error = await console.fails("POST", f"/agents/{second.id}/setup", SALON | {"name": "Garage"})

    assert "Another agent has +12025550100" in error["message"]
    assert await console.ask("GET", "/lines") == before


@pytest.mark.parametrize(("before", "after"), [("UTC", "Asia/Tokyo"), ("Europe/Rome", "Europe/Rome")])
async def test_an_account_on_utc_takes_the_time_zone_of_its_first_set_up_only(console, before, after):
    async def account():
        async with console.scope() as scope:
            return await accounts.current(scope)

    for zone, expected in (("Tokyo", after), ("Lima", before)):
        await accounts.change(console.database, await account(), time_zone=before)
        await console.ask("POST", "/agents/{agent}/setup", SALON | {"time_zone": zone})
        assert (await account()).time_zone == expected
