"""Whatever can be created can be renamed and removed."""

import pytest
from playwright.async_api import expect

from knowledge import agents, lines, tables
from knowledge.fleet import environment
from policy.channels import Channel
from tests.rig.console import choose_agent
from tests.web.sample_data.tools import shop, stocked
from tests.web.test_every_route import populated
from voice_agent.runtime.addresses import vault
from voice_agent.web.api import ROUTES

NO_NAME = None
# The route that creates a thing: the route and the field that rename it, and the route that removes it.
THINGS = {
    "add_agent": ("change_agent name", "remove_agent"),
    "add_booking": ("rename_booking name", "erase_booking"),
    "add_calendar": ("rename_calendar name", "remove_calendar"),
    "add_contact": ("change_contact name", "remove_contact"),
    "add_destination": ("change_destination name", "remove_destination"),
    "add_line": ("change_line name", "remove_line"),
    "add_memory": ("correct_memory text", "delete_memory"),
    "add_plan": ("change_plan text", "delete_plan"),
    "add_reference_document": ("change_reference_document title", "remove_reference_document"),
    "add_schedule": ("change_schedule name", "remove_schedule"),
    "add_server": ("change_server name", "remove_server"),
    "add_skill": ("change_skill name", "delete_skill"),
    "answer_question": ("change_reference_document title", "remove_reference_document"),
    "begin_chat": ("rename_chat name", "delete_chat"),
    "create_sign_in_link": ("rename_token name", "revoke_token"),
    "create_token": ("rename_token name", "revoke_token"),
    "import_openapi": ("change_http_service name", "remove_http_service"),
    "invite_member": ("change_member name", "remove_member"),
    "invite_member_again": ("rename_token name", "revoke_token"),
    "open_playground_room": (NO_NAME, "delete_conversation"),
    "put_http_tool": ("rename_http_tool name", "remove_http_tool"),
    "replace_calendar_feed": (NO_NAME, "remove_calendar_feed"),
    "start_call_list": ("rename_call_list name", "remove_call_list"),
    # That a call or a run took place stays on record, and its words can be erased.
    **dict.fromkeys(
        ("place_call", "call_back", "have_agent_call_back", "open_playground_call"), (NO_NAME, "erase_call")
    ),
    **dict.fromkeys(("start_run", "retry_run", "run_schedule"), (NO_NAME, "redact_run")),
    **dict.fromkeys(("join_ringing_call", "listen_to_call"), (NO_NAME, "erase_call")),
}


def test_each_route_that_creates_something_has_one_that_renames_it_and_one_that_removes_it():
    routes = {route.function.__name__: route for route in ROUTES}
    renaming = [tuple(one.split()) for one, _ in THINGS.values() if one]

    assert {name for name, route in routes.items() if route.status == 201} == set(THINGS)
    assert {removing for _, removing in THINGS.values()} | {name for name, _ in renaming} <= set(routes)
    assert [(name, field) for name, field in renaming if field not in routes[name].body.model_fields] == []


async def test_an_agent_goes_with_all_that_is_its_own_once_nothing_needs_it(console):
    await populated(console)
    async with console.scope() as scope:
        heir = await agents.add(scope, "Heir")
        await environment.replace(scope, vault(console.settings), console.agent.id, {"KEY": "a secret"})
    contacts = await console.ask("GET", "/contacts")

    remedy = (await console.fails("DELETE", "/agents/{agent}"))["remedy"]
    assert all(said in remedy for said in ("default agent", "It answers +", "in a conversation"))

    async with console.scope() as scope:
        await agents.change(scope, heir, make_default=True)
        await scope.connection.execute("UPDATE lines SET agent_id = $1", heir.id)
        await scope.connection.execute("UPDATE sessions SET heartbeat_at = now() - interval '1 day'")
        await scope.connection.execute("UPDATE runs SET status = 'cancelled' WHERE status = 'running'")
    removal = await console.ask("GET", "/agents/{agent}/removal")
    assert removal["obstacles"] == []
    assert {"calls", "conversations", "memories", "messages_from_callers", "schedules"} <= set(
        removal["goes"]
    )
    await console.ask("DELETE", "/agents/{agent}")

    async with console.scope() as scope:
        naming = [
            table.name
            for table in await tables.every(scope)
            if table.of_accounts
            and await scope.connection.fetchval(
                f"SELECT count(*) FROM {table.name} AS t WHERE strpos(t::text, $1) > 0", str(console.agent.id)
            )
        ]
    assert naming == ["audit_log"]
    assert await console.ask("GET", "/contacts") == contacts


