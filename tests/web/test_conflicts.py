"""An edit that was made from an older state of its record undoes nothing."""

import asyncio
import base64
import re
from datetime import UTC, datetime, timedelta

from knowledge import accounts, contacts
from tests.web.test_every_route import _offline, populated  # noqa: F401
from voice_agent.web.api import ROUTES
from voice_agent.web.editable import EDITABLE

WITHOUT_A_CHECK = {
    "It has a revision of its own.": {"save_document", "autosave_note"},
    "It adds or removes the one entry that it names, and leaves the others.": {
        *("add_skill_rule", "change_owner_numbers"),
    },
    "The name that was seen is in its path.": {"rename_http_tool"},
    "It has only switches, and a stale switch can only repeat the newer change.": {
        *("change_returning", "set_inbox_urgency", "set_learning"),
    },
}
_EDITING = re.compile("(put|change|edit|save|autosave|replace|rename|update|set|store|move|assign)_")
PRICES = {"name": "prices.txt", "content": base64.b64encode(b"A cleaning costs 90 dollars.").decode()}


def test_each_editing_route_has_a_conflict_check_or_a_reason_for_none():
    editing = {
        route.name
        for route in ROUTES
        if route.method in ("PUT", "PATCH") or (route.body and _EDITING.match(route.name))
    }
    excused = set().union(*WITHOUT_A_CHECK.values())

    assert editing - excused == set(EDITABLE), "Add the route to voice_agent/web/editable.py."
    assert excused <= editing


