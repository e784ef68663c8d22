"""New names, and removed notes: what follows them, and what erasure and the export do with them."""

from policy.channels import Channel
from tests.rig.tools import everything_stored
from tests.web.sample_data.tools import shop
from tests.web.test_every_route import _offline, populated  # noqa: F401
from tests.web.test_members import joined, line_with_message
from tests.web.test_records import exported
from tests.web.test_staff import BOOKABLE, at


async def offered(console, channel=Channel.OWNER_TEXT):
    return {one.name: one.approval for one in (await console.tools.policy(channel)).tools if one.server}


async def test_a_renamed_tool_is_allowed_denied_and_approved_as_it_was(console):
    service = await shop(console)
    tools = f"/http-services/{service.id}/tools"
    for tool, channel, setting in (
        ("shop/*", "owner_text", "allow"),
        ("shop/cancel_order", "owner_text", "deny"),
        ("shop/find_order", "owner_voice", "allow_with_approval"),
        ("shop/*", "phone", "allow"),
        ("shop/cancel_order", "phone", "deny"),
        ("shop/find_order", "phone_verified", "allow_with_approval"),
    ):
        change = {"tool": tool, "channels": [channel], "setting": setting}
        await console.ask("PATCH", "/agents/{agent}/grants", change)
    before = {channel: await offered(console, channel) for channel in Channel}

    for name, said in (("cancel_order", "already"), ("two words", "letters"), ("*", "letters")):
        assert said in (await console.fails("PATCH", f"{tools}/find_order", {"name": name}))["message"]
    await console.ask("PATCH", f"{tools}/find_order", {"name": "look_up"})
    renamed = await console.ask("PATCH", f"{tools}/cancel_order", {"name": "find_order"})

    assert ([one["name"] for one in renamed["tools"]], renamed["unreviewed"]) == (
        ["look_up", "find_order"],
        [],
    )
    assert list(before[Channel.PHONE]) == ["shop__find_order"]
    for channel, earlier in before.items():
        assert await offered(console, channel) == dict(zip(["shop__look_up"], earlier.values(), strict=False))
    assert renamed["secret_version"] == service.secret_version


async def test_a_new_name_does_not_accept_a_tool_that_waits_for_a_review(console):
    service = await shop(console)
    await console.tools.allow("shop/*")
    async with console.scope() as scope:
        await scope.connection.execute(
            """UPDATE grants SET seen = (seen::jsonb || '{"find_order": "earlier"}')::json WHERE tool = 'shop/*'"""
        )

    renamed = await console.ask("PATCH", f"/http-services/{service.id}/tools/find_order", {"name": "look_up"})

    assert renamed["unreviewed"] == ["look_up"]


async def test_staff_see_their_lines_name_correct_its_bookings_and_remove_only_their_own_notes(console):
    line, item = await line_with_message(console, BOOKABLE)
    dana, notes = await joined(console, "Dana", line), f"/inbox/{item.id}/notes"
    await console.ask("PATCH", f"/lines/{line.id}", {"name": " Front  desk "})
    booking = await dana.ask("POST", f"/lines/{line.id}/bookings", {"start": at(10), "name": "An"})
    await console.ask("POST", notes, {"text": "The owner's."})
    history = (await dana.ask("POST", notes, {"text": "Meant for another item."}))["history"]
    owners, hers = (f"{notes}/{one['id']}" for one in history if one["action"] == "note")

    assert [one["name"] for one in (await dana.ask("GET", "/me"))["lines"]] == ["Front desk"]
    correction = (f"/bookings/{booking['id']}", {"name": "Ann", "seen": booking})
    assert (await dana.ask("PATCH", *correction))["name"] == "Ann"
    assert (await dana.fails("PATCH", *correction))["code"] == "conflict"
    assert (await dana.fails("DELETE", owners))["code"] == "refused"
    await dana.ask("DELETE", hers)

    assert "Meant for" not in await everything_stored(console.database)
    now = await console.ask("GET", f"/inbox/{item.id}")
    removal = now["history"][-1]
    assert (now["notes"], removal["action"], removal["author"]) == (1, "note_removed", "Dana")
    assert (await console.fails("DELETE", f"{notes}/{removal['id']}"))["code"] == "not_found"


async def test_a_chats_name_is_exported_and_an_erased_person_leaves_it_and_a_lists(console, tmp_path):
    values = await populated(console)
    paths = f"/chats/{values['chat_id']}", f"/call-lists/{values['list_id']}"
    await console.ask("POST", "/contacts", {"name": "John Zöllner", "numbers": ["+12025550177"]})
    for path in paths:
        await console.ask("PATCH", path, {"name": "Roof for John Zöllner"})
    assert any(page.startswith("# Chat: Roof for John Zöllner") for page in await exported(console, tmp_path))

    await console.ask("POST", "/people/erase", {"who": "John Zöllner"})

    assert "Zöllner" not in await everything_stored(console.database)
    chat, listed = [await console.ask("GET", path) for path in paths]
    assert [one["name"][:8] for one in (chat["chat"], listed)] == ["Roof for"] * 2
