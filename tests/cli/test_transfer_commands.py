from tests.rig.phone import unused_number


async def test_a_list_is_set_replaced_in_any_case_and_removed(home, agent):
    await home.json("line", "add", number := unused_number())
    await home.json("transfer", "set", "Sam", "+12025550111")
    await home.json("transfer", "set", "sam", "console", "sip:sam@pbx.example.com", "--line", number)
    [listed] = await home.json("transfer", "list")
    assert listed["lists"] == [{"name": "Sam", "people": ["console", "sip:sam@pbx.example.com"]}]
    assert (await home.json("transfer", "remove", "SAM"))["lists"] == []
    assert (await home.json("transfer", "listen-in", "on"))["listen_in"]
    await home.json("line", "add", unused_number())
    assert "several lines" in str(await home.fails("transfer", "listen-in", "off"))
