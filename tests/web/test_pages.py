"""Every page, with realistic data. With SCREENSHOTS set to a folder, it leaves pictures of them there."""

import importlib
import os
from pathlib import Path

import pytest
from playwright.async_api import expect

AREAS = ("playground", "agent", "tools", "knowledge", "calls", "bookings", "operations", "answers")
UNNAMED = """() => [...document.querySelectorAll('button, a[href], input:not([type=hidden]), select, textarea')]
    .filter(e => e.checkVisibility() && !(e.textContent.trim() && !e.labels?.length && e.tagName != 'SELECT')
        && !e.ariaLabel && !e.getAttribute('aria-labelledby') && !e.labels?.length).map(e => e.outerHTML)"""
TABS_OUT_OF_SIGHT = """() => [...document.querySelectorAll('.tabs a')]
    .filter(e => e.getBoundingClientRect().right > innerWidth).length"""


@pytest.mark.slow
@pytest.mark.parametrize("area", AREAS)
async def test_each_page_loads_names_its_controls_fits_a_phone_and_keeps_text_as_text(console, area):
    _, paths = await importlib.import_module(f"tests.web.sample_data.{area}").populate(console)
    folder = os.environ.get("SCREENSHOTS")
    async with console.page() as page:
        for number, path in enumerate(paths):
            await page.goto(path)
            await expect(page.get_by_role("heading", level=1)).to_be_visible()
            await expect(page.locator("[aria-busy=true]")).to_have_count(0)
            assert await page.locator(".failure, main img[src=x]").count() == 0, path
            assert await page.evaluate(UNNAMED) == [], path
            for width, scheme in ((360, "dark"), (1360, "light")):
                await page.set_viewport_size({"width": width, "height": 860})
                await page.emulate_media(color_scheme=scheme)
                if folder:
                    await page.screenshot(path=Path(folder, f"{area}-{number}-{scheme}.png"), full_page=True)
                assert await page.evaluate("document.documentElement.scrollWidth") <= width, path
                assert await page.evaluate(TABS_OUT_OF_SIGHT) == 0, path
