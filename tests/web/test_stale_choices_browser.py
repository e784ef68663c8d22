"""A choice, a name or a secret from a stale tab undoes no newer one."""

import pytest
from playwright.async_api import expect

from tests.rig.waiting import eventually
from tests.web.sample_data.tools import shop
from tests.web.test_transfers_browser import picture
from tests.web.test_typed_input import Held, button

pytestmark = pytest.mark.slow

STALE = "was changed elsewhere"


async def test_a_stale_choice_is_refused_and_shows_the_newer_one_and_quick_ones_are_saved(console):
    line = f"/lines/{(await console.ask('POST', '/agents/{agent}/lines', {'number': '+12025550100'}))['line']['id']}"

    async with console.page("/calls/screening") as page:
        for path, label, method, route, field, theirs, mine in (
            ("/calls/urgency", "Send it again after", "PATCH", f"{line}/urgency", "repeat_minutes", 5, 120),
            (
                "/agent/soul",
                "How often it reflects",
                "PUT",
                "/agents/{agent}/reflection",
                "interval",
                "hourly",
                "daily",
            ),
            (
                "/calls/screening",
                "Withheld numbers",
                "PATCH",
                f"{line}/screening",
                "withheld",
                "refuse",
                "message",
            ),
        ):
            await page.goto(path)
            choice, held = page.get_by_label(label), Held()
            await expect(choice).to_be_visible()
            await page.route("**/api/**", held.request)
            await choice.select_option(str(mine))
            await console.ask(method, route, {field: theirs})
            held.go.set()
            await expect(page.get_by_role("alert")).to_contain_text(STALE)
            await expect(choice).to_have_value(str(theirs))
            assert (await console.ask("GET", route))[field] == theirs
        await page.get_by_role("alert").scroll_into_view_if_needed()
        await picture(page, "stale-choice")

        held.go.clear()
        for option in ("answer", "refuse", "message"):
            await choice.select_option(option)
        held.go.set()

        async def saved():
            return (await console.ask("GET", route))[field] == "message"

        await eventually(saved, 20)
        await expect(page.get_by_role("alert")).to_have_count(0)


async def test_a_draft_on_a_page_says_that_it_is_one_and_undoes_nothing_that_changed_since(console):
    line = f"/lines/{(await console.ask('POST', '/agents/{agent}/lines', {'number': '+12025550100'}))['line']['id']}"
    await console.ask("PATCH", f"{line}/hours", {"weekly": "Mon 9-17"})
    await console.ask("PATCH", f"{line}/variables", {"defaults": {"old": "0"}})

    async def refused_after(path, theirs):
        await console.ask("PATCH", path, theirs)
        await page.reload()
        await expect(page.get_by_text("Unsaved changes")).to_be_visible()
        await button(page, "Save").click()
        await expect(page.get_by_role("alert")).to_contain_text(STALE)

    async with console.page("/bookings/hours") as page:
        await page.get_by_label("Weekly hours").fill("Tue 9-17")
        await refused_after(f"{line}/hours", {"weekly": "Wed 9-17"})
        await picture(page, "stale-draft")
        await button(page, "Cancel").click()
        await expect(page.get_by_label("Weekly hours")).to_have_value("Wed 09:00-17:00")
        await expect(page.get_by_role("alert")).to_have_count(0)

        await page.goto("/tools/variables")
        await page.get_by_label("Variable", exact=True).fill("mine")
        await refused_after(f"{line}/variables", {"defaults": {"theirs": "1"}})
        await button(page, "Keep my changes").click()
        await button(page, "Save").click()
        await expect(page.get_by_text("Saved", exact=True)).to_be_visible()

    assert (await console.ask("GET", f"{line}/variables"))["defaults"] == {"mine": "0", "theirs": "1"}


async def test_a_name_a_key_and_a_pin_replace_a_newer_one_only_when_that_is_known(console):
    service = f"/http-services/{(await shop(console)).id}"
    await console.ask("PUT", f"{service}/secret", {"secret": ""})

    async def refused_then_kept(submit):
        await button(dialog, submit).click()
        await expect(dialog.get_by_role("alert")).to_contain_text(STALE)
        await picture(page, f"stale-{submit}")
        await button(dialog, "Keep my changes").click()
        await button(dialog, submit).click()
        await expect(dialog).to_have_count(0)

    async with console.page("/tools/http") as page:
        dialog = page.get_by_role("dialog")
        # An empty box removes a secret, and this one was opened when there was none.
        await button(page, "Set the secret").click()
        await console.ask("PUT", f"{service}/secret", {"secret": "a-newer-secret"})
        await dialog.locator("button[type=submit]").click()
        await expect(dialog.get_by_role("alert")).to_contain_text(STALE)
        await button(dialog, "Cancel").click()

        await button(page, "Rename shop").click()
        await dialog.get_by_label("New name").fill("mine")
        await console.ask("PATCH", service, {"name": "theirs"})
        await refused_then_kept("Rename")
        [stored] = (await console.ask("GET", "/http-services"))["items"]
        assert (stored["name"], stored["secret_in"]) == ("mine", "bearer")

        await page.goto("/settings/keys")
        await expect(page.get_by_role("status").filter(has_text="Loading")).to_have_count(0)
        await button(page, "Add a key").click()
        await dialog.get_by_label("Name").fill("deepgram")
        await dialog.get_by_label("Key", exact=True).fill("mine")
        await console.ask("POST", "/keys", {"name": "deepgram", "key": "theirs"})
        await refused_then_kept("Store")
        await button(page, "Add a key").click()
        await dialog.get_by_label("Name").fill("Deepgram")
        await expect(dialog).to_contain_text("There is already a key named deepgram.")
        await button(dialog, "Cancel").click()

        await page.goto("/calls/you")
        await page.get_by_role("button", name="a PIN").click()
        await dialog.get_by_label("New PIN").fill("739204")
        await console.ask("PUT", "/owner-phone/pin", {"pin": "480913"})
        await refused_then_kept("Set PIN")
