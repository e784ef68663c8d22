import base64
import json

import pytest
from playwright.async_api import expect

from knowledge import imports
from knowledge.database import Database
from tests.rig.recall import recalled, remember, talked
from tests.services.test_imports import conversation

pytestmark = pytest.mark.slow
IMPORTS = "/agents/{agent}/imports"


def upload(text):
    return {"name": "conversations.json", "content": base64.b64encode(text.encode()).decode()}


async def test_an_import_through_the_api_runs_no_vacuum(console, monkeypatch):
    statements = []

    async def noted(_, statement):
        statements.append(statement)

    monkeypatch.setattr(Database, "outside_a_transaction", noted)

    done = await console.ask("POST", "/agents/{agent}/history/import", upload(json.dumps([conversation()])))

    assert (done["imported"], statements) == (3, [])


async def test_a_file_over_the_usual_limit_is_queued_and_can_be_stopped(console):
    text = json.dumps([conversation("large")]) + " " * console.settings.request_bytes

    begun = await console.ask("POST", IMPORTS, {"file": upload(text), "expected": "memories"})
    await console.ask("POST", f"{IMPORTS}/stop")

    assert (begun["kind"], begun["total"], begun["under_way"]) == ("history", 3, True)
    stopped = (await console.ask("GET", IMPORTS))["imports"][0]
    assert (stopped["imported"], stopped["under_way"]) == (0, False)


async def test_the_console_shows_an_imports_progress(console):
    file = {
        "name": "c.json",
        "mimeType": "application/json",
        "buffer": json.dumps([conversation("shown")]).encode(),
    }
    async with console.page("/knowledge/memories") as page:
        await page.locator("input[type=file]").set_input_files(file)
        await page.get_by_role("button", name="Import", exact=True).click()
        await expect(page.get_by_text("Stored 0 of 3 turns")).to_be_visible()
        async with console.scope() as scope:
            await imports.store_next(scope, console.agent)
        await expect(page.get_by_text("Imported 3 turns into history")).to_be_visible()


async def test_the_console_offers_to_forget_what_says_the_same_as_a_deleted_memory(console):
    database, agent = console.database, console.agent
    await talked(database, agent, "a", "user: Yes, I hired the Puffin.")
    memory = await remember(
        database, agent, "I hired the Puffin yacht for our wedding anniversary in Oban harbour."
    )
    async with console.page(f"/knowledge/memories?memory={memory.id}") as page:
        await page.get_by_role("button", name="Archive", exact=True).click()
        await expect(page.get_by_text("Yes, I hired the Puffin.")).to_be_visible()
        await page.get_by_role("button", name="Delete", exact=True).click()
        await page.get_by_role("button", name="Delete memory").click()
        await expect(page.get_by_text("The memory is deleted")).to_be_visible()
        await page.get_by_role("button", name="Forget this too").click()
        await expect(page.get_by_text("Nothing else like it")).to_be_visible()
    assert await recalled(database, agent, "Puffin") == []
