"""A caller's data, through the API and in the console."""

import io
import os
import zipfile

import pytest
from playwright.async_api import expect

from knowledge import contacts, memories
from tests.rig.browsers import downloaded
from tests.rig.console import HOSTILE
from tests.rig.notifications import ANN, Office
from tests.rig.tools import everything_stored

KEPT, OTHER = "Ann Yarrow wrote our logo.", "Ann, my aunt, is vegan."


@pytest.fixture
async def call(console):
    office = Office(console.database, console.settings, console.agent)
    await office.add_line()
    async with console.scope() as scope:
        await contacts.create(scope, "Ann Yarrow", [ANN])
        for text in (f"Ann Yarrow has a quokka. {HOSTILE}", KEPT, OTHER):
            await memories.add(scope, console.agent, text)
    return await office.called(f"About my quokka. {HOSTILE}")


async def test_the_api_shows_exports_and_erases_and_audits_it_without_the_number(console, call):
    held = await console.ask("POST", "/people/show", {"who": "Yarrow"})
    exported = await console.send("POST", "/api/people/export", {"who": ANN})
    done = await console.ask("POST", "/people/erase", {"who": ANN})

    assert [one["certain"] for one in held["mentions"]] == [True, True, False]
    assert zipfile.ZipFile(io.BytesIO(exported._body)).namelist() == ["your-data.html", "data.json"]
    assert [one["text"] for one in done["kept_mentions"]] == [OTHER]
    stored = await everything_stored(console.database)
    assert [words in stored for words in ("erase person", "quokka", "Yarrow", ANN)] == [True, *[False] * 3]
    assert (await console.fails("POST", "/people/show", {"who": "12"}))["code"] == "invalid"


@pytest.mark.slow
async def test_a_person_is_found_three_ways_exported_and_erased_in_the_console(console, call):
    async def picture(name):
        if folder := os.environ.get("SCREENSHOTS"):
            await page.screenshot(path=f"{folder}/person-{name}.png")

    async with console.page(f"/calls/conversations/{call}") as page:
        dialog, held = page.get_by_role("dialog"), page.get_by_text("Held: 1 call, 1 message")
        await page.get_by_role("button", name="Their data").click()
        await expect(held).to_be_visible()
        await dialog.get_by_role("button", name="Close").click()
        await page.get_by_role("button", name="A caller's data").click()
        await dialog.get_by_label("Number, or a contact's name").fill("202 555 0143")
        await dialog.get_by_role("button", name="Show what is held").click()
        await expect(held).to_be_visible()

        await page.goto("/calls/contacts")
        await page.get_by_role("button", name="Their data: Ann Yarrow").click()
        await expect(dialog.get_by_label(OTHER)).not_to_be_checked()
        await dialog.get_by_label(KEPT).uncheck()
        await picture("held")
        archive = await downloaded(dialog.get_by_role("button", name="Export for them"))
        exported = zipfile.ZipFile(io.BytesIO(archive)).read("your-data.html").decode()
        await dialog.get_by_role("button", name="Erase this person").click()
        await dialog.get_by_role("button", name="Erase for good").click()
        await expect(dialog.get_by_text("What had to stay")).to_be_visible()
        await picture("erased")
        await dialog.get_by_role("button", name="Done").click()
        await expect(page.get_by_text("No contacts yet")).to_be_visible()

        await page.goto("about:blank")
        await page.set_content(exported)
        await expect(page.get_by_text(f"About my quokka. {HOSTILE}")).to_be_visible()
        await picture("export")

    stored = await everything_stored(console.database)
    assert (KEPT in stored, OTHER in stored, "quokka" in stored, KEPT in exported) == (
        True,
        True,
        False,
        False,
    )
