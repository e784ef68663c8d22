import jwt
import pytest

from knowledge import agents, calls, lines
from knowledge.fleet import lifecycle
from knowledge.model_choices import ModelChoice, Stage
from policy.lifecycle import State
from tests.rig.console import console_of
from tests.rig.fixtures import new_agent
from tests.web.sample_data.playground import populate
from voice_agent.runtime import loopback

PUBLIC = "wss://rooms.example.com"


@pytest.fixture
async def with_rooms(work, home, livekit):
    home.variables |= livekit | {"VOICE_AGENT_LIVEKIT_PUBLIC_URL": PUBLIC}
    async with console_of(work.database.url, home.settings, work.agent) as console:
        yield console


async def line_of(console):
    await populate(console)
    [line] = (await console.ask("GET", "/playground/lines"))["items"]
    return line["number"]


async def test_a_callers_token_is_for_a_microphone_in_one_new_room_for_a_minute(with_rooms):
    call = {"to": await line_of(with_rooms), "caller": "+12025550143"}
    first, second = [await with_rooms.ask("POST", "/playground/calls", call) for _ in range(2)]
    claims = jwt.decode(first["token"], options={"verify_signature": False})

    assert {name: value for name, value in claims["video"].items() if value} == {
        "roomJoin": True,
        "room": first["room"],
        "canPublish": True,
        "canPublishData": True,
        "canPublishSources": ["microphone"],
        "canSubscribe": True,
    }
    assert (claims["kind"], "sip" in claims, claims["roomConfig"]["maxParticipants"]) == ("sip", False, 1)
    assert claims["exp"] - claims["nbf"] <= 61
    assert first["room"] != second["room"]
    assert first["url"] == (await with_rooms.ask("POST", "/agents/{agent}/playground/rooms"))["url"] == PUBLIC


async def test_another_account_can_neither_call_a_line_nor_read_or_speak_in_its_room(console):
    room = "/playground/rooms/{room_name}".format(**(await populate(console))[0])
    [line] = (await console.ask("GET", "/playground/lines"))["items"]
    other = await console.of(await new_agent(console.database))

    assert (await other.ask("GET", "/playground/lines"))["items"] == []
    assert (await other.fails("POST", "/playground/calls", {"to": line["number"]}))["code"] == "not_found"
    assert (await other.fails("GET", room))["code"] == "not_found"
    assert (await other.fails("POST", f"{room}/speak", {"text": "Hello."}))["code"] == "not_found"
    assert (await console.ask("GET", room))["conversation"]["end_reason"] == "blocked"
    assert (await console.fails("POST", f"{room}/speak", {"text": "Hello."}))[
        "message"
    ] == "That call is over."


async def test_what_stands_in_the_way_of_talking_is_named(console):
    to = await line_of(console)

    async def refusals():
        owner = await console.fails("POST", "/agents/{agent}/playground/rooms")
        return {owner["message"], (await console.fails("POST", "/playground/calls", {"to": to}))["message"]}

    assert (await console.fails("POST", "/playground/calls", {"to": to, "caller": "12"}))["code"] == "invalid"
    assert await refusals() == {"LiveKit is not running."}
    async with console.scope() as scope:
        await lifecycle.request(scope, console.agent, State.PAUSING)
    [refusal] = await refusals()
    assert "is paused" in refusal


async def test_a_voice_that_fails_is_not_named_by_the_operators_address(work, home):
    home.variables["VOICE_AGENT_MODEL_OUTAGE_SECONDS"] = "0.1"
    voice = ModelChoice(provider="compatible", model="low", url=f"http://127.0.0.1:{loopback.free_port()}/v1")
    async with work.scope() as scope:
        await agents.choose_model(scope, work.agent, Stage.TTS, voice)
        line = await lines.put(scope, work.agent.id, "+12025550100", lines.Options(), b"")
        session, _ = await calls.begin(scope, line, calls.Direction.INBOUND, "+12025550143")
    async with console_of(work.database.url, home.settings, work.agent) as console:
        error = await console.fails("POST", f"/playground/rooms/{session.room}/speak", {"text": "Hello."})
    assert error["message"] == (
        "The text could not be spoken: the voice's provider could not be reached, or its answer was unusable "
        "(APIConnectionError)."
    )
