from knowledge import lines

LINE = "+493012345678"


async def test_rules_are_set_as_people_write_them_tried_and_taken_back(home, database, agent):
    await home.json("line", "add", LINE, "--greeting", "Hallo.")
    await home.json("contact", "add", "Ann Lee", "0171 1234567")

    given = (
        "--straight-through",
        "ann",
        "--refuse",
        "0900*",
        "--refuse",
        "030 / 7654321",
        "--withheld",
        "message",
    )
    rules = await home.json("screening", "set", *given, "--keep-silent-calls")

    assert (rules["refused"], rules["withheld"]) == (["+49900*", "+49307654321"], "message")
    assert (rules["end_silent_calls"], rules["end_sales_calls"]) == (False, True)
    assert "no transfer list" in rules["remarks"][0]
    await home.json("line", "set", LINE, "--persona", "Eine Bäckerei.")
    for caller, handling in (("0900 1234567", "leave_unanswered"), ("0171 1234567", "put_through")):
        assert (await home.json("screening", "check", "--from", caller))["handling"] == handling
    assert "end a prefix with a star" in await home.fails("screening", "set", "--refuse", "09")
    assert "does not refuse +44*" in await home.fails("screening", "set", "--no-refuse", "0044*")
    assert "no transfer list 'x'" in await home.fails("screening", "set", "--ring", "x")
    await home.json(
        "screening", "set", LINE, "--no-refuse", "+49 900…", "--no-straight-through", "0171 1234567"
    )
    assert (await home.run("screening", "show")).out.splitlines()[1:4] == [
        "Straight through: nobody",
        "Refused: +49307654321",
        "Withheld numbers: asked for a message, and nothing else",
    ]
    async with database.account(agent.account_id) as scope:
        assert (await lines.find(scope, LINE)).options.greeting == "Hallo."


async def test_the_owner_names_a_number_and_a_pin_and_a_weak_pin_changes_nothing(home, agent):
    adding = ("owner-phone", "set", "--add-number", "+49 171 1234567", "--pin")
    assert "only counts" in await home.fails(*adding, stdin="123456\n")
    assert (await home.json("owner-phone", "show"))["numbers"] == []

    added = await home.json(*adding, stdin="481516\n")
    assert added.pop("pin_version")
    assert added == {"numbers": ["+491711234567"], "has_pin": True, "wrong_pins_today": 0}
    assert "not one of your numbers" in await home.fails("owner-phone", "set", "--remove-number", LINE)
    removed = await home.json("owner-phone", "set", "--remove-number", "+491711234567", "--no-pin")
    assert (removed["numbers"], removed["has_pin"]) == ([], False)
