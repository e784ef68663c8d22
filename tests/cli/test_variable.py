import json

import pytest

from knowledge import call_variables
from tests.rig.http_server import http_server
from tests.rig.phone import ANN, phone_of
from voice_agent.services.lines import Change, PhoneLines

pytestmark = pytest.mark.slow


@pytest.fixture
async def line(database, home, agent):
    await PhoneLines(database, home.settings, agent).save(
        "+12025550100", Change({"greeting": "Hi {{name}}."})
    )


async def test_the_commands_set_try_and_remove_a_variable_and_its_hook(home, line):
    async with http_server() as server:
        server.answers.extend([{"variables": {"name": "Ann"}}, ["no object"]])
        made = await home.json("variable", "set", "--default", "name=there", "--hook", server.url)
        tried = await home.run("variable", "test", "--from", ANN)
        failed = await home.fails("variable", "test")
    await home.json("variable", "set", "--remove", "name", "--hook", "")
    shown = await home.run("variable", "show")

    assert (made["defaults"], made["new_secret"][:6]) == ({"name": "there"}, "whsec_")
    assert "Greeting: Hi Ann." in tried.out
    assert [json.loads(got.body)["data"]["number"] for got in server.got] == [ANN, None]
    assert "the defaults would stand" in failed
    assert "Hook: none" in shown.out
    assert "name has no default" in shown.out


async def test_a_scheduled_call_keeps_the_variables_that_an_edit_leaves_out(home, line):
    add = ("schedule", "add", "{{name}}, your {{item}} is ready.", "--call", ANN, "--at", "tomorrow 10am")
    made = await home.json(*add, "--var", "name=Ann", "--var", "item=car")
    edited = await home.run("schedule", "edit", made["id"], "--var", "item=bicycle")

    assert "Ann, your bicycle is ready." in edited.out


async def test_a_call_is_placed_with_its_variables(home, livekit):
    home.variables |= livekit | {"VOICE_AGENT_QUIET_HOURS": "off"}
    place = ("call", "place", ANN, "--objective", "Ask {{name}}.", "--no-wait", "--var")
    async with phone_of(home) as phone:
        assert "NAME=VALUE" in await home.fails(*place, "name")
        placed = await home.json(*place, "name=Ann")
        async with phone.scope() as scope:
            assert await call_variables.of(scope, placed["session_id"]) == {"name": "Ann"}