async def edits(console):
    """For each route: its path, the record as the API shows it, and a change. Each is read when its turn comes."""
    await populated(console)
    own = "/agents/{agent}"

    async def read(path):
        return await console.ask("GET", path)

    async def first(path, fits=lambda _: True):
        return next(filter(fits, (await read(path))["items"]))

    yield "change_account", "/account", (await read("/me"))["account"], {"time_zone": "Asia/Tokyo"}
    yield "change_agent", own, await read(own), {"greeting": "Ahoy."}
    yield "set_cost_cap", "/cost/cap", await read("/cost"), {"monthly": 77}
    yield (
        "set_maxim_categories",
        f"{own}/maxims/categories",
        await read(f"{own}/maxims"),
        {"categories": ["x"]},
    )
    stage = next(one for one in (await read(f"{own}/models"))["stages"] if one["stage"] == "llm")
    await console.ask("POST", "/keys", {"name": "openai", "key": "sk-made-up"})
    yield "choose_model", f"{own}/models/llm", stage, {"provider": "openai", "model": "other"}
    row = await first(f"{own}/grants", lambda one: one["risk"])
    yield (
        "change_grant",
        f"{own}/grants",
        row,
        {"tool": row["tool"], "channels": ["owner_text"], "setting": "deny"},
    )

    line = await first("/lines", lambda one: one["options"]["booking"]["services"])
    at = of_line = f"/lines/{line['id']}"
    yield "change_line", at, line, {"greeting": "Ahoy."}
    yield (
        "change_line_transfers",
        f"{at}/transfers",
        line,
        {"lists": [{"name": "Desk", "people": ["console"]}]},
    )
    yield "change_hours", f"{at}/hours", await read(f"{at}/hours"), {"closed_greeting": "Closed."}
    yield "change_line_variables", f"{at}/variables", await read(f"{at}/variables"), {"defaults": {"a": "b"}}
    yield (
        "set_intake",
        f"{at}/intake",
        await read(f"{at}/intake"),
        {"fields": [{"name": "pet", "kind": "text"}]},
    )
    service = (await read(f"{at}/services"))["services"][0]
    yield "put_service", f"{at}/services", service, {"name": service["name"], "minutes": 55}

    one = await first("/contacts")
    yield "change_contact", f"/contacts/{one['id']}", one, {"note": "Roofer"}
    one = await first("/destinations")
    yield "change_destination", f"/destinations/{one['id']}", one, {"name": "renamed"}
    one = await first("/members")
    yield "change_member", f"/members/{one['id']}", one, {"name": "Renamed"}
    one = (await first("/schedules", lambda one: not one["schedule"]["call"]))["schedule"]
    yield "change_schedule", f"/schedules/{one['id']}", one, {"name": "Renamed"}
    one = await first(f"{own}/reference-documents")
    yield "change_reference_document", f"{own}/reference-documents/{one['id']}", one, {"title": "Renamed"}

    one = await first(f"{own}/memories", lambda one: one["status"] == "active")
    yield "edit_memory", f"{own}/memories/{one['id']}", one, {"text": "I keep bees."}
    new = {"name": "Bees", "description": "How to keep bees.", "body": "Do it once."}
    at = f"{own}/skills/{(await console.ask('POST', f'{own}/skills', new))['slug']}"
    yield "change_skill", at, await read(at), {"body": "Do it twice."}
    one = await first(f"{own}/plans", lambda one: one["status"] == "active")
    yield "change_plan", f"{own}/plans/{one['number']}", one, {"text": "Keep bees"}

    yield (
        "change_screening",
        f"{of_line}/screening",
        await read(f"{of_line}/screening"),
        {"withheld": "refuse"},
    )
    yield (
        "change_urgency_rules",
        f"{of_line}/urgency",
        await read(f"{of_line}/urgency"),
        {"repeat_minutes": 77},
    )
    yield "change_caller_sms", f"{of_line}/caller-sms", line["options"]["caller_sms"], {"per_day": 7}
    yield (
        "change_consolidation",
        f"{own}/consolidation",
        await read(f"{own}/consolidation"),
        {"retention_days": 7},
    )
    yield "set_reflection", f"{own}/reflection", await read(f"{own}/reflection"), {"interval": "six_hours"}
    one = await console.ask("POST", "/calendars", {"name": "second"})
    yield "use_calendar", f"{of_line}/calendar", await read(f"{of_line}/services"), {"calendar": "second"}
    yield "rename_calendar", f"/calendars/{one['id']}", one, {"name": "third"}
    one = await first("/tokens", lambda one: one["name"] == "Spare")
    yield "rename_token", f"/tokens/{one['id']}", one, {"name": "Renamed"}
    one = await first("/mcp-servers")
    yield "change_server", f"/mcp-servers/{one['id']}", one, {"name": "renamed"}
    yield "give_server_key", f"/mcp-servers/{one['id']}/key", one, {"key": "made-up"}
    one = await first(f"{own}/routes", lambda one: one["servers"])
    change = {"server": None if one["pinned_to"] else one["servers"][0]}
    yield "change_tool_route", f"{own}/routes/{one['action']}", one, change
    one = await first("/http-services")
    yield "change_http_service", f"/http-services/{one['id']}", one, {"name": "store"}
    yield "give_http_secret", f"/http-services/{one['id']}/secret", one, {"secret": "another-made-up"}
    one = await first("/contacts")
    yield "set_contact_pin", f"/contacts/{one['id']}/pin", one, {"pin": "480913"}
    yield "set_owner_pin", "/owner-phone/pin", await read("/owner-phone"), {"pin": "739204"}
    one = await first("/keys", lambda one: one["name"] == "openai")
    yield "store_key", "/keys", one, {"name": "OpenAI", "key": "sk-another"}
    yield "set_price", "/prices", {"rates": None}, {"name": "Acme/One", "rates": {"per_minute": 2}}
    yield "set_pronunciation", "/pronunciations", {"spoken": None}, {"written": "Niamh ", "spoken": "neev"}
    one = await first("/inbox")
    to = None if one["assigned_to"] else (await read("/me"))["member"]["member_id"]
    yield "assign_inbox_item", f"/inbox/{one['id']}/assign", one, {"member_id": to}
    one = await first("/bookings")
    later = {"start": f"{datetime.now(UTC) + timedelta(days=40):%F}T10:00", "outside_hours": True}
    yield "move_booking", f"/bookings/{one['id']}/move", one, later
    yield "rename_booking", f"/bookings/{one['id']}", one, {"name": "Renamed"}
    for name, path in (("rename_call_list", "/call-lists"), ("rename_chat", "/chats")):
        one = await first(own + path if path == "/chats" else path)
        yield name, f"{path}/{one['id']}", one, {"name": "Renamed"}
    one = await console.ask("POST", "/agents", {"name": "Without a line"})
    answers = {"template": (await read("/setup/templates"))["templates"][0]["name"], "name": "Acme"}
    yield "set_up_line", f"/agents/{one['id']}/setup", {"line_id": None}, answers | {"number": "+12025550188"}


