import pytest

from tests.rig.inbox import BEN, CAROL
from tests.rig.notifications import LINE


@pytest.mark.slow
async def test_the_inbox_is_worked_from_the_command_line(practice, home):
    first, second = await practice.left("The tap drips.\n\x1b[2J"), await practice.left(caller=BEN)
    await practice.called(end="no_worker", caller=CAROL)
    await practice.staff("Sam Okafor")

    async def listed(*filters):
        return [one["id"] for one in await home.json("inbox", "list", *filters)]

    assert first.short_id in (await home.run("message", "list")).out
    assert await home.json("message", "read", first.short_id[:5]) == {"read": 1}
    [unread] = await home.json("message", "list")
    assert (unread["id"], unread["confirmed"], unread["read_at"]) == (str(second.id), True, None)
    assert await listed("--state", "seen", "--kind", "message", "--line", LINE) == [str(first.id)]

    await home.json("inbox", "mark", first.short_id, "urgent")
    await home.json("inbox", "assign", second.short_id, "sam")
    assert await listed("--assigned", "Sam", "--number", BEN) == [str(second.id)]
    table = (await home.run("inbox", "list", "--limit", "2")).out
    assert all(part in table.splitlines()[1] for part in (first.short_id, "URGENT, seen", "The tap drips."))
    assert ("\x1b" in table, "There are more" in table) == (False, True)

    await home.fails("inbox", "done", first.short_id, "ffffffff")
    assert await listed("--state", "done") == []
    await home.json("inbox", "take", first.short_id)
    await home.json("inbox", "done", first.short_id, "--note", "Plumber booked.")
    shown = (await home.run("inbox", "show", first.short_id)).out
    assert all(part in shown for part in ("done by Owner", "note: Plumber booked."))
    assert [one["state"] for one in await home.json("inbox", "reopen", first.short_id)] == ["new"]
    assert await home.json("message", "read") == {"read": 2}
