"""Renaming and removing at the command line, and a zone that was given as an offset."""

from knowledge import call_lists, chats
from telephony import outbound
from tests.web.test_members import line_with_message
from tests.web.test_staff import BOOKABLE, at


async def printed(home, *command):
    ran = await home.run(*command)
    assert ran.status == 0, ran.err
    return ran.out


async def test_each_thing_is_renamed_and_a_note_a_step_and_an_agent_are_removed(home, work):
    line, item = await line_with_message(work, BOOKABLE)
    terms = {
        "agent_id": work.agent.id,
        "line": line.number,
        "consent": None,
        "most_tries": 1,
        "retry_minutes": 5,
    }
    async with work.scope() as scope:
        await chats.begin(scope, work.agent)
        brief, people = outbound.brief("Ask.", (), ()), [call_lists.Person(number="+12025550143")]
        await call_lists.add(scope, call_lists.Terms(brief=brief, **terms), people, "paused")
    booking = await home.json("booking", "add", at(10), "--name", "An")
    await home.json("calendar", "add", "chair")
    await home.json("token", "create", "old")
    await home.json("tool", "add", "shop/find", "--url", "http://127.0.0.1:9/find", "--description", "Finds.")

    for group, *command in (
        ("line", "set", line.number, "--name", "Front desk"),
        ("session", "rename", "latest", "Bees"),
        ("call-list", "rename", "latest", "Suppliers"),
        ("booking", "rename", booking["reference"], "Ann Lee"),
        ("calendar", "rename", "chair", "sofa"),
        ("token", "rename", "old", "Doorbell"),
        ("tool", "rename", "shop/find", "look_up"),
        ("tool", "rename", "shop", "store"),
    ):
        await home.json(group, *command)
        assert command[-1] in await printed(home, group, "list")

    note = (await home.json("inbox", "note", item.short_id, "A slip."))["history"][-1]["id"][:8]
    assert note in await printed(home, "inbox", "show", item.short_id)
    assert (await home.json("inbox", "remove-note", item.short_id, note))["notes"] == 0
    await home.json("plan", "add", "Move", "--step", "Pack", "--step", "Drive")
    assert [one["text"] for one in (await home.json("plan", "step", "1", "1", "--remove"))["steps"]] == [
        "Drive"
    ]

    await home.json("agent", "add", "Scout")
    assert "default agent" in await home.fails("agent", "remove", work.agent.name, "--yes")
    assert "nothing was deleted" in await home.fails("agent", "remove", "Scout")
    await home.json("agent", "remove", "Scout", "--yes")
    assert [one["name"] for one in await home.json("agent", "list")] == [work.agent.name]


async def test_a_zone_that_was_given_as_an_offset_is_printed_with_that_sign(home):
    await home.json("line", "add", "+12025550100")
    await home.json("hours", "set", "daily 9-17")
    await home.json("schedule", "add", "Water.", "--cron", "0 9 * * *", "--tz", "GMT+1")
    for command in (
        ("schedule", "list"),
        ("schedule", "add", "Feed.", "--cron", "0 8 * * *", "--tz", "GMT+1"),
        ("account", "set", "--tz", "GMT+1"),
        ("account", "list"),
        ("hours", "show"),
        ("line", "show", "+12025550100"),
        ("history", "search", "bees"),
        ("account", "set", "--tz", "Europe/Berlin"),
    ):
        output = await printed(home, *command)
        assert ("UTC+1" in output, "GMT-1" in output) == (True, False), output
