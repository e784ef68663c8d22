"""What is typed into a search finds what was meant, on each screen."""

import pytest
from playwright.async_api import expect

from knowledge import audit
from tests.rig.waiting import eventually
from tests.web.sample_data.tools import stocked
from voice_agent.tools.mcp.tool_definitions import model_name


async def accented(console):
    await console.ask("POST", "/agents/{agent}/memories", {"text": "The Café opens at nine."})
    await console.ask("POST", "/agents/{agent}/memories", {"text": "The bakery is shut."})
    for name, number in (("Ana Gómez", "+12025550111"), ("Bob Stone", "+12025550112")):
        await console.ask("POST", "/contacts", {"name": name, "numbers": [number]})
    skill = {"name": "Call Müller", "description": "For Müller.", "body": "Be brief."}
    await console.ask("POST", "/agents/{agent}/skills", skill)
    return await stocked(console, "desk", {"hours": "Gives the Öffnungszeit.", "other": "Does the rest."})


async def test_every_search_ignores_accents(console):
    server = await accented(console)

    for path, typed in (
        ("/agents/{agent}/memories", "cafe"),
        ("/contacts", "gomez"),
        ("/agents/{agent}/skills", "MULLER for"),
        ("/agents/{agent}/grants", "offnungszeit"),
        (f"/mcp-servers/{server.id}/tools", "offnungszeit"),
    ):
        assert len((await console.ask("GET", path, search=typed))["items"]) == 1, path


async def test_a_chat_message_adds_few_rows_to_the_audit_log(console):
    await console.ask("POST", "/agents/{agent}/chats", {"text": "Hello."})

    async def logged():
        rows = (await console.ask("GET", "/audit-entries"))["items"]
        return any(one["kind"] == "policy" for one in rows) and rows

    async with console.runner():
        rows = await eventually(logged)

    assert len(rows) <= 3


async def test_the_audit_log_finds_a_tool_by_the_name_that_a_chat_shows(console):
    await stocked(console, "desk", {"send": "Sends.", "read.all": "Reads."})
    async with console.scope() as scope:
        for tool in ("desk/send", "desk/read.all", "get_time"):
            await audit.append(
                scope, audit.Decision(kind="gate", tool=tool, decision="allowed", reason="granted")
            )

    for typed, tool in (
        ("desk__send", "desk/send"),
        ("desk/send", "desk/send"),
        (model_name("desk", "read.all"), "desk/read.all"),
        ("Get_Time ", "get_time"),
    ):
        assert [one["tool"] for one in (await console.ask("GET", "/audit-entries", tool=typed))["items"]] == [
            tool
        ]


@pytest.mark.slow
async def test_searches_in_the_console_ignore_accents_and_a_filter_keeps_the_typed_words(console):
    await accented(console)

    async with console.page("/calls/search") as page:
        await page.get_by_role("searchbox", name="Words").fill("boiler")
        async with page.expect_request(
            lambda sent: "/api/history" in sent.url and "channel=" in sent.url
        ) as asked:
            await page.get_by_label("Channel").select_option("phone")
        assert "text=boiler" in (await asked.value).url
        await expect(page.get_by_role("searchbox", name="Words")).to_have_value("boiler")

        for path, typed, found, other in (
            ("/calls/contacts", "gomez", "Ana Gómez", "Bob Stone"),
            ("/knowledge/memories", "cafe", "The Café opens at nine.", "The bakery is shut."),
        ):
            await page.goto(path)
            await expect(page.get_by_text(other)).to_be_visible()
            await page.get_by_role("searchbox").fill(typed)
            await expect(page.get_by_text(other)).to_be_hidden()
            await expect(page.get_by_text(found)).to_be_visible()
