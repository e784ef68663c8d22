"""Conversations, history, messages and contacts through the API and the console."""

import asyncio
import base64
import csv
import io
import json

import pytest
from playwright.async_api import expect
from pydantic import SecretStr

from knowledge import lines
from tests.rig.console import HOSTILE, console_of
from tests.rig.fixtures import new_agent
from tests.rig.past import ago, said, talked
from tests.rig.tools import everything_stored
from tests.web.sample_data.calls import LUIGI, MAYA, PLUMBER, WORDING, called, household


def upload(name, text, **more):
    return {"name": name, "content": base64.b64encode(text.encode()).decode(), **more}


async def every(console, path, **query):
    found = []
    while True:
        page = await console.ask("GET", path, limit=2, **query)
        found += page["items"]
        if not page["next_cursor"]:
            return found
        query["cursor"] = page["next_cursor"]


async def test_conversations_are_paged_without_loss_among_equal_times_and_are_filtered(console):
    made, at = await household(console), ago(hours=3)
    colleague = await console.colleague("Scout", console.models)
    async with console.scope() as scope:
        tied = [str(await talked(scope, colleague.agent, said("Hello."), at=at)) for _ in range(5)]

    async def ids(**query):
        return [one["session_id"] for one in await every(console, "/conversations", **query)]

    assert (await ids())[:7] == [str(made.kept), *sorted(tied, reverse=True), str(made.withheld)]
    assert sorted(await ids(agent_id=str(colleague.agent.id))) == sorted(tied)
    assert await ids(channel="owner_voice", agent_id=str(console.agent.id)) == [str(made.own)]
    assert len(await ids(channel="phone")) == 5
    assert await ids(number="(202) 555-0143") == [str(made.kept)]


async def test_an_export_of_calls_holds_no_formula_and_no_erased_word(console):
    made = await household(console)
    async with console.scope() as scope:
        call = await called(scope, made.line, LUIGI, 1, said("Hello."))
        await scope.run("calls.set_summary", call.id, "=1+1")
    assert await console.ask("POST", "/calls/erase", {"number": "202 555 0143"}) == {"erased": 1}
    text = await (await console.send("GET", "/api/calls/export")).text()
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert (len(rows), rows[0]["summary"], rows[1]["consent"]) == (6, "'=1+1", "erased")
    assert "plumber" not in text


async def test_an_owners_conversation_is_deleted_and_a_call_is_not(console):
    made = await household(console)
    assert (await console.fails("DELETE", f"/conversations/{made.kept}"))["code"] == "refused"
    await console.ask("DELETE", f"/conversations/{made.own}")
    assert (await console.fails("GET", f"/conversations/{made.own}"))["code"] == "not_found"


async def test_imported_history_is_found_with_its_source_and_the_search_says_what_it_covered(console):
    await household(console)
    turn = {"conversation": "Old chat", "id": "7", "speaker": "Jo", "text": "Kayaks!", "at": str(ago(days=1))}
    file = upload("old.jsonl", f"{json.dumps(turn)}\n{json.dumps(turn | {'id': '8', 'at': 'soon'})}")
    done = await console.ask("POST", "/agents/{agent}/history/import", file)
    assert (done["imported"], [row["line"] for row in done["left_out"]["first"]]) == (1, [2])
    page = await console.ask("GET", "/history", text="kayak")
    [hit] = page["items"]
    source = await console.ask("GET", f"/conversations/{hit['session_id']}")
    assert (source["imported_as"], source["turns"][0]["id"]) == ("Old chat", hit["id"])
    assert page["calls_without_speech"] == 1
    assert len(await every(console, "/history", category="session")) == 7
    assert len(await every(console, "/conversations", channel="imported")) == 1


async def test_messages_are_marked_by_call_or_all_at_once(console):
    made = await household(console)

    async def new():
        return [one["session_id"] for one in await every(console, "/messages", unread_only="true")]

    await console.ask("POST", f"/calls/{made.kept}/messages/mark", {"read": True})
    assert await new() == [str(made.withheld)]
    await console.ask("POST", "/messages/read")
    await console.ask("POST", f"/calls/{made.kept}/messages/mark", {"read": False})
    assert await new() == [str(made.kept)]


async def test_contacts_keep_the_order_of_their_numbers_and_an_export_can_be_imported(console):
    new = {"name": "Lindqvist, Maya; home", "numbers": ["202 555 0143"], "region": "US"}
    path = f"/contacts/{(await console.ask('POST', '/contacts', new))['id']}"
    await console.ask("PUT", f"{path}/pin", {"pin": "482913"})
    changed = await console.ask("PATCH", path, {"numbers": [LUIGI, MAYA]})
    assert (changed["numbers"], changed["has_pin"], "pin_hash" in changed) == ([LUIGI, MAYA], True, False)
    assert await every(console, "/contacts", search="555-0172") == [changed]
    for kind in ("vcf", "csv"):
        text = await (await console.send("GET", f"/api/contacts/export?format={kind}")).text()
        other = await console.of(await new_agent(console.database))
        await other.ask("POST", "/contacts/import", upload(f"contacts.{kind}", text))
        [copy] = await every(other, "/contacts")
        assert (copy["name"], copy["numbers"]) == (new["name"], [LUIGI, MAYA])


async def test_a_request_that_is_sent_twice_at_once_places_one_call(work, livekit):
    server = {name.lower(): value for name, value in livekit.items()}
    server["livekit_api_secret"] = SecretStr(server["livekit_api_secret"])
    settings = work.settings.model_copy(update=server | {"quiet_hours": "off"})
    async with console_of(work.database.url, settings, work.agent) as console:
        async with console.scope() as scope:
            await lines.put(scope, work.agent.id, "+12025550100", lines.Options(), b"")
        request = {"to": LUIGI, "objective": "Book a table.", "fields": ["booked:yes_no"], "key": "one"}
        both = await asyncio.gather(*(console.ask("POST", "/agents/{agent}/calls", request) for _ in "ab"))
        [only] = await every(console, "/conversations")
        assert [call["session_id"] for call in both] == [only["session_id"]] * 2


@pytest.mark.slow
async def test_speech_without_consent_is_shown_as_withheld_and_erasing_a_call_removes_its_words(console):
    made = await household(console)
    async with console.page("/calls") as page:
        main = page.locator("main")
        await page.get_by_role("link", name="312").click()
        await expect(page.get_by_role("heading", name="Speech withheld")).to_be_visible()
        for shown in ("Completed", "Not given", WORDING, "They did not consent", "take_message", "Dr Patel"):
            await expect(main).to_contain_text(shown)
        await expect(main).not_to_contain_text("blood test")

        await page.goto(f"/calls/conversations/{made.kept}#{made.cited}")
        await expect(main.locator("li[aria-current]")).to_contain_text(PLUMBER)
        await expect(main).to_contain_text(HOSTILE)
        await page.get_by_role("button", name="Erase", exact=True).click()
        await page.get_by_role("button", name="Erase call").click()
        await expect(page.get_by_role("heading", name="Speech erased")).to_be_visible()
        await expect(main).not_to_contain_text("plumber")
        await expect(main).to_contain_text("Unresolved")
    assert "Tuesday" not in await everything_stored(console.database)
