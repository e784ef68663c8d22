import base64

import pytest
from playwright.async_api import expect

from tests.rig.document_files import serving
from voice_agent.services import reference_documents as service

pytestmark = pytest.mark.slow
ALL = "/agents/{agent}/reference-documents"


def upload(name, text):
    return {"file": {"name": name, "content": base64.b64encode(text.encode()).decode()}}


async def test_an_upload_may_be_larger_than_other_requests_and_is_paged_replaced_and_removed(console):
    large = f"<!--{'x' * console.settings.request_bytes}--><p>Cut £25<p>Shave £12"
    added = await console.ask("POST", ALL, upload("prices.html", large))
    one = f"{ALL}/{added['id']}"
    first = await console.ask("GET", f"{one}/passages", limit=1)
    second = await console.ask("GET", f"{one}/passages", cursor=first["next_cursor"])
    assert [row["text"] for row in first["items"] + second["items"]] == ["Cut £25", "Shave £12"]
    assert added["audience"] == "owner"
    await console.ask("PATCH", one, {"audience": "anyone"})
    replaced = await console.ask("PUT", one, upload("new.txt", "Cut £27"))
    assert (replaced["id"], replaced["audience"], replaced["source"]) == (added["id"], "anyone", "new.txt")
    await console.ask("DELETE", one)
    assert (await console.ask("GET", ALL))["items"] == []


async def test_the_api_reaches_neither_the_servers_files_nor_any_address(console, tmp_path):
    (path := tmp_path / "inner.txt").write_text("We open at nine.")
    async with serving({"/": "<p>Inner."}) as (url, asked):
        for source in (str(path), path.as_uri()):
            assert (await console.fails("POST", ALL, {"url": source}))["code"] in ("invalid", "refused")
        await console.fails("POST", ALL, {"url": url, "allow_private": True})
    assert asked == []
    operators = await service.add(console.database, console.settings, console.agent, str(path))
    assert [one["source"] for one in (await console.ask("GET", ALL))["items"]] == ["inner.txt"]
    assert "only the operator" in (await console.fails("POST", f"{ALL}/{operators.id}/refresh"))["message"]


async def test_a_file_is_uploaded_opened_to_callers_and_removed_in_the_console(console):
    async with console.page("/knowledge/documents") as page:
        file = {"name": "prices.csv", "mimeType": "text/csv", "buffer": "Service,Price\nCut,£25\n".encode()}
        await page.locator("input[type=file]").set_input_files(file)
        await page.get_by_role("button", name="Add", exact=True).click()
        await expect(page.get_by_text("Service: Cut; Price: £25")).to_be_visible()
        await expect(page.get_by_text("Callers get no answers")).to_be_visible()
        await page.get_by_role("button", name="Edit").click()
        await page.get_by_label("Who may be told").select_option("anyone")
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_text("Callers get no answers")).to_have_count(0)
        await page.get_by_role("button", name="Remove").click()
        await page.get_by_role("button", name="Remove document").click()
        await expect(page.get_by_text("No documents")).to_be_visible()
