"""Screening, and the owner's numbers and PIN, in the console."""

import pytest
from playwright.async_api import expect

from knowledge import contacts, lines, owner_phone
from voice_agent.runtime import addresses

NUMBER = "+12025550100"


async def add(page, legend, typed):
    await page.get_by_label(f"Add to: {legend}").fill(typed)
    await page.get_by_role("group", name=legend).get_by_role("button", name="Add").click()


@pytest.mark.slow
async def test_screening_and_the_owners_pin_are_set_in_the_console(console):
    async with console.scope() as scope:
        options = lines.Options(transfer_lists={"family": ("console",)})
        await lines.put(
            scope, console.agent.id, NUMBER, options, addresses.vault(console.settings).seal("{}")
        )
        ann = await contacts.create(scope, "Ann", ["+12025550143"])

    async with console.page("/calls/screening") as page:
        await add(page, "Straight through", "Ann")
        await expect(page.get_by_role("button", name="Remove Ann")).to_be_visible()
        await add(page, "Refused numbers", "900")
        await expect(page.get_by_text("end a prefix with a star, like")).to_be_visible()
        await add(page, "Refused numbers", "1-900-*")
        await expect(page.get_by_role("button", name="Remove +1900*")).to_be_visible()
        await page.get_by_label("Withheld numbers").select_option("refuse")
        await expect(page.get_by_label("Withheld numbers")).to_have_value("refuse")

        await page.get_by_role("link", name="You by phone").click()
        await add(page, "Your numbers", "(202) 555-0177")
        await page.get_by_role("button", name="Set a PIN").click()
        for pin, shown in (("550177", "part of one of your telephone numbers"), ("481516", "It is set")):
            await page.get_by_label("New PIN").fill(pin)
            await page.get_by_role("button", name="Set PIN").click()
            await expect(page.get_by_text(shown)).to_be_visible()

    async with console.scope() as scope:
        rules, access = (await lines.find(scope, NUMBER)).options.screening, await owner_phone.access(scope)
    assert (rules.straight_through, rules.refused, rules.withheld) == ((ann,), ("+1900*",), "refuse")
    assert (access.numbers, access.has_pin) == (["+12025550177"], True)
