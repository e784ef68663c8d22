import pytest
from playwright.async_api import expect


@pytest.mark.slow
async def test_a_link_in_the_manual_opens_its_page_at_the_section_that_it_names(console):
    async with console.page("/settings/manual?page=architecture") as page:
        await page.get_by_role("link", name="the room's attributes and RPC").click()

        await expect(page.get_by_role("heading", name="Talk from a client of your own")).to_be_in_viewport()
