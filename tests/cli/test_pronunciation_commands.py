async def test_a_pronunciation_is_set_replaced_in_any_case_and_removed(home, agent):
    await home.json("pronunciation", "set", "siobhan", "shevon")
    await home.json("pronunciation", "set", "Siobhan", "shivawn")
    [listed] = await home.json("pronunciation", "list")
    assert (listed["written"], listed["spoken"]) == ("Siobhan", "shivawn")
    assert await home.json("pronunciation", "remove", "SIOBHAN") == listed
    assert await home.json("pronunciation", "list") == []
