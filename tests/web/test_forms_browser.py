"""What forms refuse and accept, and what the screens then say, where the other tests go through the API."""

import pytest
from playwright.async_api import expect

from knowledge import audit
from tests.rig.waiting import eventually
from tests.web.sample_data.tools import stocked
from tests.web.test_every_route import _offline  # noqa: F401
from tests.web.test_typed_input import button

pytestmark = pytest.mark.slow

OWN = "/agents/{agent}"


async def refused(page, submit, said):
    dialog = page.get_by_role("dialog")
    await button(dialog, submit).click()
    await expect(dialog.get_by_role("alert")).to_contain_text(said)
    await expect(dialog.get_by_role("alert")).not_to_contain_text("--")
    await button(dialog, "Cancel").click()


async def test_a_private_memory_is_not_opened_to_callers_by_adding_it_again(console):
    await console.ask("POST", f"{OWN}/memories", {"text": "The gate code is 4711."})
    async with console.page("/knowledge/memories") as page:
        await button(page, "Add memory").click()
        await page.get_by_role("dialog").get_by_label("Text").fill("The gate code is 4711.")
        await page.get_by_role("dialog").get_by_label("Who may be told").select_option("anyone")
        await refused(page, "Add", "already")

    assert [one["audience"] for one in (await console.ask("GET", f"{OWN}/memories"))["items"]] == ["owner"]


async def test_two_transfers_of_one_name_blank_instructions_and_a_temperature_of_3_are_refused(console):
    await console.ask("POST", f"{OWN}/lines", {"number": "+12025550100"})
    await console.ask(
        "POST", f"{OWN}/skills", {"name": "Tea", "description": "Brewing.", "body": "Steep it."}
    )

    async with console.page("/calls/lines") as page:
        dialog = page.get_by_role("dialog")
        await button(page, "Edit").click()
        for number in ("+12025550111", "+12025550112"):
            await button(page, "Add a transfer").click()
            await dialog.get_by_label("Name of the transfer").last.fill("Desk")
            await dialog.get_by_label("Number or sip: address").last.fill(number)
        await refused(page, "Save", "Desk")

        await page.goto("/knowledge/skills/read/tea")
        await button(page, "Edit").click()
        await dialog.get_by_label("Instructions").fill("   ")
        await refused(page, "Save", "instructions")

        await page.goto("/agent/models")
        await page.get_by_role("button", name="Change the Thinking model").first.click()
        await dialog.get_by_role("combobox", name="Provider").select_option("openai")
        await dialog.get_by_text("More options").click()
        await dialog.get_by_label("Temperature").fill("3")
        await refused(page, "Save", "from 0 to 2")

    assert (await console.ask("GET", f"{OWN}/skills/tea"))["body"].strip() == "Steep it."


async def test_a_schedule_in_an_offset_fires_then_and_its_call_takes_any_name_for_a_result(console):
    await console.ask("POST", f"{OWN}/lines", {"number": "+12025550100"})
    made = await console.ask("POST", f"{OWN}/schedules", {"brief": "Water.", "times": {"cron": "0 9 * * *"}})
    schedule = f"/schedules/{made['schedule']['id']}"

    async with console.page(f"/operations{schedule}") as page:
        dialog = page.get_by_role("dialog")
        await button(page, "Edit").click()
        await dialog.get_by_label("Time zone").fill("GMT+1")
        await button(dialog, "Save").click()
        await expect(page.get_by_role("main")).to_contain_text("UTC+1")
        assert (await console.ask("GET", schedule))["schedule"]["next_at"][11:16] == "08:00"

        await page.goto("/calls/lists")
        await button(page, "Ring a list").click()
        await dialog.get_by_label("Contacts or numbers").fill("+12025550143")
        await dialog.get_by_label("What each call is for").fill("Ask.")
        for name in ("Is it booked?", "Öffnungszeit"):
            await button(page, "Add a result").click()
            await dialog.get_by_label("Name of the result").last.fill(name)
        await dialog.locator("button[type=submit]").click()
        await expect(dialog).to_have_count(0)
        await expect(page.get_by_role("main")).to_contain_text("Öffnungszeit")


async def test_restoring_a_memory_whose_correction_was_deleted_leaves_one_active(console):
    chain = [await console.ask("POST", f"{OWN}/memories", {"text": "I live in Aarau."})]
    for town in ("Bern", "Chur"):
        correction = {"text": f"I live in {town}.", "updated_at": chain[-1]["updated_at"]}
        chain.append(await console.ask("POST", f"{OWN}/memories/{chain[-1]['id']}/correct", correction))

    async with console.page(f"/knowledge/memories?memory={chain[1]['id']}") as page:
        await button(page, "Delete").click()
        await button(page, "Delete memory").click()
        await expect(page.get_by_role("heading", name="The memory is deleted")).to_be_visible()
        await page.goto(f"/knowledge/memories?memory={chain[0]['id']}")
        async with page.expect_response(lambda answer: "/restore" in answer.url):
            await button(page, "Restore").click()

    stored = (await console.ask("GET", f"{OWN}/memories"))["items"]
    assert len([one for one in stored if one["status"] == "active"]) == 1


async def test_the_audit_log_finds_a_tool_by_the_name_that_a_chat_shows(console):
    await stocked(console, "desk", {"send": "Sends."})
    async with console.scope() as scope:
        for tool in ("desk/send", "get_time"):
            await audit.append(
                scope, audit.Decision(kind="gate", tool=tool, decision="allowed", reason="granted")
            )

    async with console.page("/tools/audit") as page:
        main = page.get_by_role("main")
        await expect(main).to_contain_text("get_time")
        await page.get_by_role("searchbox").fill("desk__send")
        await expect(main).not_to_contain_text("get_time")
        await expect(main).to_contain_text("desk/send")


async def test_a_line_that_is_typed_into_the_note_and_deleted_is_in_a_revision(console):
    note = f"{OWN}/documents/note"

    async with console.page("/agent/note") as page:
        for text in ("Milk", "Milk\nEggs 6", "Milk"):

            async def saved(text=text):
                return (await console.ask("GET", note))["text"] == text

            await page.get_by_role("textbox", name="Note", exact=True).fill(text)
            await eventually(saved, 20)

    revision = (await console.ask("GET", note))["revision"]
    assert (await console.ask("GET", f"{note}/revisions/{revision}"))["before"] == "Milk\nEggs 6"
