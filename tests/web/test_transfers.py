import pytest

from tests.rig.phone import unused_number

SAM = "+12025550111"


@pytest.fixture
async def path(console):
    saved = await console.ask("POST", "/agents/{agent}/lines", {"number": unused_number()})
    return f"/lines/{saved['line']['id']}/transfers"


async def test_lists_keep_their_people_in_order_and_outlast_other_changes(console, path):
    lists = [{"name": " Sam ", "people": ["Console", "(202) 555-0111"]}, {"name": "Al", "people": [SAM]}]
    await console.ask("PATCH", path, {"lists": lists})
    await console.ask("PATCH", path.removesuffix("/transfers"), {"greeting": "Hello."})
    saved = await console.ask("PATCH", path, {"listen_in": True})

    assert saved == await console.ask("GET", path)
    assert saved["lists"] == [{"name": "Sam", "people": ["console", SAM]}, {"name": "Al", "people": [SAM]}]
    assert "asks for consent" in saved["remarks"][0]
    assert (await console.ask("PATCH", path, {"lists": []}))["lists"] == []


async def test_a_list_with_someone_who_may_not_be_rung_is_refused_and_nothing_is_saved(console, path):
    for people, cause in (
        ([], "0 people"),
        ([SAM] * 9, "9 people"),
        (["Sam"], "nobody that can be rung"),
        (["911"], "emergency"),
        (["+442079460123"], "+44"),
        (["+19005550123"], "premium"),
        (["sip:sam@127.0.0.1"], "public"),
    ):
        error = await console.fails("PATCH", path, {"lists": [{"name": "Sam", "people": people}]})
        assert cause in error["message"]
    twice = [{"name": name, "people": [SAM]} for name in ("Sam", "sam")]
    assert "already" in (await console.fails("PATCH", path, {"lists": twice}))["message"]
    assert (await console.ask("GET", path))["lists"] == []
