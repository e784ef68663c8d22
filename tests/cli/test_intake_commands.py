from uuid import uuid4

from knowledge import calls, lines
from knowledge.journal.caller_entries import Remembered

LINE = "+493012345678"


async def test_fields_are_added_replaced_in_place_and_removed(home, database, agent):
    await home.json("line", "add", LINE)
    await home.json("intake", "add", "name", "Date of birth", "cover:public|private", "email")
    await home.json("intake", "add", "date_of_birth", "--optional", "--for", "bookings")
    shown = await home.json("intake", "remove", "EMAIL")

    assert [(one["kind"], one["required"], one["asked_for"]) for one in shown["fields"]] == [
        ("name", True, "both"),
        ("birth_date", False, "bookings"),
        ("choice", True, "both"),
    ]
    assert "Write name, birth_date" in await home.fails("intake", "add", "shoe size")
    assert "2 to 9 different choices" in await home.fails("intake", "add", "cover:a|A")
    assert "has no field 'age'" in await home.fails("intake", "remove", "age")
    assert await home.json("intake", "show") == shown


async def test_a_remembered_caller_is_listed_and_forgotten_by_a_national_number(home, database, agent):
    await home.json("line", "add", LINE)
    assert (await home.json("caller", "set", "--remember", "--name-after-pin"))["greet_by_name"] is False
    async with database.account(agent.account_id) as scope:
        line = await lines.find(scope, LINE)
        session, _ = await calls.begin(scope, line, calls.Direction.INBOUND, "+491711234567")
        entry = Remembered(caller_id=uuid4(), name="Ann", greet_by_name=False, wording="?", method="spoken")
        await entry.write(scope, session.id)

    [listed] = await home.json("caller", "list")
    assert (listed["name"], "pin_hash" in listed) == ("Ann", False)
    assert "Nobody is remembered at" in await home.fails("caller", "forget", "anonymous")
    assert await home.json("caller", "forget", "0171 1234567") == {"forgotten": 1}
    assert await home.json("caller", "list") == []
