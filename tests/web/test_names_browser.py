"""Renaming and removing on each screen that had no way to."""

import pytest
from playwright.async_api import expect

from tests.web.test_every_route import populated
from tests.web.test_transfers_browser import picture
from tests.web.test_typed_input import button

pytestmark = pytest.mark.slow

LONG = "Roofers who might come on a Saturday, and Donaudampfschifffahrtsgesellschaften"


async def fits(page, name):
    await picture(page, name)
    assert await page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")


async def test_a_line_a_chat_a_list_a_tool_and_a_booking_are_renamed_and_a_note_and_a_step_removed(console):
    values = await populated(console)
    booking = await console.ask("GET", f"/bookings/{values['booking_id']}")
    plan = await console.ask(
        "POST", "/agents/{agent}/plans", {"objective": "Move", "steps": ["Pack", "Drive"]}
    )

    async with console.page("/calls/lines") as page:
        main, dialog = page.get_by_role("main"), page.get_by_role("dialog")
        await button(page, "Edit").first.click()
        await dialog.get_by_label("Line name").fill("Front desk")
        await fits(page, "line-form")
        await button(page, "Save").click()
        await expect(main.get_by_role("heading", name="Front desk (")).to_be_visible()
        await fits(page, "named-line")
        await page.goto("/bookings/hours")
        await expect(main.get_by_role("heading", name="Front desk (")).to_be_visible()

        for kind, path, what, name in (
            ("chat", f"/operations/chat/{values['chat_id']}", "this chat", LONG),
            ("list", f"/calls/lists/{values['list_id']}", "this list", LONG),
            ("tool", "/tools/http", "find_order", "look_up"),
            ("booking", "/bookings/appointments", f"booking {booking['reference']}", "Tomás Pereira"),
        ):
            await page.goto(path)
            await button(page, f"Rename {what}").click()
            await dialog.get_by_label("New name").fill(name)
            await button(dialog, "Rename").click()
            await expect(dialog).to_have_count(0)
            await expect(main.get_by_text(name).first).to_be_visible()
            await fits(page, f"renamed-{kind}")

        await page.goto(f"/inbox/{values['item_id']}")
        await button(page, "Remove this note").scroll_into_view_if_needed()
        await fits(page, "note")
        await button(page, "Remove this note").click()
        await button(page, "Remove note").click()
        await expect(main).to_contain_text("removed a note")
        await expect(button(page, "Remove this note")).to_have_count(0)

        await page.goto(f"/knowledge/plans/{plan['number']}")
        await button(page, "Edit step 1").click()
        await dialog.get_by_label("Remove this step").check()
        await fits(page, "step")
        await button(page, "Remove step").click()
        await expect(main.get_by_text("1. Drive")).to_be_visible()