async def test_a_renamed_server_keeps_its_grants_and_its_tools_take_the_new_name(console):
    server = await stocked(console, "desk", {"send": "Sends.", "shred": "Shreds."})
    await stocked(console, "desk-two", {"send": "Sends."})
    for tool, setting in (("desk/*", "allow"), ("desk/shred", "deny"), ("desk-two/send", "allow")):
        await console.ask(
            "PATCH", "/agents/{agent}/grants", {"tool": tool, "channels": ["owner_text"], "setting": setting}
        )
    path = f"/mcp-servers/{server.id}"

    assert "already" in (await console.fails("PATCH", path, {"name": "desk-two"}))["message"]
    renamed = await console.ask("PATCH", path, {"name": "Office"})

    assert (renamed["name"], renamed["enabled"], renamed["unreviewed"]) == ("office", True, 0)
    assert [one["model_name"] for one in (await console.ask("GET", f"{path}/tools"))["items"]] == [
        "office__send",
        "office__shred",
    ]
    policy = await console.tools.policy(Channel.OWNER_TEXT)
    assert {one.name for one in policy.tools if one.server} == {"office__send", "desk-two__send"}


async def test_a_line_keeps_booking_in_a_calendar_that_is_renamed(console):
    await console.ask("POST", "/agents/{agent}/lines", {"number": "+12025550100"})
    [line] = (await console.ask("GET", "/lines"))["items"]
    calendar = await console.ask("POST", "/calendars", {"name": "chair"})
    await console.ask("PUT", f"/lines/{line['id']}/calendar", {"calendar": "chair"})

    assert (
        "already"
        in (await console.fails("PATCH", f"/calendars/{calendar['id']}", {"name": "Main"}))["message"]
    )
    await console.ask("PATCH", f"/calendars/{calendar['id']}", {"name": "Room 2"})

    async with console.scope() as scope:
        assert [one.options.booking.calendar for one in await lines.every(scope)] == ["room 2"]


@pytest.mark.slow
async def test_things_are_renamed_and_an_agent_is_removed_in_the_console(console):
    await shop(console)
    await console.ask("POST", "/calendars", {"name": "chair"})
    scout = await console.ask("POST", "/agents", {"name": "Scout"})
    await console.ask("POST", f"/agents/{scout['id']}/memories", {"text": "The gate is green."})

    async with console.page("/agent/overview") as page:
        dialog = page.get_by_role("dialog")
        await page.get_by_role("button", name="Remove Assistant").click()
        await expect(dialog).to_contain_text("It is the default agent.")
        await dialog.get_by_role("button", name="Done").click()
        await choose_agent(page, "Scout")
        await page.get_by_role("button", name="Remove Scout").click()
        await expect(dialog.locator("dl")).to_have_text("Memories1")
        await dialog.get_by_role("button", name="Remove agent").click()
        await expect(page.get_by_role("button", name="Remove Assistant")).to_be_visible()

        for path, old in (
            ("/tools/http", "shop"),
            ("/bookings/calendars", "chair"),
            ("/settings/access", "Tests"),
        ):
            await page.goto(path)
            await page.get_by_role("button", name=f"Rename {old}").click()
            await dialog.get_by_label("New name").fill("other")
            await dialog.get_by_role("button", name="Rename", exact=True).click()
            await expect(page.get_by_role("button", name="Rename other")).to_be_visible()

    assert [one["name"] for one in (await console.ask("GET", "/agents"))["items"]] == ["Assistant"]
