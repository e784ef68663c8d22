import asyncio

from tests.rig.inbox import BEN, Practice


async def test_the_inbox_is_paged_with_the_urgent_first_and_agrees_with_the_messages_routes(console):
    practice = Practice(console.database, console.settings, console.agent)
    await practice.add_line()
    left = [await practice.left(f"Message {n}.") for n in range(5)]
    await practice.called(end="no_worker", caller=BEN)

    async def listed(**query):
        texts, more = [], {}
        while more is not None:
            page = await console.ask("GET", "/inbox", limit=2, kind="message", **query, **more)
            texts += [one["text"][-2] for one in page["items"]]
            more = page["next_cursor"] and {"cursor": page["next_cursor"]}
        return "".join(texts)

    await console.ask("POST", f"/inbox/{left[1].id}/urgency", {"urgency": "urgent"})
    await console.ask("POST", f"/inbox/{left[2].id}/take")
    await console.ask("POST", f"/inbox/{left[3].id}/done", {"as_of": left[3].at.isoformat()})
    await console.ask("POST", f"/calls/{left[4].session_id}/messages/mark", {"read": True})

    assert (await listed(), await listed(state="all"), await listed(state="seen")) == ("1420", "14320", "42")
    assert (await listed(assigned_to="me"), await listed(assigned_to="nobody")) == ("2", "140")
    assert await console.ask("GET", "/inbox-counts") == {"open": 5, "new": 3, "urgent": 1, "mine": 1}
    unread = await console.ask("GET", "/messages", unread_only="true")
    assert [one["item_id"] for one in unread["items"]] == [str(left[1].id), str(left[0].id)]

    await console.ask("POST", "/messages/read")
    assert (await listed(state="new"), await listed(state="done")) == ("", "3")
    assert "empty" in (await console.fails("POST", f"/inbox/{left[0].id}/notes", {"text": " "}))["message"]


async def test_notes_with_one_key_are_one_note_also_at_the_same_moment(console):
    practice = Practice(console.database, console.settings, console.agent)
    await practice.add_line()
    items = [await practice.left(), await practice.left(caller=BEN)]

    for item in items:
        notes = f"/inbox/{item.id}/notes"
        await asyncio.gather(
            *(
                console.ask("POST", notes, {"text": "Rang.", "key": key})
                for key in ("k", "k", "j", None, None)
            )
        )

    assert [one.notes for one in await practice.items()] == [4, 4]