def has(record, field):
    outer, _, name = field.rpartition(".")
    return name in (record[outer] if outer else record)


async def test_each_record_is_saved_from_its_newest_state_and_not_from_an_older_one(console):
    routes, tried = {route.name: route for route in ROUTES}, set()
    async for name, path, seen, change in edits(console):
        dated = {"updated_at": seen["updated_at"]} if "updated_at" in routes[name].body.model_fields else {}
        assert all(has(seen, field) for field in EDITABLE[name].fields), name

        await console.ask(routes[name].method, path, change | dated | {"seen": seen})
        refusal = await console.fails(routes[name].method, path, change | dated | {"seen": seen})

        assert refusal["code"] == "conflict", name
        now = refusal["current"]
        dated = dated and {"updated_at": now["updated_at"]}
        await console.ask(routes[name].method, path, change | dated | {"seen": now})
        if not dated:
            await console.ask(routes[name].method, path, change)
        tried.add(name)
    # A change through these reaches another server, so the next test makes theirs by other means.
    assert set(EDITABLE) - tried == {"connect_calendar", "put_http_tool", "replace_reference_document"}


async def test_a_calendar_a_tool_and_a_file_are_not_replaced_from_an_older_state(console, internet):
    tool = {"name": "look", "description": "Looks.", "method": "GET", "url": "https://public.test/look"}
    new = {"service": "shop", "tool": tool}
    [shown] = (await console.ask("POST", "/http-tools", new))["tools"]
    await console.ask("POST", "/http-tools", new | {"tool": tool | {"description": "Finds."}, "seen": shown})
    documents = "/agents/{agent}/reference-documents"
    document = await console.ask("POST", documents, {"file": PRICES, "audience": "anyone"})
    await console.ask("PATCH", f"{documents}/{document['id']}", {"audience": "owner"})
    calendar = await console.ask("POST", "/calendars", {"name": "spare"})
    login = {"url": "https://public.test/dav", "username": "me", "password": "made up"}

    for *request, body in (
        ("POST", "/http-tools", new | {"seen": shown}),
        ("PUT", f"{documents}/{document['id']}", {"file": PRICES, "audience": "anyone", "seen": document}),
        ("PUT", f"/calendars/{calendar['id']}/connection", login | {"seen": calendar | {"username": "old"}}),
    ):
        assert (await console.fails(*request, body))["code"] == "conflict"


async def test_a_change_that_commits_while_a_save_is_under_way_is_not_undone(console):
    seen = await console.ask("POST", "/contacts", {"name": "Ana", "numbers": ["+12025550143"]})
    stale = {"note": "Roofer", "blocked": False, "seen": seen}
    async with console.scope() as scope:
        await contacts.change(scope, await contacts.find(scope, "Ana"), blocked=True)
        saving = asyncio.create_task(console.fails("PATCH", f"/contacts/{seen['id']}", stale))
        waits = "SELECT count(*) FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        while not saving.done() and not await scope.connection.fetchval(waits):
            await asyncio.sleep(0.02)

    assert "(blocked)" in (await saving)["message"]
    [stored] = (await console.ask("GET", "/contacts"))["items"]
    assert (stored["blocked"], stored["note"]) == (True, "")


async def test_only_the_fields_that_were_seen_are_compared_and_none_is_an_error(console):
    async with console.scope() as scope:
        before = await accounts.current(scope)
    await accounts.change(console.database, before, time_zone="Asia/Tokyo")

    saved = await console.ask("PATCH", "/account", {"name": "Renamed", "seen": {"name": before.name}})

    assert (saved["account"]["name"], saved["account"]["time_zone"]) == ("Renamed", "Asia/Tokyo")
    for useless in ({}, {"nmae": "Renamed"}, "Renamed", []):
        assert (await console.fails("PATCH", "/account", {"name": "No", "seen": useless}))[
            "code"
        ] == "invalid"
